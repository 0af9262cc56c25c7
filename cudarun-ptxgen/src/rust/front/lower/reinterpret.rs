//! Memory that is seen as another type than it has: through a pointer's cast, a `transmute` or a union.
//!
//! A small value goes through a local variable, which the passes turn into shifts.

use std::collections::HashSet;

use super::layout::Layout;
use super::place::Place;
use super::{Flow, Lowerer, Values};
use crate::rust::front::ty::{Con, Prim, Ty};
use crate::rust::ir::{Intrinsic, Op, Storage, Value};

#[derive(Default)]
pub struct State {
    /// The values of `MaybeUninit::uninit`, which need not be stored. A large one is a table that stands for it.
    pub undefined: HashSet<Value>,
    /// The pointees that casts have left out, and those that others have put back. Any two may be the same memory.
    erased: Vec<Ty>,
    recovered: Vec<Ty>,
}

/// The array of the widest unsigned integers that has a layout's bytes, and needs no more than its alignment.
pub fn words(layout: &Layout) -> Ty {
    let word = match layout.align {
        1 => Prim::U8,
        2 => Prim::U16,
        4 => Prim::U32,
        _ => Prim::U64,
    };
    Ty::new(Con::Array, vec![Ty::of(word), Con::Value(layout.size / layout.align.min(8)).into()])
}

fn is_pointer(ty: &Ty) -> bool {
    matches!(ty.con, Con::Ref(_) | Con::Pointer(_))
}

impl Lowerer<'_> {
    /// An `as` that has a pointer on either side.
    pub(super) fn cast_pointer(&mut self, values: Values, from: &Ty, to: &Ty) -> Flow<Values> {
        match (from.prim(), to.prim()) {
            (_, Some(prim)) => {
                self.repoint(&from.args()[0], &Ty::UNIT)?;
                let address = self.op(Op::intrinsic(Intrinsic::ToAddress, &values[..1]));
                self.cast_number(Prim::Usize, prim, &[address])
            }
            (Some(prim), _) => {
                self.repoint(&Ty::UNIT, &to.args()[0])?;
                let address = self.cast_number(prim, Prim::Usize, &values)?;
                self.function.has_unchecked_access = true;
                Ok(vec![self.op(Op::intrinsic(Intrinsic::FromAddress, &address))])
            }
            _ if from.args() == to.args() => Ok(values),
            _ => {
                let (source, target) = (&from.args()[0], &to.args()[0]);
                if (source.con, target.con) == (Con::Array, Con::Slice) {
                    return Ok(vec![values[0], Value::i64(self.length(source)?)]);
                }
                let count = self.layout(to)?.cells.len();
                let are_addresses = self.layout(from)?.cells[0].1 == self.layout(to)?.cells[0].1;
                if count > values.len() || !are_addresses {
                    let (from, to) = (self.types.show(from), self.types.show(to));
                    return self.fail(format!(
                        "a kernel cannot cast `{from}` to `{to}`\nhelp: go through a slice of bytes"
                    ));
                }
                self.function.has_unchecked_access = true;
                let bytes =
                    |ty: &Ty| if ty.con == Con::Str { Ty::of(Prim::U8) } else { ty.clone() };
                self.repoint(&bytes(source), &bytes(target))?;
                Ok(values[..count].to_vec())
            }
        }
    }

    /// Notes a change of pointee. A `()` or a `c_void` has no bytes to see, and only carries an address.
    fn repoint(&mut self, from: &Ty, to: &Ty) -> Flow<()> {
        let is_opaque =
            |ty: &Ty| *ty == Ty::UNIT || self.items.known_name(ty).as_deref() == Some("c_void");
        let (own, known, others) = match (is_opaque(from), is_opaque(to)) {
            (false, false) => return self.reinterpret(from, to).map(drop),
            (true, true) => return Ok(()),
            (false, true) => (from, &mut self.raw.erased, self.raw.recovered.clone()),
            (true, false) => (to, &mut self.raw.recovered, self.raw.erased.clone()),
        };
        known.extend((!known.contains(own)).then(|| own.clone()));
        others.iter().try_for_each(|other| self.reinterpret(own, other).map(drop))
    }

    /// What a type is a row of, inside any wrappers that add no bytes.
    fn innermost(&mut self, ty: &Ty) -> Flow<Ty> {
        match ty.con {
            Con::Array | Con::Slice => self.innermost(&ty.args()[0]),
            Con::Adt(id) => {
                let (adt, layout) = (&self.items.adt(id).ast, self.layout(ty)?);
                let repr = &adt.repr;
                let is_plain = repr.is_fixed && repr.align == 0 && repr.packed.is_none();
                match layout.variants.first().map(Vec::as_slice) {
                    Some([only]) if is_plain && !adt.is_enum && !repr.is_union => {
                        self.innermost(&only.ty)
                    }
                    _ => Ok(ty.clone()),
                }
            }
            _ => Ok(ty.clone()),
        }
    }

    /// Allows memory of one type to be seen as the other, and tells whether its scalars may then differ.
    pub(super) fn reinterpret(&mut self, from: &Ty, to: &Ty) -> Flow<bool> {
        if self.innermost(from)? == self.innermost(to)? {
            return Ok(false);
        }
        self.function.reinterprets = true;
        self.expose_bytes(from)?;
        self.expose_bytes(to).map(|()| true)
    }

    pub(super) fn transmute(&mut self, values: Values, from: &Ty, to: &Ty) -> Flow<Values> {
        if is_pointer(from) && is_pointer(to) {
            return self.cast_pointer(values, from, to);
        }
        let (source, target) = (self.layout(from)?, self.layout(to)?);
        if !self.reinterpret(from, to)? && source.size == target.size && source.size > 0 {
            return Ok(values);
        }
        let at = match values.first() {
            // A large value is a copy that nothing else owns.
            Some(&at @ Value::Address(object, 0))
                if source.is_large()
                    && self.function.objects[object.index()].storage == Storage::Local =>
            {
                at
            }
            _ => {
                let at = self.slot(from)?;
                self.store(at, from, &values).map(|()| at)?
            }
        };
        if let Value::Address(object, _) = at {
            let object = &mut self.function.objects[object.index()];
            (object.size, object.align) =
                (object.size.max(target.size), object.align.max(target.align));
        }
        self.take(at, to)
    }

    /// The value in a variable that has no further use.
    pub(super) fn take(&mut self, at: Value, ty: &Ty) -> Flow<Values> {
        if self.layout(ty)?.is_large() { Ok(vec![at]) } else { self.read(Place::Memory(at), ty) }
    }

    /// Allows a union's fields to be seen as each other.
    pub(super) fn overlay(&mut self, union: &Ty, layout: &Layout) -> Flow<()> {
        self.function.reinterprets = true;
        let mut with_bytes = 0;
        for field in &layout.variants[0] {
            with_bytes += usize::from(self.layout(&field.ty)?.size > 0);
        }
        if with_bytes > 1 { self.expose_bytes(union) } else { Ok(()) }
    }

    /// A union, from one of its fields.
    pub(super) fn assemble_union(&mut self, ty: &Ty, parts: &[(usize, Values)]) -> Flow<Values> {
        let (at, layout) = (self.slot(ty)?, self.layout(ty)?);
        for (index, values) in parts {
            self.store_aligned((at, layout.align), &layout.variants[0][*index].ty, values)?;
        }
        self.take(at, ty)
    }
}
