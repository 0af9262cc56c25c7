//! A kernel's entry: from what the launcher passes to its function's arguments.

use super::function_pointer::Pointers;
use super::grouped::{Packed, Receipt};
use super::layout::tags;
use super::{Constants, Flow, Lowerer, Message, Reliance, Stop, TileUse, Tiling, Values};
use crate::rust::front::ast::PatKind;
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::infer::Bodies;
use crate::rust::front::parameter::Forms;
use crate::rust::front::ty::{Con, Prim, Ty};
use crate::rust::ir::{Cell, End, Function, Kind, Param, Region, Type, Value};

/// What every driver takes, less what the runtime adds.
const MAX_PARAM_BYTES: u64 = 4096 - cudarun_ptx::panic_print::PARAM_BYTES as u64;

#[derive(Clone, Copy)]
pub struct Settings {
    pub checks_indices: bool,
    pub is_fast: bool,
    pub is_constant: bool,
    /// Whether each of the user's variables has one address. Otherwise each borrow may be of a new copy, which only
    /// a raw pointer can tell.
    pub pins_variables: bool,
    /// Whether values are dropped though the user's code has no `Drop`, since it holds a library type that has one.
    pub has_library_drop: bool,
    pub tiling: Tiling,
}

impl Settings {
    pub const CONSTANT: Self = Self {
        checks_indices: true,
        is_fast: false,
        is_constant: true,
        pins_variables: false,
        has_library_drop: false,
        tiling: Tiling::NONE,
    };
}

/// How the launcher passes an argument. Each size and alignment is for rustc to confirm.
#[derive(Clone, Debug)]
pub enum Passing {
    Value {
        size: u64,
        align: u64,
    },
    Bool,
    /// A fieldless enum, as an `i64`.
    Enum,
    /// An address and a length. An optional one has a `bool` before them. With a `rank` it is a `Shaped` or a
    /// `ShapedMut`, whose address is followed by its sizes, and then by all its strides but the last.
    Slice {
        rank: Option<usize>,
        is_mutable: bool,
        is_optional: bool,
        size: u64,
        align: u64,
    },
    /// Part by part.
    Packed(Packed),
}

impl Passing {
    /// Where the values of a packed argument lie, among the bytes of all the arguments.
    pub fn pieces(&self) -> &[std::ops::Range<u64>] {
        if let Self::Packed(packed) = self { &packed.pieces } else { &[] }
    }
}

pub struct Lowered {
    pub function: Function,
    pub passing: Vec<Passing>,
    /// The most that the parameters take, with what the runtime adds.
    pub param_bytes: usize,
    /// What each `Loc` stands for.
    pub positions: Vec<Pos>,
    pub sites: Vec<(Pos, Message)>,
    pub reliance: Reliance,
    pub tiles: TileUse,
}

/// `instance` is the kernel's `Con::Routine`, with its generic arguments.
pub fn kernel(
    bodies: &Bodies,
    constants: &Constants,
    instance: &Ty,
    settings: Settings,
) -> Result<Lowered> {
    Pointers::settle(|pointers| attempt(bodies, constants, instance, settings, pointers))
}

/// A call through a function pointer chooses among the `pointers` that are known so far.
fn attempt(
    bodies: &Bodies,
    constants: &Constants,
    instance: &Ty,
    settings: Settings,
    pointers: &mut Pointers,
) -> Result<Lowered> {
    let Con::Routine(id) = instance.con else {
        return Err(Error::ill_typed(Pos::NONE, "this is no function"));
    };
    let (it, signature) = (bodies.types.items.routine(id), bodies.types.signature(id)?);
    let (mut lowerer, mut passing, mut receipt) = (
        Lowerer::new(bodies, constants, settings, it.ast.pos),
        Vec::new(),
        Receipt::new(instance.args()),
    );
    let args = signature.params.iter().zip(&it.ast.params).map(|(ty, (pattern, written))| {
        lowerer.pos = written.pos;
        let name =
            if let PatKind::Name { name, .. } = &pattern.kind { name } else { "an argument" };
        let (how, values) = lowerer.parameter(ty, name, &mut receipt)?;
        passing.push(how);
        Ok(values)
    });
    let outcome = args.collect::<Flow<_>>().and_then(|args| {
        lowerer.pos = it.ast.pos;
        lowerer.pointers = std::mem::take(pointers);
        lowerer.call(instance, args)
    });
    let has_missed_a_drop = lowerer.has_missed_a_drop();
    let end = match lowerer.finish_tiles().and(outcome) {
        Ok(_) => End::Return,
        Err(Stop::Diverged) => lowerer.end,
        Err(Stop::Failed(error)) => return Err(error.or_at(lowerer.pos)),
    };
    lowerer.texts.check()?;
    *pointers = std::mem::take(&mut lowerer.pointers);
    if has_missed_a_drop {
        let settings = Settings { has_library_drop: true, ..settings };
        return attempt(bodies, constants, instance, settings, pointers);
    }
    if lowerer.has_raw_pointers && !settings.pins_variables {
        let settings = Settings { pins_variables: true, ..settings };
        return attempt(bodies, constants, instance, settings, pointers);
    }
    let Lowerer { mut function, nodes, positions, sites, reliance, tiles, .. } = lowerer;
    function.body = Region { nodes, end };
    function.has_unchecked_access |= !settings.checks_indices;
    let param_bytes = receipt.bytes as usize + cudarun_ptx::panic_print::PARAM_BYTES;
    Ok(Lowered { function, passing, param_bytes, positions, sites, reliance, tiles: tiles.found })
}

