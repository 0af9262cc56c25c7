//! Addresses, loads and stores.

use super::Writer;
use super::operand::{Operand, Register, address_type, signed, unsigned};
use crate::rust::analysis::Space;
use crate::rust::ir::{Cell, Reg, Storage, Type, Value};

pub fn modifier(space: Space) -> &'static str {
    match space {
        Space::ReadOnly | Space::Global => ".global",
        Space::Shared => ".shared",
        Space::Local => ".local",
        Space::Generic => "",
    }
}

pub fn cell_type(cell: Cell) -> &'static str {
    match cell {
        Cell::Bool | Cell::U8 => "u8",
        Cell::S8 => "s8",
        Cell::U16 => "u16",
        Cell::S16 => "s16",
        Cell::I32 => "u32",
        Cell::I64 | Cell::Ptr => "u64",
        Cell::F32 => "f32",
        Cell::F64 => "f64",
    }
}

/// The modifier and the operand for one register or several.
fn vector(registers: &[Register]) -> (String, String) {
    let names = registers.iter().map(Register::to_string).collect::<Vec<_>>().join(", ");
    match registers.len() {
        1 => (String::new(), names),
        count => (format!(".v{count}"), format!("{{{names}}}")),
    }
}

impl Writer<'_> {
    /// `at` as an address in `space`, which is its own or a wider one.
    pub fn pointer(&mut self, at: Value, space: Space) -> Register {
        let own = self.points_to.space(at);
        let mut register = match at {
            Value::Reg(reg) if own != Space::Generic || space == own => self.register(reg),
            Value::Address(object, bytes) => {
                let (register, name) =
                    (self.temporary(address_type(own)), self.object_name(object.index()));
                put!(self, "mov.{} {register}, {name}", unsigned(register.0));
                if bytes != 0 {
                    let bytes = Operand::Literal(register.0, bytes as u64 & register.0.mask());
                    put!(self, "add.{} {register}, {register}, {bytes}", signed(register.0));
                }
                register
            }
            // A filler, or what was computed from one.
            _ => return self.in_register(Value::new(address_type(space), 0)),
        };
        if space == Space::Generic && own != Space::Generic {
            let generic = self.temporary(Type::I64);
            if register.0 == Type::I32 {
                put!(self, "cvt.u64.u32 {generic}, {register}");
                register = generic;
            }
            put!(self, "cvta{}.u64 {generic}, {register}", modifier(own));
            return generic;
        }
        register
    }

    pub fn offset(&mut self, to: Reg, at: Value, bytes: Value) {
        if !self.is_needed[to.index()] {
            return;
        }
        let (at, to) = (self.operand_for(to, at), self.register(to));
        let bytes = match (to.0, self.defs.unextended(bytes)) {
            (Type::I64, _) => self.operand(bytes),
            (_, Some(narrow)) => self.operand(narrow),
            (_, None) => {
                let (wide, narrow) = (self.in_register(bytes), self.temporary(Type::I32));
                put!(self, "cvt.u32.u64 {narrow}, {wide}");
                Operand::Register(narrow)
            }
        };
        put!(self, "add.{} {to}, {at}, {bytes}", signed(to.0));
    }

    pub fn address(&mut self, at: Value) -> (Space, String) {
        let (space, (base, bytes)) = (self.points_to.space(at), self.defs.displaced(at));
        let base = match base {
            Value::Address(object, 0) => self.object_name(object.index()),
            _ => self.pointer(base, space).to_string(),
        };
        (space, if bytes == 0 { format!("[{base}]") } else { format!("[{base}+{bytes}]") })
    }

    fn guard(&mut self, guard: Value) -> String {
        if guard == Value::TRUE { String::new() } else { self.predicate(guard, true) + " " }
    }

    pub fn load(&mut self, to: &[Reg], cell: Cell, at: Value, guard: Value) {
        let (space, address) = self.address(at);
        let space =
            match self.points_to.object(at).map(|object| &self.function.objects[object].storage) {
                Some(Storage::Constant(_)) => ".const",
                Some(Storage::Argument(_)) => ".param",
                _ if space == Space::ReadOnly => ".global.nc",
                _ => modifier(space),
            };
        self.load_from(space, &address, to, cell, guard);
    }

    pub fn load_from(&mut self, space: &str, address: &str, to: &[Reg], cell: Cell, guard: Value) {
        let registers: Vec<_> = match cell {
            Cell::Bool => vec![self.temporary(Type::I32)],
            _ => to.iter().map(|&reg| self.register(reg)).collect(),
        };
        if guard != Value::TRUE {
            for (&register, reg) in registers.iter().zip(to) {
                let bits = self.defaults[reg.index()].and_then(Value::bits).unwrap_or(0);
                self.copy(register, Operand::Literal(register.0, bits));
            }
        }
        let prefix = self.guard(guard);
        let (count, names) = vector(&registers);
        put!(self, "{prefix}ld{space}{count}.{} {names}, {address}", cell_type(cell));
        if cell == Cell::Bool {
            put!(self, "setp.ne.u32 {}, {names}, 0", self.register(to[0]));
        }
    }

    pub fn store(&mut self, cell: Cell, at: Value, values: &[Value], guard: Value) {
        let stored = |&value| self.in_register(self.defs.unwrapped(value, cell));
        let mut registers: Vec<_> = values.iter().map(stored).collect();
        if cell == Cell::Bool {
            let byte = self.temporary(Type::I32);
            put!(self, "selp.u32 {byte}, 1, 0, {}", registers[0]);
            registers[0] = byte;
        }
        let ((space, address), (count, names)) = (self.address(at), vector(&registers));
        let prefix = self.guard(guard);
        put!(self, "{prefix}st{}{count}.{} {address}, {names}", modifier(space), cell_type(cell));
    }
}
