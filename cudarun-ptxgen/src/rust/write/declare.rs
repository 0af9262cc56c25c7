//! All that surrounds the instructions.

use cudarun_ptx::marks::FreeRegisters;
use cudarun_ptx::panic_print;

use super::Writer;
use super::memory::cell_type;
use super::operand::CLASSES;
use crate::rust::ir::{Cell, Function, Param, Storage, Value};
use crate::rust::limits;

const ROOMY_BLOCK: u32 = 256;
/// What a kernel that declares none is taken to have.
const USUAL_BLOCK: u32 = 256;

impl Writer<'_> {
    pub fn object_name(&self, index: usize) -> String {
        let kind = match self.function.objects[index].storage {
            Storage::Argument(param) => return self.param_name(param),
            Storage::Local => "local",
            Storage::Shared | Storage::DynamicShared => "shared",
            Storage::Table(_) | Storage::Constant(_) => "table",
        };
        format!("{}_{kind}_{index}", self.function.name)
    }

    fn param_name(&self, index: usize) -> String {
        format!("{}_param_{index}", self.function.name)
    }

    pub fn load_params(&mut self) {
        for (index, param) in self.function.params.iter().enumerate() {
            let fields = match *param {
                Param::Scalar { reg, cell } => &[(reg, 0, cell)][..],
                Param::Pointer { reg, .. } | Param::Length { reg } => &[(reg, 0, Cell::I64)],
                Param::Bytes { ref fields, .. } => fields,
            };
            for &(reg, offset, cell) in fields {
                if !self.is_needed[reg.index()] {
                    continue;
                }
                let address = format!("[{}+{offset}]", self.param_name(index));
                self.load_from(".param", &address, &[reg], cell, Value::TRUE);
                if let Param::Pointer { .. } = param {
                    put!(self, "cvta.to.global.u64 {0}, {0}", self.register(reg));
                }
            }
        }
    }

    pub fn module(&self) -> String {
        let (version, target) = (self.version, self.target);
        let mut text = format!(".version {version}\n.target {target}\n.address_size 64\n\n");
        let (outer, inner) = self.variables();
        text += &format!("{outer}.visible .entry {}({})\n", self.function.name, self.params());
        // A smaller block can have all the registers that a thread may. Told of it, the assembler would spill some
        // to fit more blocks.
        if let Some([x, y, z]) = self.function.block
            && (x * y * z > ROOMY_BLOCK || self.function.min_blocks.is_some())
        {
            text += &format!(".reqntid {x}, {y}, {z}\n");
        }
        if let Some(blocks) = self.function.min_blocks {
            text += &format!(".minnctapersm {blocks}\n");
        }
        if let Some(registers) = self.function.max_registers {
            text += &format!(".maxnreg {registers}\n");
        }
        if self.has_free_registers() {
            let threads = self.function.block.map_or(USUAL_BLOCK, |block| block.iter().product());
            text += &FreeRegisters::comment(threads);
        }
        text += "{\n";
        for ((prefix, ty), count) in CLASSES.iter().zip(self.counts).filter(|class| class.1 > 0) {
            text += &format!("\t.reg .{ty} {prefix}<{count}>;\n");
        }
        text.extend([&self.panic_declarations(), &inner, "\n", &self.text, "}\n"]);
        for (index, file) in self.files.iter().enumerate() {
            let name: String = file.chars().map(readable).collect();
            text += &format!(".file {} \"{name}\"\n", index + 1);
        }
        text + &self.notes()
    }

    /// Tiles are limited by shared memory, and `setmaxnreg` counts on the registers that there are.
    fn has_free_registers(&self) -> bool {
        let Function { min_blocks, max_registers, has_tiles, .. } = *self.function;
        min_blocks.or(max_registers).is_none()
            && !has_tiles
            && !self.asms.iter().any(|asm| asm.mentions("setmaxnreg"))
    }

    fn params(&self) -> String {
        let params = self.function.params.iter().enumerate().map(|(index, param)| {
            let name = self.param_name(index);
            match *param {
                Param::Scalar { cell, .. } => format!(".param .{} {name}", cell_type(cell)),
                Param::Pointer { .. } | Param::Length { .. } => format!(".param .u64 {name}"),
                Param::Bytes { size, align, .. } => {
                    format!(".param .align {align} .b8 {name}[{}]", size.max(1))
                }
            }
        });
        let params =
            params.chain(self.map_params()).chain(self.reports().then(panic_print::declaration));
        params.map(|param| format!("\n\t{param}")).collect::<Vec<_>>().join(",") + "\n"
    }

    /// Those of the module, and those of the kernel.
    fn variables(&self) -> (String, String) {
        let (mut outer, mut inner) = (self.tables.clone(), String::new());
        for (index, object) in limits::declared(self.function) {
            let array = format!(".align {} .b8 {}", object.align.max(1), self.object_name(index));
            let size = object.size.max(1);
            match &object.storage {
                Storage::Local => inner += &format!("\t.local {array}[{size}];\n"),
                Storage::Shared => inner += &format!("\t.shared {array}[{size}];\n"),
                Storage::DynamicShared => outer += &format!(".extern .shared {array}[];\n"),
                Storage::Argument(_) => {}
                Storage::Table(bytes) | Storage::Constant(bytes) => {
                    let space = if matches!(object.storage, Storage::Table(_)) {
                        "global"
                    } else {
                        "const"
                    };
                    let byte = |index| bytes.get(index).unwrap_or(&0).to_string();
                    let bytes: Vec<_> = (0..size as usize).map(byte).collect();
                    outer += &format!(".{space} {array}[{size}] = {{{}}};\n", bytes.join(", "));
                }
            }
        }
        (outer, inner)
    }
}

/// The assembler takes only ASCII, and its strings have no escapes.
fn readable(letter: char) -> char {
    match letter {
        '\\' => '/',
        ' '..='~' if letter != '"' => letter,
        _ => '?',
    }
}
