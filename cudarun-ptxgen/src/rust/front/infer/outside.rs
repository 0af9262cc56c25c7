//! Number constants from outside a module. We cannot see their values, so rustc hands those over.
//!
//! Their types are out of sight too. Each is taken from a hint, or else from how the constant is used, and rustc
//! confirms it.

use std::rc::Rc;

use super::expr::Typed;
use super::table::Range;
use super::{ANONYMOUS, Bodies, Checker};
use crate::rust::front::ast::{Arm, Name, Operator, PatKind, Path, Root, Space};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::evidence::{Handed, Outside};
use crate::rust::front::names::{Def, Foreign, Owner, Resolver};
use crate::rust::front::tree::{Term, TermKind};
use crate::rust::front::ty::{Prim, RoutineId, Ty};

/// From a constant's name to the name of the type that it probably has.
pub type TypeHints = Rc<dyn Fn(&str) -> Option<String>>;

const MOVE_IT_IN: &str = "help: move it into the `#[kernels]` module, or into one that this names in `uses(..)`. \
                          A constant from outside can only be used as a value";

fn is_in_capitals(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

impl Error {
    /// For an array's length, a const argument, an option or a table.
    pub fn needs_value(pos: Pos, name: &str) -> Self {
        Self::new(
            pos,
            format!(
                "the value of `{name}` is needed to compile this kernel, and comes from outside its module\n{MOVE_IT_IN}"
            ),
        )
    }

    pub fn is_for_want_of_a_value(&self) -> bool {
        self.problems().iter().all(|it| it.message.ends_with(MOVE_IT_IN))
    }
}

impl Bodies {
    /// A number constant that depends on what we cannot see is handed over as a whole.
    pub fn handed_whole(&self, routine: RoutineId) -> Option<Handed> {
        let (items, it) = (&self.types.items, self.types.items.routine(routine));
        if items.is_library(it.scope)
            || it.owner != Owner::None
            || !it.ast.is_constant
            || &*it.ast.name == "_"
        {
            return None;
        }
        let prim = self.types.signature(routine).ok()?.output.prim()?;
        let is_ours = self.body(routine).is_ok_and(|body| body.evidence.outside.is_empty());
        (!is_ours).then_some(Handed { routine, index: None, prim })
    }
}

impl Checker<'_> {
    /// `path` has failed to name anything that we see, with `error`.
    pub(super) fn outside(&mut self, path: &Path, error: Error) -> Typed {
        let name = path.segments.last().map_or("", |last| &last.name);
        let is_unseen =
            || match Resolver::new(self.items).import(self.env.scope, path, Space::Values) {
                Some((Def::Foreign(it), _)) => matches!(*it, Foreign::Unseen { .. }),
                _ => false,
            };
        let is_constant = !self.is_library
            && is_in_capitals(name)
            && matches!(path.root, Root::Here | Root::Crates)
            && path.segments.iter().all(|it| it.args.is_empty() && &*it.name != "$crate")
            && self.types.generic_start(&self.env, path).is_none()
            && is_unseen();
        let Some(body) = self.table.body.filter(|_| is_constant) else { return Err(error) };
        if body == ANONYMOUS {
            return Err(Error::needs_value(path.pos, &path.names().join("::")));
        }
        let unit = self.items.scope(self.env.scope).unit;
        let hints = self.table.bodies.type_hints.iter().find(|it| self.takes_hints && it.0 == unit);
        let hinted = hints.and_then(|(_, hints)| Prim::named(&hints(name)?));
        let ty = hinted.map_or_else(|| self.table.fresh(), Ty::of);
        self.evidence.outside.push(Outside {
            path: path.clone(),
            scope: self.env.scope,
            ty: ty.clone(),
            is_guessed: hinted.is_none(),
            refusal: error,
        });
        Ok((TermKind::Outside(RoutineId(body.0), self.evidence.outside.len() - 1), ty))
    }

    pub(super) fn note_comparisons(&mut self, arms: &[Arm]) {
        for arm in arms.iter().rev().skip(1).filter(|arm| arm.guard.is_none()) {
            let cases = if let PatKind::Or(cases) = &arm.pat.kind {
                cases
            } else {
                std::slice::from_ref(&arm.pat)
            };
            self.comparisons.extend(cases.iter().map(|it| it.pos));
        }
    }

    /// Whether a name in a pattern is such a constant: it is imported, or it is in one of those places.
    pub(super) fn is_outside_pattern(&self, name: &Name, pos: Pos) -> bool {
        !self.is_library
            && is_in_capitals(name)
            && match Resolver::new(self.items).lexical(self.env.scope, name, Space::Values) {
                Some(Def::Foreign(it)) => matches!(*it, Foreign::Unseen { .. }),
                Some(_) => false,
                None => self.comparisons.contains(&pos),
            }
    }

    /// An operator would leave the type of such a constant open, so it gets that of the other operand.
    pub(super) fn guess_operands(&mut self, op: Operator, left: &Term, right: &Term) {
        let is_open =
            |it: &Term| matches!(it.kind, TermKind::Outside(..)) && self.table.is_unknown(&it.ty);
        if matches!(op, Operator::Shl | Operator::Shr) {
            if is_open(right) {
                let amount = self.table.var(Range::Int);
                self.table.try_unify(&right.ty, &amount);
            }
        } else if let Some((open, other)) =
            [(left, right), (right, left)].into_iter().find(|(open, _)| is_open(open))
            && let Some(number) = self.scalar(&other.ty)
        {
            self.table.try_unify(&open.ty, &number);
        }
    }

    /// Fails unless each such constant has come to be a number. That may be the cause of other errors too.
    pub(super) fn settle_outside<T>(&mut self, result: Result<T>) -> Result<T> {
        let mut errors = Error::default();
        for it in &mut self.evidence.outside {
            it.ty = self.table.shallow(&it.ty);
            if self.table.is_unknown(&it.ty) {
                errors.extend(it.declare("a kernel cannot tell the type of"));
            } else if it.ty.prim().is_none() && !self.table.is_scalar(&it.ty) {
                errors.extend(it.refusal.clone());
            }
        }
        result.as_ref().err().into_iter().for_each(|error| errors.extend(error.clone()));
        errors.unless_empty(result)?
    }
}

impl Outside {
    /// An error whose cure is to write its type. `what` comes before its name.
    pub fn declare(&self, what: &str) -> Error {
        let path = self.path.names().join("::");
        Error::new(
            self.path.pos,
            format!(
                "{what} `{path}`, which is outside its module\nhelp: if it is a number, give it a name and a type inside, as in \
             `const INSIDE: f32 = {path};`. Otherwise move it into the `#[kernels]` module"
            ),
        )
    }
}
