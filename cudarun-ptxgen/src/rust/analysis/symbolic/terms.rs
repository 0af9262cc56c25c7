//! Takes an integer apart into a polynomial in variables and atoms.

use cudarun_ptx::precondition::SIZE_LIMIT;

use super::precondition::Atom;
use super::{Prover, constant, modest, negated, product, room, single};
use crate::rust::analysis::Polynomial;
use crate::rust::ir::intrinsic::Bounds;
use crate::rust::ir::{Binary, Op, Reg, Type, Unary, Value, eval};

impl Prover<'_> {
    /// A polynomial that equals it, but for a multiple of the size of its type.
    pub(super) fn modular(&mut self, value: Value) -> Option<Polynomial> {
        let reg = match value {
            Value::Const(ty, bits) => return modest(constant(eval::signed(ty, bits))),
            _ => value.reg()?,
        };
        if let Some(&(_, field)) = self.function.sizes.iter().find(|size| size.0 == reg) {
            return Some(self.precondition.atom(Atom::Size(field)));
        }
        self.burn()?;
        if let Some(known) = self.variables[reg.index()].equal.clone() {
            self.needs.extend(known.needs);
            return Some(known.sum);
        }
        let op = self.defs.get(value);
        let sum = op.and_then(|op| self.attempt(|this| this.expand(reg, op)));
        Some(sum.unwrap_or_else(|| single(reg)))
    }

    /// A polynomial that equals it.
    pub(super) fn exact(&mut self, value: Value) -> Option<Polynomial> {
        let sum = self.modular(value)?;
        let Value::Reg(reg) = value else { return Some(sum) };
        let bits = |reg: Reg| self.function.regs.get(reg.index()).map(|ty| ty.bits());
        let is_whole = |other: Reg| {
            sum == single(other) && bits(other).is_some_and(|own| Some(own) <= bits(reg))
        };
        if sum.factors().next().is_some_and(is_whole) {
            return Some(sum);
        }
        // If it may wrap, it is a variable of its own.
        let fits = self.attempt(|this| this.need_within(&sum, -SIZE_LIMIT));
        Some(if fits.is_some() { sum } else { single(reg) })
    }

    /// The same, if it is not negative.
    pub(super) fn natural(&mut self, value: Value) -> Option<Polynomial> {
        self.attempt(|this| {
            let sum = this.exact(value)?;
            this.need(&sum).map(|()| sum)
        })
    }

    /// The same, if it is at least 1 and the host can compute it.
    pub(super) fn divisor(&mut self, value: Value) -> Option<Polynomial> {
        let sum = self.on_host(value)?;
        self.need(&room(&constant(1), 0, &sum)).map(|()| sum)
    }

    pub(super) fn on_host(&mut self, value: Value) -> Option<Polynomial> {
        self.indices.is_launch(value).then_some(())?;
        self.exact(value).filter(|sum| sum.factors().all(super::precondition::is_atom))
    }

    /// What a shift multiplies or divides by.
    pub(super) fn power(&mut self, shift: Value) -> Option<Polynomial> {
        // A shift that the mask changes is no size.
        let shift = match self.defs.get(shift) {
            Some(Op::Binary(Binary::And, shift, Value::Const(_, 31 | 63))) => shift,
            _ => shift,
        };
        let shift = self.on_host(shift)?;
        self.need(&shift)?;
        self.demand(&room(&shift, 0, &constant(30)))?;
        Some(self.precondition.atom(Atom::PowerOfTwo(shift)))
    }

    fn expand(&mut self, reg: Reg, op: Op) -> Option<Polynomial> {
        use Binary::*;
        match op {
            Op::Binary(Add, a, b) => modest(self.modular(a)?.plus(&self.modular(b)?, 1)),
            Op::Binary(Sub, a, b) => modest(self.modular(a)?.plus(&self.modular(b)?, -1)),
            Op::Binary(UnsignedAddSat, a, b) => modest(self.natural(a)?.plus(&self.natural(b)?, 1)),
            Op::Binary(Mul, _, Value::Const(ty, bits))
                if eval::signed(ty, bits).unsigned_abs() >= 1 << 24 =>
            {
                None
            }
            Op::Binary(Mul, a, b) => product(&self.modular(a)?, &self.modular(b)?),
            Op::Binary(Shl, a, shift) => product(&self.modular(a)?, &self.power(shift)?),
            Op::Unary(Unary::Neg, a) => Some(negated(&self.modular(a)?)),
            Op::Unary(Unary::Truncate, a) => self.modular(a),
            Op::Unary(Unary::SignExtend, a) => self.exact(a),
            Op::Unary(Unary::ZeroExtend, a) => self.natural(a),
            Op::Intrinsic(intrinsic, _) => {
                Some(self.precondition.atom(match intrinsic.row().bounds {
                    Bounds::Grid(axis) => Atom::Grid(axis as u8),
                    Bounds::Block(axis) => Atom::Block(axis as u8),
                    Bounds::SharedBytes => Atom::Shared,
                    _ => return None,
                }))
            }
            _ if self.indices.is_launch(Value::Reg(reg)) => self.computed(op),
            _ => None,
        }
    }

    /// An operation on what the host knows.
    fn computed(&mut self, op: Op) -> Option<Polynomial> {
        use Binary::*;
        let (op, a, b) = match op {
            Op::Select(which, a, b) => {
                let (flag, a, b) = (self.flag(which)?, self.on_host(a)?, self.on_host(b)?);
                return modest(product(&flag, &a.minus(&b))?.plus(&b, 1));
            }
            Op::Binary(op, a, b) => (op, self.on_host(a)?, b),
            _ => return None,
        };
        if !matches!(op, Min | Max) {
            self.need(&a)?;
        }
        let mask = b.bits().map(|bits| eval::signed(self.function.type_of(b), bits));
        let by = match op {
            Min | Max | UnsignedMin | UnsignedMax => {
                let b = self.on_host(b)?;
                if !matches!(op, Min | Max) {
                    self.need(&b)?;
                }
                let is_min = matches!(op, Min | UnsignedMin);
                return modest(self.precondition.atom(if is_min {
                    Atom::Min(a, b)
                } else {
                    Atom::Max(a, b)
                }));
            }
            Div | UnsignedDiv | Rem | UnsignedRem => self.divisor(b)?,
            Shr | UnsignedShr => self.power(b)?,
            And => {
                let size = mask.map(|mask| if mask < 0 { !mask } else { mask })?.checked_add(1)?;
                modest(constant(Some(size).filter(|size| size.count_ones() == 1)?))?
            }
            _ => return None,
        };
        let quotient = self.precondition.atom(Atom::Div(a.clone(), by.clone()));
        match op {
            Div | UnsignedDiv | Shr | UnsignedShr => Some(quotient),
            And if mask < Some(0) => product(&quotient, &by),
            _ => modest(a.minus(&product(&quotient, &by)?)),
        }
    }

    /// A condition as 1 or 0, if the host can tell it.
    pub(super) fn flag(&mut self, condition: Value) -> Option<Polynomial> {
        use Binary::*;
        self.indices.is_launch(condition).then(|| self.burn())??;
        let not = |flag: Polynomial| constant(1).minus(&flag);
        let Some(op) = self.defs.get(condition) else {
            return self
                .on_host(condition)
                .filter(|_| self.function.type_of(condition) == Type::Bool);
        };
        match op {
            Op::Unary(Unary::Not, a) => self.flag(a).map(not),
            Op::Binary(And, a, b) => product(&self.flag(a)?, &self.flag(b)?),
            Op::Binary(Or, a, b) => product(&not(self.flag(a)?), &not(self.flag(b)?)).map(not),
            Op::Binary(op, a, b) if self.function.type_of(a).is_integer() => {
                let (a, b) = (self.on_host(a)?, self.on_host(b)?);
                if matches!(op, UnsignedLt | UnsignedLe) {
                    self.need(&a).and_then(|()| self.need(&b))?;
                }
                let at_most = self.precondition.atom(Atom::Flag(room(
                    &a,
                    matches!(op, Lt | UnsignedLt).into(),
                    &b,
                )));
                if !matches!(op, Eq | Ne) {
                    return Some(at_most);
                }
                let is_equal = product(&at_most, &self.precondition.atom(Atom::Flag(a.minus(&b))))?;
                Some(if op == Eq { is_equal } else { not(is_equal) })
            }
            _ => None,
        }
    }
}
