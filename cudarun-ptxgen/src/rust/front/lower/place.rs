//! Places, and moving values in and out of them.

use super::layout::{Field, Layout};
use super::reinterpret::words;
use super::unaligned::alignment_at;
use super::{Flow, Lowerer, Values};
use crate::rust::front::error::{Error, Pos};
use crate::rust::front::tree::{LocalId, Projection, Term, TermKind};
use crate::rust::front::ty::{Con, Ty};
use crate::rust::ir::{Binary, Cell, Kind, Object, Storage, Value};

/// A thread's local memory is limited to twice this.
const MAX_LOCAL_BYTES: u64 = 256 << 10;

/// An address, which has its type's alignment or this one, whichever is less.
pub type Location = (Value, u64);

/// The second half of a [`Location`] that is fully aligned.
const ALIGNED: u64 = u64::MAX;

/// The alignment of the cell at `offset` in a value whose [`Location`] has `most`.
fn cell_alignment(layout: &Layout, most: u64, offset: u64) -> u64 {
    match most < layout.align || layout.is_packed {
        true => alignment_at(most.min(layout.align), offset),
        false => ALIGNED,
    }
}

#[derive(Clone)]
pub enum Place {
    /// A small value that is never written, and so needs no address until it is borrowed.
    Value(Values),
    Memory(Value),
    /// Memory with at most this alignment, as in a packed struct.
    Packed(Value, u64),
    /// Its start and its length.
    Slice(Value, Value),
    /// A variable outside a closure, of which only these parts were captured.
    Parts(Vec<(Vec<Projection>, Place)>),
}

impl Place {
    pub fn location(&self) -> Option<Location> {
        match *self {
            Self::Memory(at) => Some((at, ALIGNED)),
            Self::Packed(at, most) => Some((at, most)),
            _ => None,
        }
    }

    fn at((at, most): Location) -> Self {
        if most == ALIGNED { Self::Memory(at) } else { Self::Packed(at, most) }
    }

    pub fn captured(mut parts: Vec<(Vec<Projection>, Self)>) -> Self {
        match parts.iter().position(|(path, _)| path.is_empty()) {
            Some(whole) => parts.swap_remove(whole).1,
            None => Self::Parts(parts),
        }
    }

    /// What is captured of the place one `step` into `parts`.
    fn within(parts: &[(Vec<Projection>, Self)], step: Projection) -> Self {
        let inner = parts.iter().filter(|(path, _)| path.first() == Some(&step));
        Self::captured(inner.map(|(path, place)| (path[1..].to_vec(), place.clone())).collect())
    }
}

