//! What rustc must confirm for a closure to have the kind and the captures that we gave it.

use super::Checker;
use super::captures::Place;
use crate::rust::front::ast::Name;
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::evidence::{Finding, Moves};
use crate::rust::front::names::Def;
use crate::rust::front::tree::{Access, CallKind, Capture, Closure, Projection};
use crate::rust::front::ty::{Con, ScopeId, Ty};

impl Checker<'_> {
    /// A bound that we cannot see could give a closure another kind. Moves decide it in any other case.
    pub(super) fn note_calls(&mut self, closure: &Closure, index: usize) {
        let (arity, is_once) = (closure.params.len(), closure.kind == CallKind::FnOnce);
        let is_asked = self.table.closures[index].kind.is_some();
        if closure.has_state() && (is_asked || !is_once) {
            for (mark, _) in self.closure_calls.clone().into_iter().filter(|it| it.1 == index) {
                self.find(mark, Finding::Callee { arity, is_once });
            }
        }
    }

    /// An impl of `Copy` that we cannot see would turn a move into a borrow, or change the closure's kind. An old
    /// edition would turn a borrow into a move.
    pub(super) fn note_moves(
        &mut self,
        closure: &Closure,
        uses: &[(Place, Access)],
        mut parts: Vec<Ty>,
    ) -> Result<()> {
        let moved: Vec<_> = uses.iter().filter(|it| it.1 == Access::Move).map(|it| &it.0).collect();
        let is_split = |it: &Capture| match it.is_owned {
            // An old edition would take the whole variable, and a clone of the closure would clone that.
            true => !it.path.is_empty() && it.types[0].has(&|con| self.has_written_clone(con)),
            false => moved.iter().any(|place| place.local == it.local),
        };
        let needs_edition = closure.captures.iter().any(is_split);
        let mut found = Moves { places: Vec::new(), types: Vec::new(), needs_edition };
        parts.retain(|ty| self.may_be_copy(ty));
        for place in moved.iter().filter(|it| self.may_be_copy(&it.types[it.path.len()])) {
            let local = &self.locals[place.local];
            if let Some(fields) = self.fields_to(place) {
                found.places.push((local.name.clone(), local.pos, fields));
                continue;
            }
            // No witness can name a part of an enum or an array. A copy does as well unless something changes,
            // or unless a clone of the closure would clone what it has moved, and not what it has borrowed.
            let is_shared = |(it, access): &(Place, Access)| {
                it.local == place.local && matches!(access, Access::Write | Access::Borrow)
            };
            let shows_clones =
                place.types[place.path.len()].has(&|con| self.has_written_clone(con));
            if closure.has_state()
                || !closure.is_move && (shows_clones || uses.iter().any(is_shared))
            {
                if parts.iter().any(|ty| !self.has_name_in(local.scope, ty)) {
                    return Err(Error::new(
                        closure.mark,
                        format!(
                            "a kernel cannot tell whether this closure copies a part of `{0}` or moves it\nhelp: begin the closure with `let mut {0} = {0};`",
                            local.name
                        ),
                    ));
                }
                found.types.extend(parts.drain(..).map(|ty| (local.scope, ty)));
            }
        }
        if needs_edition || !moved.is_empty() {
            self.find(closure.mark, Finding::Moves(found));
        }
        Ok(())
    }

    /// Whether code that we cannot see could make it `Copy`.
    fn may_be_copy(&self, ty: &Ty) -> bool {
        ty.con != Con::Ref(true)
            && ty.has(&|con| match con {
                Con::Adt(id) => !self.items.is_library(self.items.adt(id).scope),
                con => is_nameless(con),
            })
    }

    fn has_name_in(&self, scope: ScopeId, ty: &Ty) -> bool {
        !ty.has(&|con| match con {
            Con::Adt(id) => self.items.route(scope, &Def::Adt(id)).is_none(),
            con => is_nameless(con) || matches!(con, Con::Routine(_) | Con::Constructor(..)),
        })
    }

    /// `None` if fields alone do not lead from its variable to what the code names.
    fn fields_to(&self, place: &Place) -> Option<Vec<Name>> {
        let field = |(step, ty): (&Projection, &Ty)| match (*step, ty.con) {
            (Projection::Field(index), Con::Tuple) => Some(index.to_string().into()),
            (Projection::Field(index), Con::Adt(id)) if !self.items.adt(id).ast.is_enum => {
                Some(self.items.adt(id).ast.variants[0].fields[index].name.clone())
            }
            _ => None,
        };
        (!place.goes_further).then(|| place.path.iter().zip(&place.types).map(field).collect())?
    }

    fn has_written_clone(&self, con: Con) -> bool {
        let mut impls =
            self.items.known_trait("Clone").into_iter().flat_map(|of| self.items.impls_of(of));
        impls.any(|id| {
            let it = self.items.impl_(id);
            // A derived impl has no position.
            !self.items.is_library(it.scope)
                && it.ast.target.as_ref().is_some_and(|it| it.0.pos != Pos::NONE)
                && self
                    .types
                    .impl_env(id)
                    .is_ok_and(|env| env.self_ty.as_ref().is_some_and(|ty| ty.con == con))
        })
    }
}

fn is_nameless(con: Con) -> bool {
    matches!(con, Con::Param(_) | Con::Projection(..) | Con::Opaque(_) | Con::Closure(..))
}
