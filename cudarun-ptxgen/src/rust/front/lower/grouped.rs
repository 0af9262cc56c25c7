//! Receives a parameter part by part.
//!
//! Each buffer in it becomes the same IR parameters as a buffer of its own, and each value between them becomes
//! one, in our layout. So the passes see no group. The host writes the parts where the [`Slot`]s say.

use std::ops::Range;
use std::rc::Rc;

use super::{Flow, Lowerer, Values};
use crate::rust::front::error::Pos;
use crate::rust::front::parameter::{Extent, Form, Part};
use crate::rust::front::ty::{Con, Prim, Ty};
use crate::rust::ir::{Cell, Kind, ObjectId, Op, Param, Region, Type, Value};

/// How the launcher passes a parameter that it takes apart.
#[derive(Clone, Debug, Default)]
pub struct Packed {
    /// Where each of the IR parameters is, among the bytes of all the kernel's.
    pub pieces: Vec<Range<u64>>,
    pub(in crate::rust::front) slots: Vec<Slot>,
}

/// Where a part goes, in the order in which the host comes to them.
#[derive(Clone, Debug)]
pub enum Slot {
    Value {
        at: u64,
        data: Data,
    },
    Buffer {
        name: String,
        at: u64,
        element: Data,
        is_written: bool,
        shape: SlotShape,
    },
    /// An enum's tag. `starts` counts the slots between this and each variant's first, and then all of them.
    Tag {
        at: u64,
        size: u64,
        tags: Rc<[u64]>,
        starts: Vec<usize>,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum SlotShape {
    Slice,
    /// It has so many elements.
    Exactly(u64),
    /// It has so many axes.
    Shaped(usize),
    Table,
}

/// A type, with the size and alignment that rustc must confirm.
#[derive(Clone, Debug)]
pub struct Data {
    pub ty: Ty,
    pub size: u64,
    pub align: u64,
}

/// The state of all of a kernel's parameters.
#[derive(Default)]
pub(super) struct Receipt {
    /// What the parameters so far take.
    pub bytes: u64,
    /// The kernel's generic arguments.
    pub args: Vec<Ty>,
    packed: Packed,
    /// The copies of the groups that it has a `&mut` to, each with the place of its parameter.
    lent: Vec<(ObjectId, Pos)>,
}

impl Receipt {
    pub fn new(args: &[Ty]) -> Self {
        Self { args: args.to_vec(), ..Self::default() }
    }
}

/// What lies around a part.
#[derive(Clone, Copy, Default)]
struct Around {
    is_shared: bool,
    is_optional: bool,
}

impl Lowerer<'_> {
    pub(super) fn receive_group(
        &mut self,
        part: &Part,
        name: &str,
        receipt: &mut Receipt,
    ) -> Flow<(Packed, Values)> {
        let values = self.receive_part(part, name, Around::default(), receipt)?;
        Ok((std::mem::take(&mut receipt.packed), values))
    }

    /// Makes room for one IR parameter.
    fn piece(&self, size: u64, align: u64, receipt: &mut Receipt) -> Flow<u64> {
        let at = self.reserve(size, align, &mut receipt.bytes)?;
        receipt.packed.pieces.push(at..at + size);
        Ok(at)
    }

    fn data(&mut self, ty: &Ty, receipt: &Receipt) -> Flow<Data> {
        let ty = self.concrete(ty.substitute(&receipt.args))?;
        let layout = self.fixed_layout(&ty)?;
        Ok(Data { ty, size: layout.size, align: layout.align })
    }

    fn receive_part(
        &mut self,
        part: &Part,
        name: &str,
        around: Around,
        receipt: &mut Receipt,
    ) -> Flow<Values> {
        let ty = self.concrete(part.ty.substitute(&receipt.args))?;
        let layout = self.layout(&ty)?;
        if !part.has_references() {
            if layout.size == 0 {
                return self.place_value(part, 0, receipt).map(|()| Vec::new());
            }
            let at = self.piece(layout.size, layout.align, receipt)?;
            self.place_value(part, at, receipt)?;
            return self.by_value(&ty);
        }
        let mut fields = Vec::new();
        match &part.form {
            Form::Buffer { .. } | Form::Buffers { .. } => {
                return self.receive_buffer((part, &ty), name, around, receipt);
            }
            Form::Ref(inner) => {
                let is_shared = around.is_shared || ty.con == Con::Ref(false);
                let values =
                    self.receive_part(inner, name, Around { is_shared, ..around }, receipt)?;
                let place = self.hold(&ty.args()[0], values, true)?;
                let address = self.address(place, &ty.args()[0])?;
                if let (Value::Address(object, _), false) = (address[0], is_shared) {
                    receipt.lent.push((object, self.pos));
                }
                return Ok(address);
            }
            Form::Array(element) => {
                let len = self.length(&ty)?;
                for index in 0..len {
                    let values =
                        self.receive_part(element, &format!("{name}[{index}]"), around, receipt)?;
                    fields.push((index * (layout.size / len), ty.args()[0].clone(), values));
                }
            }
            _ => {
                let tag = layout.tags.clone().map(|tags| {
                    let cell = layout.cells[0].1;
                    // A kernel is made to suit a `bool`, as it is for a lone `Option` of a slice.
                    let is_flag = *tags == [0, 1] && cell.ty() == Type::I32;
                    (tags, if is_flag { Cell::Bool } else { cell })
                });
                let mut tag_slot = None;
                if let Some((tags, cell)) = tag {
                    let at = self.piece(cell.size(), cell.size(), receipt)?;
                    tag_slot = Some(receipt.open_tag(at, cell.size(), tags));
                    let mut value = self.scalar(cell);
                    if cell == Cell::Bool {
                        value = self.convert(Prim::Bool, Prim::I32, value);
                    }
                    fields.push((0, Ty::UNIT, vec![value]));
                }
                let around =
                    Around { is_optional: around.is_optional || tag_slot.is_some(), ..around };
                for (variant, (parts, laid)) in
                    part.variants().iter().zip(&layout.variants).enumerate()
                {
                    for (inner, field) in parts.iter().zip(laid) {
                        let name = self.field_label(name, &ty, variant, field.index);
                        let values = self.receive_part(inner, &name, around, receipt)?;
                        fields.push((field.offset, field.ty.clone(), values));
                    }
                    receipt.close_variant(tag_slot);
                }
            }
        }
        if !layout.is_large() {
            return Ok(fields.into_iter().flat_map(|(.., values)| values).collect());
        }
        let (whole, mut fields) = (self.slot(&ty)?, fields.into_iter());
        if let Some((.., tag)) = layout.tags.as_ref().and_then(|_| fields.next()) {
            self.push(Kind::Store { cell: layout.cells[0].1, at: whole, value: tag[0] });
        }
        for (offset, ty, values) in fields {
            let at = self.offset(whole, offset);
            self.store_unrolled(at, &ty, &values)?;
        }
        Ok(vec![whole])
    }

    /// With no loop, the passes see that a large field is only a copy of an argument.
    fn store_unrolled(&mut self, to: Value, ty: &Ty, values: &[Value]) -> Flow<()> {
        let (layout, mut cells) = (self.layout(ty)?, Vec::new());
        if !layout.is_large() || layout.is_packed {
            return self.store(to, ty, values);
        }
        self.all_cells(ty, 0, &mut cells)?;
        for (offset, cell) in cells {
            let [at, from] = [to, values[0]].map(|start| self.offset(start, offset));
            let value = self.define(cell.ty(), |to| Kind::Load { to, cell, at: from });
            self.push(Kind::Store { cell, at, value });
        }
        Ok(())
    }

    /// What an error calls a field of the argument `name`.
    fn field_label(&self, name: &str, ty: &Ty, variant: usize, index: usize) -> String {
        match ty.con {
            Con::Adt(_) if self.items.known_name(ty).is_some() => name.into(),
            Con::Adt(id) => {
                format!("{name}.{}", self.items.adt(id).ast.variants[variant].fields[index].name)
            }
            _ => format!("{name}.{index}"),
        }
    }

    /// `ty` is the part's, made concrete.
    fn receive_buffer(
        &mut self,
        (part, ty): (&Part, &Ty),
        name: &str,
        around: Around,
        receipt: &mut Receipt,
    ) -> Flow<Values> {
        let (element, is_mutable, shape) = match &part.form {
            Form::Buffer { element, extent, is_mutable } => {
                let shape = match (extent, self.as_shaped(ty)?) {
                    (_, Some((_, rank))) => SlotShape::Shaped(rank),
                    (Extent::Pointee, _) => {
                        let (pointee, element) = (&ty.args()[0], self.data(element, receipt)?);
                        SlotShape::Exactly(if element.ty == *pointee {
                            1
                        } else {
                            self.length(pointee)?
                        })
                    }
                    _ => SlotShape::Slice,
                };
                (element, *is_mutable, shape)
            }
            Form::Buffers { element, is_mutable } => (element, *is_mutable, SlotShape::Table),
            _ => return self.fail("this is no buffer"),
        };
        let (element, is_written) = (self.data(element, receipt)?, is_mutable && !around.is_shared);
        let (size, align, is_mutable) = match shape {
            SlotShape::Table => (16, 8, false),
            _ => (element.size, element.align, is_written),
        };
        self.function.has_mutable_table |=
            matches!(shape, SlotShape::Table) && ty.con == Con::Ref(true);
        let at = self.piece(8, 8, receipt)?;
        let mut values =
            vec![self.receive(Type::Ptr, |reg| Param::Pointer { reg, size, align, is_mutable })];
        let rank = if let SlotShape::Shaped(rank) = shape { Some(rank) } else { None };
        for _ in 1..2 * rank.unwrap_or(1) {
            self.piece(8, 8, receipt)?;
        }
        match rank {
            Some(rank) => values.extend(self.receive_axes(rank, around.is_optional)),
            None => values.push(self.receive(Type::I64, |reg| Param::Length { reg })),
        }
        // A fitted launch still reads the length.
        if let SlotShape::Exactly(_) = shape {
            values.truncate(1);
        }
        receipt.packed.slots.push(Slot::Buffer {
            name: name.into(),
            at,
            element,
            is_written,
            shape,
        });
        Ok(values)
    }

    /// Adds the slots of a part that has no references, and starts `at` that byte.
    fn place_value(&mut self, part: &Part, at: u64, receipt: &mut Receipt) -> Flow<()> {
        let ty = self.concrete(part.ty.substitute(&receipt.args))?;
        let layout = self.layout(&ty)?;
        match &part.form {
            Form::Array(element) => {
                let len = self.length(&ty)?;
                if receipt.packed.slots.len() as u64 + len > u16::MAX.into() {
                    return self
                        .fail("this array is too long for a parameter\nhelp: pass it in a slice");
                }
                for index in 0..len {
                    self.place_value(element, at + index * (layout.size / len), receipt)?;
                }
            }
            Form::Open(_) | Form::Defined(_) => {
                let tag_slot = (layout.tags.clone())
                    .map(|tags| receipt.open_tag(at, layout.cells[0].1.size(), tags));
                for (parts, laid) in part.variants().iter().zip(&layout.variants) {
                    for (inner, field) in parts.iter().zip(laid) {
                        self.place_value(inner, at + field.offset, receipt)?;
                    }
                    receipt.close_variant(tag_slot);
                }
            }
            _ => {
                // A `NonZero` has the bytes of its integer.
                let is_nonzero = self.items.known_name(&ty).as_deref() == Some("NonZero");
                let data = self.data(if is_nonzero { &ty.args()[0] } else { &ty }, receipt)?;
                receipt.packed.slots.push(Slot::Value { at, data });
            }
        }
        Ok(())
    }
}

impl Receipt {
    /// Gives the slot's position.
    fn open_tag(&mut self, at: u64, size: u64, tags: Rc<[u64]>) -> usize {
        self.packed.slots.push(Slot::Tag { at, size, tags, starts: vec![0] });
        self.packed.slots.len() - 1
    }

    fn close_variant(&mut self, tag_slot: Option<usize>) {
        let Some(index) = tag_slot else { return };
        let count = self.packed.slots.len() - index - 1;
        if let Slot::Tag { starts, .. } = &mut self.packed.slots[index] {
            starts.push(count);
        }
    }

    /// Where the kernel assigns to a field of a group that it has a `&mut` to. The host would never see that.
    pub fn lost_write(&self, body: &Region, positions: &[Pos]) -> Option<Pos> {
        self.lent.iter().find_map(|&(object, declared)| {
            let (mut inside, mut found) = (Vec::new(), None);
            body.walk(&mut |node| {
                let is_inside = |at: Value| {
                    matches!(at, Value::Address(it, _) if it == object) || inside.contains(&at)
                };
                let pos = positions.get(node.loc.0 as usize).copied();
                match node.kind {
                    Kind::Let(to, Op::Offset(from, _)) if is_inside(from) => {
                        inside.push(Value::Reg(to))
                    }
                    Kind::Store { at, .. } if is_inside(at) && pos != Some(declared) => {
                        found = found.or(pos);
                    }
                    _ => {}
                }
            });
            found
        })
    }
}
