//! Turns definitions and conditions into [`Differences`], as far as it is sure that nothing wraps.

use crate::rust::analysis::differences::{Differences, LIMIT, Term};
use crate::rust::analysis::{Defs, Ranges};
use crate::rust::ir::{Binary, Function, Op, Reg, Unary, Value, eval};

/// How far a question follows definitions.
pub const REACH: u32 = 5;
const ZERO: Term = (0, 0);

pub struct Integers<'a> {
    pub function: &'a Function,
    pub defs: &'a Defs,
    pub ranges: &'a Ranges,
    /// The registers that have variables, which are numbered from 1.
    pub variables: Vec<Reg>,
    pub fuel: &'a mut usize,
}

impl Integers<'_> {
    pub fn variable(&mut self, reg: Reg) -> usize {
        1 + self.variables.iter().position(|&it| it == reg).unwrap_or_else(|| {
            self.variables.push(reg);
            self.variables.len() - 1
        })
    }

    /// It also learns what the value's definition says, given all that is known by now.
    pub fn term(&mut self, known: &mut Differences, value: Value, reach: u32) -> Option<Term> {
        use Binary::*;
        self.function.type_of(value).is_integer().then_some(())?;
        if let Value::Const(ty, bits) = value {
            return Some((0, eval::signed(ty, bits)))
                .filter(|it| it.1.unsigned_abs() <= LIMIT as u64);
        }
        *self.fuel = self.fuel.saturating_sub(known.size());
        let (this, range) = ((self.variable(value.reg()?), 0), self.ranges.range(value));
        if range.high <= LIMIT as u64 {
            known.order(ZERO, range.low as i64, this);
            known.order(this, -(range.high as i64), ZERO);
        }
        let Some(op) = self.defs.get(value).filter(|_| reach > 0 && *self.fuel > 0) else {
            return Some(this);
        };
        let mut operand = |known: &mut Differences, value| self.term(known, value, reach - 1);
        match op {
            Op::Binary(Add, a, Value::Const(..))
            | Op::Unary(Unary::ZeroExtend | Unary::SignExtend | Unary::Truncate, a) => {
                let more =
                    if let Op::Binary(_, _, b) = op { operand(known, b) } else { Some(ZERO) };
                let (Some(from), Some((_, more))) = (operand(known, a), more) else {
                    return Some(this);
                };
                let was_small = known.is_small(from);
                let is_equal = match op {
                    Op::Unary(Unary::SignExtend, _) => true,
                    Op::Unary(Unary::ZeroExtend, _) => {
                        known.is_natural(from) || known.is_small(this)
                    }
                    Op::Unary(..) => was_small,
                    _ => was_small || known.is_small(this),
                };
                if is_equal {
                    known.order(from, more, this);
                    known.order(this, -more, from);
                    if !was_small && known.is_small(from) {
                        operand(known, a);
                    }
                }
            }
            Op::Binary(
                op @ (UnsignedMin | And | UnsignedRem | UnsignedDiv | UnsignedShr | Sub),
                a,
                b,
            ) => {
                // These give any value for a divisor of zero, or for too long a shift.
                let is_defined = self.ranges.range(b).low > 0
                    && (op != UnsignedShr || self.ranges.range(b).high < 32);
                let [a, b] = [a, b]
                    .map(|it| self.term(known, it, reach - 1).filter(|&it| known.is_natural(it)));
                let limits = match op {
                    UnsignedMin | And => [a, b],
                    Sub => [a.filter(|&a| b.is_some_and(|b| known.is_at_most(b, a))), None],
                    UnsignedRem => {
                        [b.map(|b| (b.0, b.1 - 1)).filter(|&most| known.is_natural(most)), None]
                    }
                    _ => [a.filter(|_| is_defined), None],
                };
                for most in limits.into_iter().flatten() {
                    known.order(ZERO, 0, this);
                    known.order(this, 0, most);
                }
            }
            // As in `n += keep as usize`.
            Op::Binary(Add, a, b) => {
                let (a, b) = if self.ranges.range(a).high < self.ranges.range(b).high {
                    (b, a)
                } else {
                    (a, b)
                };
                if self.ranges.range(b).high <= 1
                    && let Some(from) =
                        self.term(known, a, reach - 1).filter(|&it| known.is_small(it))
                {
                    known.order(from, 0, this);
                    known.order(this, -1, from);
                }
            }
            Op::Select(which, a, b) if reach > 2 => {
                let [mut first, second] = [(true, a), (false, b)].map(|(holds, chosen)| {
                    let mut case = known.clone();
                    self.assume(&mut case, which, holds, 2);
                    if let Some(chosen) = self.term(&mut case, chosen, 2) {
                        case.order(chosen, 0, this);
                        case.order(this, 0, chosen);
                    }
                    case.assigned(&[])
                });
                first.meet(&second, false);
                known.resume(&first);
            }
            _ => {}
        }
        Some(this)
    }

    pub fn assume(
        &mut self,
        known: &mut Differences,
        condition: Value,
        holds: bool,
        reach: u32,
    ) -> Option<()> {
        use Binary::*;
        let (op, a, b) = match self.defs.get(condition).filter(|_| reach > 0)? {
            Op::Unary(Unary::Not, a) => return self.assume(known, a, !holds, reach - 1),
            Op::Binary(op @ (And | Or), a, b) if holds == (op == And) => {
                self.assume(known, a, holds, reach - 1);
                return self.assume(known, b, holds, reach - 1);
            }
            Op::Binary(op, a, b) if op.is_comparison() => {
                if holds {
                    (op, a, b)
                } else {
                    (op, b, a)
                }
            }
            _ => return None,
        };
        let (less, more) = (self.term(known, a, reach)?, self.term(known, b, reach)?);
        let gap = (matches!(op, Lt | UnsignedLt) == holds).into();
        match op {
            Eq | Ne => {
                for (less, more) in [(less, more), (more, less)] {
                    if holds == (op == Eq) || known.is_at_most(less, more) {
                        known.order(less, (holds != (op == Eq)).into(), more);
                    }
                }
            }
            Lt | Le => known.order(less, gap, more),
            _ => {
                known.is_natural(more).then_some(())?;
                known.order(ZERO, 0, less);
                known.order(less, gap, more);
            }
        }
        // A bound on a sum may show that it did not wrap.
        self.term(known, a, reach).and(self.term(known, b, reach)).map(drop)
    }
}