impl Lowerer<'_> {
    /// New local memory.
    pub(super) fn slot(&mut self, ty: &Ty) -> Flow<Value> {
        let layout = self.layout(ty)?;
        if layout.size > MAX_LOCAL_BYTES && !self.settings.is_constant {
            let message = format!(
                "a thread cannot hold a `{}`, of {} bytes\nhelp: borrow it, or use a buffer from the host",
                self.types.show(ty),
                layout.size
            );
            return self.fail(message);
        }
        Ok(Value::Address(
            self.function.new_object(Object {
                storage: Storage::Local,
                size: layout.size,
                align: layout.align,
            }),
            0,
        ))
    }

    fn storage(&self, at: Value) -> Option<&Storage> {
        if let Value::Address(object, _) = at {
            Some(&self.function.objects[object.0 as usize].storage)
        } else {
            None
        }
    }

    /// A place that holds a value, and may be written if it `is_mutable`.
    pub(super) fn hold(&mut self, ty: &Ty, values: Values, is_mutable: bool) -> Flow<Place> {
        let layout = self.layout(ty)?;
        let is_mutable = is_mutable || layout.has_unsafe_cell;
        if layout.is_large() && (!is_mutable || self.storage(values[0]) == Some(&Storage::Local)) {
            return Ok(Place::Memory(values[0]));
        }
        if !is_mutable {
            return Ok(Place::Value(values));
        }
        let at = self.slot(ty)?;
        self.store(at, ty, &values).map(|()| Place::Memory(at))
    }

    /// A reference to the place.
    pub(super) fn address(&mut self, place: Place, ty: &Ty) -> Flow<Values> {
        Ok(match place {
            Place::Memory(at) => vec![at],
            Place::Packed(at, most) if most >= self.layout(ty)?.align => vec![at],
            // Only a derive borrows such a field, and rustc's takes a copy too.
            Place::Packed(..) => {
                let copy = self.read(place, ty).and_then(|values| self.hold(ty, values, false))?;
                self.address(copy, ty)?
            }
            Place::Slice(start, len) => vec![start, len],
            Place::Parts(_) => return self.not_captured(),
            Place::Value(text) if ty.con == Con::Str => text,
            Place::Value(values) => {
                let layout = self.layout(ty)?;
                let cells =
                    layout.cells.iter().zip(&values).map(|(&(at, cell), &value)| (at, cell, value));
                match layout
                    .has_array
                    .then(|| self.table(layout.size, layout.align, cells))
                    .flatten()
                {
                    Some(table) => vec![table],
                    None => {
                        return self
                            .hold(ty, values, true)
                            .and_then(|place| self.address(place, ty));
                    }
                }
            }
        })
    }

    /// What a reference to a `pointee` leads to.
    pub(super) fn pointee(reference: Values, pointee: &Ty) -> Place {
        match pointee.con {
            Con::Slice => Place::Slice(reference[0], reference[1]),
            Con::Str => Place::Value(reference),
            // A `Cell` of a slice.
            Con::Adt(_) if reference.len() == 2 => Place::Slice(reference[0], reference[1]),
            _ => Place::Memory(reference[0]),
        }
    }

    /// What the reference or pointer in `place` leads to.
    pub(super) fn deref(&mut self, place: Place, ty: &Ty) -> Flow<Place> {
        match place {
            Place::Parts(parts) => Ok(Place::within(&parts, Projection::Deref)),
            place => Ok(Self::pointee(self.read(place, ty)?, &ty.args()[0])),
        }
    }

    fn not_captured<T>(&self) -> Flow<T> {
        Err(Error::ill_typed(self.pos, "a closure has not captured all of this").into())
    }

    pub(super) fn variable(&mut self, local: LocalId) -> Flow<Place> {
        let place = self.frame().locals[local].clone();
        place.ok_or_else(|| Error::ill_typed(self.pos, "this variable has no value yet").into())
    }

    pub(super) fn read(&mut self, place: Place, ty: &Ty) -> Flow<Values> {
        let (layout, (at, most)) = match place {
            Place::Value(values) => return Ok(values),
            Place::Parts(_) => return self.not_captured(),
            Place::Memory(at) | Place::Slice(at, _) => (self.layout(ty)?, (at, ALIGNED)),
            Place::Packed(at, most) => (self.layout(ty)?, (at, most)),
        };
        if !layout.is_large() {
            return Ok(layout
                .cells
                .iter()
                .map(|&(offset, cell)| {
                    let at = self.offset(at, offset);
                    self.load_cell(cell, at, cell_alignment(&layout, most, offset))
                })
                .collect());
        }
        if most >= layout.align && matches!(self.storage(at), Some(Storage::Table(_))) {
            return Ok(vec![at]);
        }
        let copy = self.slot(ty)?;
        self.copy((copy, ALIGNED), (at, most), ty).map(|()| vec![copy])
    }

    pub(super) fn store(&mut self, to: Value, ty: &Ty, values: &[Value]) -> Flow<()> {
        self.store_aligned((to, ALIGNED), ty, values)
    }

    pub(super) fn store_aligned(
        &mut self,
        (to, most): Location,
        ty: &Ty,
        values: &[Value],
    ) -> Flow<()> {
        let layout = self.layout(ty)?;
        if self.are_undefined(values) {
            return Ok(());
        }
        if layout.is_large() {
            return self.copy((to, most), (values[0], ALIGNED), ty);
        }
        for (&(offset, cell), &value) in layout.cells.iter().zip(values) {
            let at = self.offset(to, offset);
            self.store_cell(cell, at, cell_alignment(&layout, most, offset), value);
        }
        Ok(())
    }

    fn copy(&mut self, to: Location, from: Location, ty: &Ty) -> Flow<()> {
        let layout = self.layout(ty)?;
        if !layout.is_large() {
            return self
                .read(Place::at(from), ty)
                .and_then(|values| self.store_aligned(to, ty, &values));
        }
        if layout.is_union {
            return self.copy(to, from, &words(&layout));
        }
        if ty.con == Con::Array {
            let len = self.length(ty)?;
            return self.count(len, |this, index| {
                let [to, from] = [to, from]
                    .map(|(start, most)| (this.element(start, index, layout.size / len), most));
                this.copy(to, from, &ty.args()[0])
            });
        }
        if layout.tags.is_some() {
            let value = self.tag(&Place::at(from), ty)?;
            self.store_cell(layout.cells[0].1, to.0, to.1, value);
        }
        layout.variants.iter().flatten().try_for_each(|field| {
            let [to, from] = [to, from].map(|whole| self.field_at(whole, field));
            self.copy(to, from, &field.ty)
        })
    }

    pub(super) fn tag(&mut self, place: &Place, ty: &Ty) -> Flow<Value> {
        let layout = self.layout(ty)?;
        match (place, layout.cells.first().filter(|_| layout.tags.is_some())) {
            (Place::Value(values), Some(_)) => Ok(values[0]),
            (&Place::Memory(at), Some(&(_, cell))) => {
                Ok(self.define(cell.ty(), |to| Kind::Load { to, cell, at }))
            }
            (&Place::Packed(at, most), Some(&(_, cell))) => Ok(self.load_cell(cell, at, most)),
            _ => Err(Error::ill_typed(self.pos, "this is no enum").into()),
        }
    }

    pub(super) fn field(&mut self, place: &Place, field: &Field) -> Place {
        match place {
            Place::Value(values) => match field.overlays {
                None => Place::Value(values[field.scalars.clone()].to_vec()),
                Some(word) => {
                    let whole = self.spilled(values, word);
                    Place::at(self.field_at((whole, ALIGNED), field))
                }
            },
            Place::Parts(parts) => Place::within(parts, Projection::Field(field.index)),
            &Place::Memory(at) | &Place::Slice(at, _) => {
                Place::at(self.field_at((at, ALIGNED), field))
            }
            &Place::Packed(at, most) => Place::at(self.field_at((at, most), field)),
        }
    }

    fn field_at(&mut self, (at, most): Location, field: &Field) -> Location {
        (self.offset(at, field.offset), most.min(field.packed.unwrap_or(ALIGNED)))
    }

    /// New local memory that holds the words of a union.
    fn spilled(&mut self, words: &[Value], cell: Cell) -> Value {
        let size = words.len() as u64 * cell.size();
        // No field is aligned to more than the size's lowest bit.
        let object =
            Object { storage: Storage::Local, size, align: 1 << size.max(1).trailing_zeros() };
        let id = self.function.new_object(object);
        for (offset, &value) in (0..).step_by(cell.size() as usize).zip(words) {
            self.push(Kind::Store { cell, at: Value::Address(id, offset), value });
        }
        Value::Address(id, 0)
    }

    /// The length of an array or a slice.
    pub(super) fn len(&self, place: &Place, ty: &Ty) -> Flow<Value> {
        if let Place::Slice(_, len) = place { Ok(*len) } else { self.length(ty).map(Value::i64) }
    }

    /// The element at an index that is in range.
    pub(super) fn item(&mut self, place: Place, ty: &Ty, index: Value) -> Flow<Place> {
        let element = self.layout(&ty.args()[0])?;
        if let (Place::Value(values), Some(index)) = (&place, index.bits())
            && let Some(scalars) = values
                .get((index.saturating_mul(element.scalars)) as usize..)
                .and_then(|rest| rest.get(..element.scalars as usize))
        {
            return Ok(Place::Value(scalars.to_vec()));
        }
        let (start, most) = match place.location() {
            Some(location) => location,
            None => (self.address(place, ty)?[0], ALIGNED),
        };
        Ok(Place::at((self.element(start, index, element.size), most)))
    }

    pub(super) fn place(&mut self, term: &Term, is_mutable: bool) -> Flow<Place> {
        if term.is_place() {
            return self.at(term, |this| this.named_place(term, is_mutable));
        }
        if self.is_droppable(&term.ty)? && !self.is_static(term) {
            return self.temporary(term);
        }
        let (values, ty) = (self.value(term)?, self.ty(&term.ty)?);
        // A static has one address.
        if self.settings.pins_variables && !is_mutable && matches!(term.kind, TermKind::Constant(_))
        {
            let layout = self.layout(&ty)?;
            let cells =
                layout.cells.iter().zip(&values).map(|(&(at, cell), &value)| (at, cell, value));
            if !layout.is_large()
                && !layout.has_unsafe_cell
                && let Some(table) = self.table(layout.size, layout.align, cells)
            {
                return Ok(Place::Memory(table));
            }
        }
        self.hold(&ty, values, is_mutable)
    }

    pub(super) fn named_place(&mut self, term: &Term, is_mutable: bool) -> Flow<Place> {
        match &term.kind {
            TermKind::Field(base, index) => {
                let (place, ty) = (self.place(base, is_mutable)?, self.ty(&base.ty)?);
                let layout = self.layout(&ty)?;
                Ok(self.field(&place, &layout.variants[0][*index]))
            }
            TermKind::Index(base, index, brackets) => {
                self.indexed(base, (index, *brackets), &term.ty, is_mutable)
            }
            TermKind::Deref(pointer) => {
                let ty = self.ty(&pointer.ty)?;
                if !matches!(ty.con, Con::Ref(_) | Con::Pointer(_)) {
                    return self.target(pointer, &term.ty, is_mutable);
                }
                let place = self
                    .place(pointer, is_mutable && pointer.is_place() && ty.con == Con::Ref(true))?;
                self.deref(place, &ty)
            }
            TermKind::Local(local) => self.variable(*local),
            _ => self.place(term, is_mutable),
        }
    }

    /// What a type's `Deref` or `DerefMut` leads to.
    fn target(&mut self, base: &Term, target: &Ty, is_mutable: bool) -> Flow<Place> {
        let (place, ty) = (self.place(base, is_mutable)?, self.ty(&base.ty)?);
        let args = vec![self.address(place, &ty)?];
        let (of, method) = if is_mutable { ("DerefMut", "deref_mut") } else { ("Deref", "deref") };
        let reference = self.call_method(of, method, vec![ty], args)?;
        Ok(Self::pointee(reference, &self.ty(target)?))
    }

    fn indexed(
        &mut self,
        base: &Term,
        (index, brackets): (&Term, Pos),
        output: &Ty,
        is_mutable: bool,
    ) -> Flow<Place> {
        let (ty, key) = (self.ty(&base.ty)?, self.ty(&index.ty)?);
        let place = self.place(base, is_mutable)?;
        if !matches!(ty.con, Con::Array | Con::Slice) || key != Ty::USIZE {
            let args = vec![self.address(place, &ty)?, self.value(index)?];
            let (of, method) =
                if is_mutable { ("IndexMut", "index_mut") } else { ("Index", "index") };
            self.pos = brackets.or(self.pos);
            let reference = self.call_method(of, method, vec![ty, key], args)?;
            return Ok(Self::pointee(reference, &self.ty(output)?));
        }
        let (index, len) = (self.value(index)?[0], self.len(&place, &ty)?);
        if self.settings.checks_indices {
            let holds = self.op2(Binary::UnsignedLt, index, len);
            self.check(
                holds,
                "index out of bounds: the len is {1} but the index is {0}",
                &[index, len],
            )?;
        }
        self.item(place, &ty, index)
    }
}
