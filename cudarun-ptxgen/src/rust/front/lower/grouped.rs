//! Receives a parameter part by part.
//!
//! Each buffer in it becomes the same IR parameters as a buffer of its own, and each value between them becomes
//! one, in our layout. So the passes see no group. The host writes the parts where the [`Slot`]s say.

use std::ops::Range;
use std::rc::Rc;

use super::{Flow, Lowerer, Values};
use crate::rust::front::parameter::{Extent, Form, Part};
use crate::rust::front::ty::{Con, Prim, Ty};
use crate::rust::ir::{Cell, Kind, Param, Type, Value};

/// That of every allocation.
const TABLE_ALIGN: u64 = 256;
/// The most parts of a parameter, with its arrays written out.
const MAX_SLOTS: u64 = 1 << 14;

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
    /// It takes so many `words`: the address, and then the length, or the sizes and the strides.
    Buffer {
        name: String,
        at: u64,
        words: usize,
        element: Data,
        len: Option<u64>,
        is_written: bool,
    },
    /// The address and the length of a table, whose entries have this `size`. The next `count` slots are an entry's.
    Table {
        at: u64,
        size: u64,
        count: usize,
    },
    /// An enum's tag. `starts` counts the slots between this and each variant's first, and then all of them.
    Tag {
        at: u64,
        size: u64,
        tags: Rc<[u64]>,
        starts: Vec<usize>,
    },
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
                return self.place_part(part, 0, (name, true), receipt).map(|()| Vec::new());
            }
            let at = self.piece(layout.size, layout.align, receipt)?;
            self.place_part(part, at, (name, true), receipt)?;
            return self.by_value(&ty);
        }
        let mut fields = Vec::new();
        match &part.form {
            &Form::Buffer { ref element, extent, is_mutable } => {
                let (element, len) = self.buffer(element, extent, &ty, receipt)?;
                let (rank, is_written) =
                    (self.as_shaped(&ty)?.map(|it| it.1), is_mutable && !around.is_shared);
                let pointee = (element.size, element.align, is_written);
                let (at, mut values) = match extent {
                    Extent::Image => self.receive_words(layout.cells.len(), receipt)?,
                    _ => self.receive_pointer(pointee, rank, around, receipt)?,
                };
                let (name, words) = (name.into(), rank.map_or(values.len(), |rank| 2 * rank));
                receipt.packed.slots.push(Slot::Buffer {
                    name,
                    at,
                    words,
                    element,
                    len,
                    is_written,
                });
                // A reference to one value has no length, though a fitted launch reads it.
                values.truncate(layout.cells.len());
                return Ok(values);
            }
            Form::Table(entry) => return self.receive_table((entry, &ty), name, around, receipt),
            Form::Ref(inner) => {
                let is_shared = around.is_shared || ty.con == Con::Ref(false);
                let values =
                    self.receive_part(inner, name, Around { is_shared, ..around }, receipt)?;
                let place = self.hold(&ty.args()[0], values, true)?;
                let address = self.address(place, &ty.args()[0])?;
                if let (Value::Address(object, _), false) = (address[0], is_shared) {
                    let filled = self.locs.get(&self.pos);
                    self.function.borrowed_groups.extend(filled.map(|&loc| (object, loc)));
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

    /// Receives an address and the numbers after it. They start at the byte that it gives.
    fn receive_pointer(
        &mut self,
        (size, align, is_mutable): (u64, u64, bool),
        rank: Option<usize>,
        around: Around,
        receipt: &mut Receipt,
    ) -> Flow<(u64, Values)> {
        let at = self.piece(8, 8, receipt)?;
        for _ in 1..2 * rank.unwrap_or(1) {
            self.piece(8, 8, receipt)?;
        }
        let mut values =
            vec![self.receive(Type::Ptr, |reg| Param::Pointer { reg, size, align, is_mutable })];
        match rank {
            Some(rank) => values.extend(self.receive_axes(rank, around.is_optional)),
            None => values.push(self.receive(Type::I64, |reg| Param::Length { reg })),
        }
        Ok((at, values))
    }

    /// The same for numbers with no address.
    fn receive_words(&mut self, count: usize, receipt: &mut Receipt) -> Flow<(u64, Values)> {
        let at = receipt.bytes.next_multiple_of(8);
        let words = (0..count).map(|_| self.piece(8, 8, receipt).map(|_| self.scalar(Cell::I64)));
        Ok((at, words.collect::<Flow<_>>()?))
    }

    /// A kernel loads the entries from device memory, where they have our layout.
    fn receive_table(
        &mut self,
        (entry, ty): (&Part, &Ty),
        name: &str,
        around: Around,
        receipt: &mut Receipt,
    ) -> Flow<Values> {
        let layout = self.layout(&ty.args()[0].args()[0])?;
        if layout.align > TABLE_ALIGN {
            return self.fail(format!("a slice from the host is aligned to at most {TABLE_ALIGN} bytes\nhelp: pass a buffer"));
        }
        let is_shared = around.is_shared || ty.con == Con::Ref(false);
        self.function.has_mutable_table |= !is_shared;
        let (at, values) =
            self.receive_pointer((layout.size, layout.align, false), None, around, receipt)?;
        let first = receipt.packed.slots.len();
        self.place_part(entry, 0, (name, is_shared), receipt)?;
        let count = receipt.packed.slots.len() - first;
        receipt.packed.slots.insert(first, Slot::Table { at, size: layout.size, count });
        Ok(values)
    }

    /// `ty` is a buffer's, made concrete.
    fn buffer(
        &mut self,
        element: &Ty,
        extent: Extent,
        ty: &Ty,
        receipt: &Receipt,
    ) -> Flow<(Data, Option<u64>)> {
        let element = self.data(element, receipt)?;
        let len = match extent {
            Extent::Pointee if element.ty == ty.args()[0] => Some(1),
            Extent::Pointee => Some(self.length(&ty.args()[0])?),
            Extent::Any | Extent::Shaped | Extent::Image => None,
        };
        Ok((element, len))
    }

    /// Adds the slots of a part that has our layout, and starts `at` that byte. `owner` is the name of what it
    /// is in, and whether that is shared.
    fn place_part(
        &mut self,
        part: &Part,
        at: u64,
        owner: (&str, bool),
        receipt: &mut Receipt,
    ) -> Flow<()> {
        let ty = self.concrete(part.ty.substitute(&receipt.args))?;
        let layout = self.layout(&ty)?;
        match &part.form {
            Form::Array(element) => {
                let len = self.length(&ty)?;
                if receipt.packed.slots.len() as u64 + len > MAX_SLOTS {
                    return self
                        .fail("this array is too long for a parameter\nhelp: pass it in a slice");
                }
                for index in 0..len {
                    self.place_part(element, at + index * (layout.size / len), owner, receipt)?;
                }
            }
            Form::Open(_) | Form::Defined(_) => {
                let tag_slot = (layout.tags.clone())
                    .map(|tags| receipt.open_tag(at, layout.cells[0].1.size(), tags));
                for (parts, laid) in part.variants().iter().zip(&layout.variants) {
                    for (inner, field) in parts.iter().zip(laid) {
                        self.place_part(inner, at + field.offset, owner, receipt)?;
                    }
                    receipt.close_variant(tag_slot);
                }
            }
            &Form::Buffer { ref element, extent, is_mutable } => {
                let (element, len) = self.buffer(element, extent, &ty, receipt)?;
                let (name, is_written, words) =
                    (owner.0.into(), is_mutable && !owner.1, layout.cells.len());
                receipt.packed.slots.push(Slot::Buffer {
                    name,
                    at,
                    words,
                    element,
                    len,
                    is_written,
                });
            }
            Form::Ref(_) | Form::Table(_) => {
                return self.fail(format!(
                    "a slice from the host cannot hold a `{}`, which is on the host too\nhelp: hold it by value, or as an array",
                    self.types.show(&ty)
                ));
            }
            Form::Plain | Form::Param(_) => {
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
}
