//! Constants whose values rustc writes into the PTX.

use super::layout::cell;
use super::{Flow, Lowerer, Values};
use crate::rust::front::error::Error;
use crate::rust::front::evidence::Handed;
use crate::rust::front::ty::{Prim, RoutineId, Ty};
use crate::rust::ir::{Binary, Type, Unary, Value};

impl Lowerer<'_> {
    /// The one at `index` among those that the body of `routine` names.
    pub(super) fn outside(&mut self, routine: RoutineId, index: usize, ty: &Ty) -> Flow<Values> {
        let Some(prim) = ty.prim().filter(|_| !self.settings.is_constant) else {
            let path = &self.bodies.body(routine)?.evidence.outside[index].path;
            return Err(Error::needs_value(path.pos, &path.names().join("::")).into());
        };
        self.handed(Handed { routine, index: Some(index), prim })
    }

    /// A constant of the module that is handed over as a whole.
    pub(super) fn handed_whole(&mut self, handed: Handed) -> Flow<Values> {
        if self.settings.is_constant {
            let it = &self.items.routine(handed.routine).ast;
            return Err(Error::needs_value(self.pos.or(it.pos), &it.name).into());
        }
        self.handed(handed)
    }

    /// A constant that is worked out from one of those. The driver folds its code, if it fits in registers.
    pub(super) fn unevaluated(&mut self, item: &Ty, ty: &Ty, error: Error) -> Flow<Values> {
        let layout = self.layout(ty)?;
        let has_address = layout.cells.iter().any(|(_, cell)| cell.ty() == Type::Ptr);
        if self.settings.is_constant
            || !error.is_for_want_of_a_value()
            || layout.is_large()
            || has_address
        {
            return Err(error.into());
        }
        // rustc rounds each step of a constant.
        let was_fast = std::mem::take(&mut self.settings.is_fast);
        let values = self.call(item, Vec::new());
        self.settings.is_fast = was_fast;
        values
    }

    fn handed(&mut self, handed: Handed) -> Flow<Values> {
        self.reliance.handed.push(handed);
        let number = {
            let mut all = self.constants.handed.borrow_mut();
            all.iter().position(|it| *it == handed).unwrap_or_else(|| {
                all.push(handed);
                all.len() - 1
            })
        };
        let (prim, mut words) = (handed.prim, Vec::new());
        for half in 0..=usize::from(prim.is_wide()) {
            let word = Value::new(Type::I32, (2 * number + half) as u64);
            words.extend(self.call_row("handed_word", None, &[word])?);
        }
        Ok(vec![match prim {
            _ if prim.is_wide() => return Ok(words),
            Prim::Bool => self.op2(Binary::Ne, words[0], Value::i64(0)),
            _ if prim.is_float() => {
                let as_bits = if prim == Prim::F32 { Prim::U32 } else { Prim::U64 };
                let bits = self.convert(Prim::U64, as_bits, words[0]);
                self.op1(Unary::Bitcast(cell(prim).ty()), bits)
            }
            _ => self.convert(Prim::U64, prim, words[0]),
        }])
    }
}
