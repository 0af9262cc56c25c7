//! The chain of types that references and `Deref` lead to.
//!
//! An impl in our sight is the only one that its type can have. So the witnesses have only to confirm that the
//! search passed over each type rightly.

use super::Checker;
use super::solve::Answer;
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::tree::{Term, TermKind};
use crate::rust::front::ty::{Con, Predicate, Ty};

/// A `Deref` may lead back to its own type.
const MAX_DEREFS: usize = 64;

impl Checker<'_> {
    /// The type behind `ty`, which is `steps` into a chain. `None` if the chain ends there.
    pub(super) fn target_of(&mut self, ty: &Ty, steps: usize, pos: Pos) -> Result<Option<Ty>> {
        let ty = self.structure(ty)?;
        if steps > MAX_DEREFS {
            let why = format!(
                "a kernel follows at most {MAX_DEREFS} dereferences in a row\nhelp: name the field that holds the value"
            );
            return Err(Error::new(pos, why));
        }
        match ty.con {
            Con::Ref(_) => self.structure(&ty.args()[0]).map(Some),
            Con::Adt(_) | Con::Param(_) | Con::Projection(..) | Con::Opaque(_) => {
                let predicate = Predicate::new(self.items.known_trait("Deref")?, vec![ty]);
                if matches!(self.table.select(&predicate), Answer::No) {
                    return Ok(None);
                }
                let target = self.table.fresh();
                self.table.want(predicate.giving(target.clone()), pos)?;
                self.structure(&target).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Dereferences a term until its type `is_found`, or as far as it goes. It gives the number of steps too.
    pub(super) fn autoderef(
        &mut self,
        mut term: Term,
        mut is_found: impl FnMut(&mut Self, &Ty) -> bool,
    ) -> Result<(Term, usize)> {
        let mut steps = 0;
        term.ty = self.structure(&term.ty)?;
        while !is_found(self, &term.ty)
            && let Some(target) = self.target_of(&term.ty, steps, term.pos)?
        {
            (term, steps) = (term.wrap(target, TermKind::Deref), steps + 1);
        }
        Ok((term, steps))
    }

    /// Whether `ty` may have a trait of the library that has one argument, whatever that is.
    pub(super) fn may_have(&mut self, ty: &Ty, name: &str) -> bool {
        let Ok(of) = self.items.known_trait(name) else { return false };
        self.table.trial(|table| {
            let any = Predicate::new(of, vec![ty.clone(), table.fresh()]);
            !matches!(table.select(&any), Answer::No)
        })
    }
}
