//! Closures: a value with a field for each capture, and a body that finds its outside variables there.

use std::rc::Rc;

use super::drop::{Flags, Holds};
use super::place::Place;
use super::{Flow, Lowerer, Values};
use crate::rust::front::error::{Error, Pos};
use crate::rust::front::tree::{Access, Body, CallKind, Capture, Projection, Term};
use crate::rust::front::ty::{Con, Ty};

/// How a closure keeps a capture.
pub struct Kept {
    /// The captured place's.
    ty: Ty,
    is_address: bool,
    /// Whether a call may write to the closure's own field.
    is_changed: bool,
}

impl Kept {
    pub fn field_type(&self) -> Ty {
        if self.is_address { self.ty.borrowed(true) } else { self.ty.clone() }
    }
}

impl Lowerer<'_> {
    /// The body that a closure is in, and its number there.
    fn home(&self, closure: &Ty) -> Flow<(Rc<Body>, usize)> {
        let found = match closure.con {
            Con::Closure(body, index) => self.bodies.known(body).map(|body| (body, index as usize)),
            _ => None,
        };
        found.ok_or_else(|| Error::ill_typed(self.pos, "this is no closure").into())
    }

    pub(super) fn kept(&mut self, closure: &Ty) -> Flow<Vec<Kept>> {
        let (body, index) = self.home(closure)?;
        let each = body.closures[index].captures.iter().map(|capture| {
            let ty = self.concrete(body.instantiate(capture.ty(), &closure.args()[2..]))?;
            let is_library = body.closures[index].value.pos == Pos::NONE;
            if is_library && capture.path.is_empty() && self.is_stateless(&ty)? {
                return Ok(Kept { ty, is_address: false, is_changed: false });
            }
            let is_address = !capture.is_owned && !self.may_copy(capture, &ty)?;
            Ok(Kept { ty, is_address, is_changed: capture.is_written && !is_address })
        });
        each.collect()
    }

    /// The fields that it owns, in the order that rustc drops them.
    pub(super) fn owned_captures(&self, closure: &Ty) -> Flow<Vec<usize>> {
        let (body, index) = self.home(closure)?;
        let captures = &body.closures[index].captures;
        let mut owned: Vec<_> = (0..captures.len()).filter(|&it| captures[it].is_owned).collect();
        owned.sort_by_key(|&it| (captures[it].rank, &captures[it].path));
        Ok(owned)
    }

    /// Whether a copy is as good as a borrow, and as cheap. Nothing can change a borrowed variable, but another
    /// thread may change the numbers behind a reference.
    fn may_copy(&mut self, capture: &Capture, ty: &Ty) -> Flow<bool> {
        Ok(capture.access == Access::Read
            && (matches!(ty.con, Con::Ref(_) | Con::Pointer(_))
                || !capture.path.contains(&Projection::Deref) && !self.layout(ty)?.has_array))
    }

    pub(super) fn closure(&mut self, ty: &Ty) -> Flow<Values> {
        let ((body, index), mut fields) = (self.home(ty)?, Vec::new());
        self.check_closure(&body.closures[index])?;
        for (capture, kept) in body.closures[index].captures.iter().zip(self.kept(ty)?) {
            let (mut place, mut flags) =
                (self.variable(capture.local)?, self.variable_flags(capture.local));
            for (step, whole) in capture.path.iter().zip(&capture.types) {
                let whole = self.ty(whole)?;
                place = match step {
                    Projection::Deref => self.deref(place, &whole)?,
                    Projection::Field(index) => {
                        flags = self.field_flags(&flags, &whole, 0, *index)?;
                        let layout = self.layout(&whole)?;
                        self.field(&place, &layout.variants[0][*index])
                    }
                };
            }
            if capture.is_owned {
                self.move_out(&flags, &kept.ty)?;
            }
            let values = match kept.is_address {
                true => self.address(place, &kept.ty)?,
                false => self.read(place, &kept.ty)?,
            };
            fields.push((fields.len(), values));
        }
        self.assemble(ty, 0, fields)
    }

    /// The built-in `Clone` of a closure or a function. `own` is the reference to it.
    pub(super) fn clone_callable(&mut self, ty: &Ty, own: Values) -> Flow<Values> {
        let place = Self::pointee(own, ty);
        let Ok((body, index)) = self.home(ty) else { return self.read(place, ty) };
        let (layout, mut fields) = (self.layout(ty)?, Vec::new());
        for (capture, field) in body.closures[index].captures.iter().zip(&layout.variants[0]) {
            let part = self.field(&place, field);
            let values = if capture.is_owned {
                let reference = self.address(part, &field.ty)?;
                self.call_method("Clone", "clone", vec![field.ty.clone()], vec![reference])?
            } else {
                self.read(part, &field.ty)?
            };
            fields.push((fields.len(), values));
        }
        self.assemble(ty, 0, fields)
    }

    pub(super) fn call_value(
        &mut self,
        callee: &Term,
        args: &[Term],
        kind: Option<CallKind>,
    ) -> Flow<Values> {
        let ty = self.ty(&callee.ty)?;
        let own_kind = self.home(&ty).ok().map(|(body, index)| body.closures[index].kind);
        let place = match kind.or(own_kind) {
            // The call has a copy, so a closure that is `Copy` starts afresh next time.
            Some(CallKind::FnOnce) => {
                let values = self.value(callee)?;
                return self.scoped(Holds::Callee, None, |this| {
                    let (place, flags) = this.hold_owned(Holds::Callee, &ty, values, false)?;
                    let args = this.values(args)?;
                    this.call_owned(ty, (place, flags), args)
                });
            }
            // The arguments may change the variable.
            _ if ty.con == Con::FunctionPointer => Place::Value(self.value(callee)?),
            Some(CallKind::FnMut) if callee.is_place() => self.place(callee, true)?,
            _ => self.place(callee, false)?,
        };
        let args = self.values(args)?;
        self.call_place(ty, place, args)
    }

    /// Whether it is a small closure that no call changes. The library keeps such a one out of memory, even where it
    /// says `mut`, so that the constants in it stay constants.
    pub(super) fn is_stateless(&mut self, ty: &Ty) -> Flow<bool> {
        Ok(matches!(ty.con, Con::Closure(..))
            && self.kept(ty)?.iter().all(|kept| !kept.is_changed)
            && self.layout(ty).map(|layout| !layout.is_large() && !layout.has_array)?)
    }

    pub(super) fn call_place(&mut self, ty: Ty, place: Place, args: Vec<Values>) -> Flow<Values> {
        self.call_owned(ty, (place, Flags::None), args)
    }

    /// The body may move the captures that have `flags`.
    fn call_owned(
        &mut self,
        mut ty: Ty,
        (mut place, flags): (Place, Flags),
        args: Vec<Values>,
    ) -> Flow<Values> {
        while let Con::Ref(_) = ty.con {
            (place, ty) = (self.deref(place, &ty)?, ty.args()[0].clone());
        }
        match ty.con {
            Con::Closure(..) => {}
            Con::FunctionPointer => return self.call_pointer(&ty, place, args),
            _ => return self.call(&ty, args),
        }
        let ((body, index), layout) = (self.home(&ty)?, self.layout(&ty)?);
        let closure = &body.closures[index];
        let (mut outside, mut owned) =
            (vec![Vec::new(); closure.first_local], vec![Vec::new(); closure.first_local]);
        for ((capture, kept), field) in
            closure.captures.iter().zip(self.kept(&ty)?).zip(&layout.variants[0])
        {
            let part = match self.field(&place, field) {
                part if kept.is_address => Self::pointee(self.read(part, &field.ty)?, &kept.ty),
                // It is called once, or it would be in memory, and it may change what it owns.
                Place::Value(values) if kept.is_changed => self.hold(&field.ty, values, true)?,
                part => part,
            };
            outside[capture.local].push((capture.path.clone(), part));
            let first = self.field_flags(&flags, &ty, 0, field.index)?.first();
            owned[capture.local].extend(first.map(|first| (capture.path.clone(), first)));
        }
        let (generics, output) = (ty.args()[2..].to_vec(), ty.args()[1].clone());
        self.enter(
            (ty, generics, &body),
            (closure.value.pos == Pos::NONE, false),
            &output,
            |this| {
                for (local, parts) in outside.into_iter().enumerate() {
                    this.frame().locals[local] = Some(Place::captured(parts));
                }
                let owned = owned.into_iter().enumerate().filter(|(_, parts)| !parts.is_empty());
                this.frame()
                    .flags
                    .extend(owned.map(|(local, parts)| (local, Flags::captured(parts))));
                this.run(&closure.params, args, &closure.value)
            },
        )
    }
}