impl Lowerer<'_> {
    pub(super) fn receive(
        &mut self,
        ty: Type,
        param: impl FnOnce(crate::rust::ir::Reg) -> Param,
    ) -> Value {
        let reg = self.function.new_reg(ty);
        self.function.params.push(param(reg));
        Value::Reg(reg)
    }

    pub(super) fn scalar(&mut self, cell: Cell) -> Value {
        self.receive(cell.ty(), |reg| Param::Scalar { reg, cell })
    }

    /// `bytes` counts what the parameters so far take. The result is where the next one starts.
    pub(super) fn reserve(&self, size: u64, align: u64, bytes: &mut u64) -> Flow<u64> {
        let at = bytes.next_multiple_of(align.max(8));
        *bytes = at + size.max(8);
        if *bytes > MAX_PARAM_BYTES {
            return self.fail(format!("with this the kernel's parameters take over {MAX_PARAM_BYTES} bytes\nhelp: pass large values in a slice"));
        }
        Ok(at)
    }

    /// `declared` may have the kernel's generic parameters. One launcher serves all instances, so it decides.
    fn parameter(
        &mut self,
        declared: &Ty,
        name: &str,
        receipt: &mut Receipt,
    ) -> Flow<(Passing, Values)> {
        let ty = self.concrete(declared.substitute(&receipt.args))?;
        match Forms::new(self.bodies).parameter(declared) {
            Ok(Some(part)) => {
                let (packed, values) = self.receive_group(&part, name, receipt)?;
                Ok((Passing::Packed(packed), values))
            }
            // It may have an `impl DeviceCopy` out of our sight.
            Err(error) if !self.layout(&ty)?.is_fixed => Err(error.into()),
            _ => self.receive_whole(&ty, &mut receipt.bytes),
        }
    }

    fn receive_whole(&mut self, ty: &Ty, bytes: &mut u64) -> Flow<(Passing, Values)> {
        let is_optional = self.items.known_name(ty).is_some_and(|name| &*name == "Option");
        let (inner, layout) = (if is_optional { &ty.args()[0] } else { ty }, self.layout(ty)?);
        self.reserve(layout.size, layout.align, bytes)?;
        let buffer = match (inner.con, inner.args(), self.as_shaped(inner)?) {
            (Con::Ref(is_mutable), [slice], _) if slice.con == Con::Slice => {
                Some((&slice.args()[0], is_mutable, None))
            }
            (_, [element, _], Some((is_mutable, rank))) => Some((element, is_mutable, Some(rank))),
            _ => None,
        };
        if let Some((element, is_mutable, rank)) = buffer {
            let element = self.fixed_layout(element)?;
            let (size, align) = (element.size, element.align);
            let mut values = Vec::new();
            if is_optional {
                let is_present = self.scalar(Cell::Bool);
                values.push(self.convert(Prim::Bool, Prim::I32, is_present));
            }
            let pointer = |reg| Param::Pointer { reg, size, align, is_mutable };
            values.push(self.receive(Type::Ptr, pointer));
            match rank {
                Some(rank) => values.extend(self.receive_axes(rank, is_optional)),
                None => values.push(self.receive(Type::I64, |reg| Param::Length { reg })),
            }
            return Ok((Passing::Slice { rank, is_mutable, is_optional, size, align }, values));
        }
        match inner.con {
            Con::Adt(id) if !is_optional && layout.tags.is_some() && layout.scalars == 1 => {
                let tag = self.scalar(Cell::I64);
                Ok((Passing::Enum, vec![self.convert(Prim::I64, tags(self.bodies, id)?.0, tag)]))
            }
            _ if *ty == Ty::BOOL => Ok((Passing::Bool, self.by_value(ty)?)),
            _ if layout.is_fixed => Ok((Passing::Value { size: layout.size, align: layout.align }, self.by_value(ty)?)),
            _ => self.fail(format!(
                "a kernel cannot take a `{}` as a generic argument or as its bytes\nhelp: name the type in the signature, or make it a `#[repr(C)]` struct that is `DeviceCopy`",
                self.types.show(ty)
            )),
        }
    }

    pub(super) fn by_value(&mut self, ty: &Ty) -> Flow<Values> {
        let layout = self.layout(ty)?;
        if ty.prim().is_some_and(|prim| !prim.is_wide()) {
            return Ok(vec![self.scalar(layout.cells[0].1)]);
        }
        let cells = self.aligned_cells(ty)?;
        let fields: Vec<_> = cells
            .into_iter()
            .map(|(offset, cell)| (self.function.new_reg(cell.ty()), offset, cell))
            .collect();
        // The launcher passes one byte for nothing.
        let (size, align) = if layout.size == 0 { (1, 1) } else { (layout.size, layout.align) };
        self.function.params.push(Param::Bytes { size, align, fields: fields.clone() });
        if !layout.is_large() && !layout.is_packed {
            return Ok(fields.into_iter().map(|(reg, ..)| Value::Reg(reg)).collect());
        }
        let whole = self.slot(ty)?;
        for (reg, offset, cell) in fields {
            let at = self.offset(whole, offset);
            self.push(Kind::Store { cell, at, value: Value::Reg(reg) });
        }
        self.take(whole, ty)
    }
}
