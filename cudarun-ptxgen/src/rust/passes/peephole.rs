//! Identities that hold for all operands, bit for bit.

use super::builder::Builder;
use crate::rust::ir::Binary::{self, *};
use crate::rust::ir::Value::Const;
use crate::rust::ir::{Intrinsic, Op, Type, Unary, Value, eval};

/// How deep a comparison is taken into selections between constants.
const MAX_CHOICES: u32 = 3;

impl Builder<'_> {
    /// A simpler or more usual form of `op`, if there is one. A constant goes on the right.
    pub fn simplify(&mut self, op: Op) -> Option<Value> {
        if let Some(value) = eval::eval(op) {
            return Some(value);
        }
        match op {
            Op::Unary(op, a) => self.simplify_unary(op, a),
            Op::Binary(op, a @ Const(..), b) if op.commutes() => Some(self.binary(op, b, a)),
            Op::Binary(op, a, Const(ty, bits)) if ty.is_float() => self.with_float(op, a, ty, bits),
            Op::Binary(_, a, _) if self.type_of(a).is_float() => None,
            Op::Binary(op, a, b) if op.is_comparison() => self.comparison(op, a, b),
            Op::Binary(op, a, Const(_, bits)) => self.with_constant(op, a, bits),
            Op::Binary(op, a, b) => self.on_registers(op, a, b),
            Op::Select(which, a, b) => {
                self.by_sign(which, a, b).or_else(|| self.select(which, a, b))
            }
            Op::Offset(at, Const(_, 0)) => Some(at),
            Op::Offset(at, Const(_, more)) => match self.defs.get(at)? {
                Op::Offset(base, Const(_, bytes)) => {
                    Some(self.op(Op::Offset(base, Value::i64(bytes.wrapping_add(more)))))
                }
                _ => None,
            },
            Op::Intrinsic(intrinsic, [a, b, _]) if self.type_of(a) == Type::Ptr => {
                self.simplify_pointers(intrinsic, a, b)
            }
            Op::Intrinsic(intrinsic, [first, ..]) => {
                let (low, high) =
                    intrinsic.row().limits(self.type_of(first), self.function.block)?;
                (low == high).then(|| Value::new(op.ty(|value| self.type_of(value)), low))
            }
            _ => None,
        }
    }

    fn simplify_unary(&mut self, op: Unary, a: Value) -> Option<Value> {
        match (op, self.defs.get(a)?) {
            (Unary::Not, Op::Unary(Unary::Not, x))
            | (Unary::Neg, Op::Unary(Unary::Neg, x))
            | (Unary::Bitcast(_), Op::Unary(Unary::Bitcast(_), x))
            | (Unary::Truncate, Op::Unary(Unary::ZeroExtend | Unary::SignExtend, x)) => Some(x),
            (Unary::Not, Op::Binary(comparison, x, y)) => {
                let (opposite, x, y) = match comparison {
                    Eq => (Ne, x, y),
                    Ne => (Eq, x, y),
                    _ if self.type_of(x).is_float() => return None,
                    Lt => (Le, y, x),
                    Le => (Lt, y, x),
                    UnsignedLt => (UnsignedLe, y, x),
                    UnsignedLe => (UnsignedLt, y, x),
                    _ => return None,
                };
                Some(self.binary(opposite, x, y))
            }
            _ => None,
        }
    }

    fn with_float(&mut self, op: Binary, a: Value, ty: Type, bits: u64) -> Option<Value> {
        let number = eval::real(ty, bits);
        let is_power_of_two = number.to_bits() << 12 == 0 && (1e-30..1e30).contains(&number.abs());
        match op {
            Mul | Div if number == 1.0 => Some(a),
            // A sum of floats starts with this zero. The other would change the sign of one.
            Add if number == 0.0 && number.is_sign_negative() => Some(a),
            Div if is_power_of_two => {
                Some(self.binary(Mul, a, Const(ty, eval::rounded(ty, 1.0 / number))))
            }
            _ => None,
        }
    }

    /// Whether it is one of a few constants, as an enum's tag often is.
    fn is_choice(&self, value: Value, depth: u32) -> bool {
        match self.defs.get(value) {
            Some(Op::Select(_, a, b)) => {
                depth > 0 && [a, b].iter().all(|&it| self.is_choice(it, depth - 1))
            }
            _ => value.bits().is_some(),
        }
    }

    fn comparison(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        if let [Some(Op::Unary(Unary::Not, x)), Some(Op::Unary(Unary::Not, y))] =
            [a, b].map(|it| self.defs.get(it))
        {
            return Some(self.binary(op, y, x));
        }
        let truth = |holds: bool| Some(Const(Type::Bool, holds.into()));
        match (op, a, b) {
            _ if a == b => truth(matches!(op, Eq | Le | UnsignedLe)),
            (UnsignedLt, _, Const(_, 0)) => truth(false),
            (UnsignedLe, Const(_, 0), _) => truth(true),
            (Eq | Ne, _, Value::Reg(_)) => {
                let bit = |value| match self.defs.get(value)? {
                    Op::Select(which, Const(_, 1), Const(_, 0)) => Some(which),
                    _ => None,
                };
                let (a, b) = (bit(a)?, bit(b)?);
                let differ = self.binary(Xor, a, b);
                Some(if op == Ne { differ } else { self.not(differ) })
            }
            (_, Const(..), _) if self.is_choice(b, MAX_CHOICES) => {
                let Op::Select(which, x, y) = self.defs.get(b)? else { return None };
                let (x, y) = (self.binary(op, a, x), self.binary(op, a, y));
                Some(self.op(Op::Select(which, x, y)))
            }
            (_, _, Const(ty, bits)) => match self.defs.get(a)? {
                Op::Binary(Add, x, Const(_, more)) if matches!(op, Eq | Ne) => {
                    Some(self.binary(op, x, Value::new(ty, bits.wrapping_sub(more))))
                }
                Op::Select(which, x, y) if self.is_choice(a, MAX_CHOICES) => {
                    let (x, y) = (self.binary(op, x, b), self.binary(op, y, b));
                    Some(self.op(Op::Select(which, x, y)))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn with_constant(&mut self, op: Binary, a: Value, bits: u64) -> Option<Value> {
        let ty = self.type_of(a);
        let (constant, log) = (|bits| Value::new(ty, bits), Value::i32(bits.trailing_zeros()));
        let (op, a, b) = match (op, bits) {
            (Add | Sub | Or | Xor | Shl | Shr | UnsignedShr | UnsignedAddSat | UnsignedMax, 0)
            | (Mul | Div | UnsignedDiv, 1) => return Some(a),
            (Mul | And | UnsignedMin, 0) | (Rem, 1) => return Some(constant(0)),
            (And | UnsignedMin, _) if bits == ty.mask() => return Some(a),
            (Or, _) if bits == ty.mask() => return Some(constant(bits)),
            (Xor, _) if bits == ty.mask() => return Some(self.not(a)),
            (Sub, _) => (Add, a, constant(bits.wrapping_neg())),
            (Mul, _) if bits.is_power_of_two() => (Shl, a, log),
            (UnsignedDiv, _) if bits.is_power_of_two() => (UnsignedShr, a, log),
            (UnsignedRem, _) if bits.is_power_of_two() => (And, a, constant(bits - 1)),
            _ => {
                let Op::Binary(inner, x, Const(_, first)) = self.defs.get(a)? else { return None };
                match (op, inner) {
                    (Add, Add) => (Add, x, constant(first.wrapping_add(bits))),
                    (Mul, Mul) => (Mul, x, constant(first.wrapping_mul(bits))),
                    (And, And) => (And, x, constant(first & bits)),
                    (Shl, Shl) | (Shr, Shr) | (UnsignedShr, UnsignedShr)
                        if first + bits < ty.bits().into() =>
                    {
                        (op, x, Value::i32((first + bits) as u32))
                    }
                    (Shl, Shl) | (UnsignedShr, UnsignedShr) => return Some(constant(0)),
                    // The sum changes only bits that the mask drops.
                    (And, Add) if first.trailing_zeros() + bits.leading_zeros() >= 64 => {
                        (And, x, constant(bits))
                    }
                    _ => return None,
                }
            }
        };
        Some(self.binary(op, a, b))
    }

    fn on_registers(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        let zero = Const(self.type_of(a), 0);
        match op {
            Sub | Xor if a == b => Some(zero),
            And | Or | Min | Max | UnsignedMin | UnsignedMax if a == b => Some(a),
            And | Or if self.type_of(a) == Type::Bool => self.joined_comparisons(op, a, b),
            // Some bits of one number and the rest of another are one instruction.
            Xor => [(a, b), (b, a)].into_iter().find_map(|(own, change)| {
                let Op::Binary(And, both, mask @ Const(Type::I32, _)) = self.defs.get(change)?
                else {
                    return None;
                };
                let Op::Binary(Xor, x, y) = self.defs.get(both)? else { return None };
                let other = if x == own { y } else { (y == own).then_some(x)? };
                Some(self.op(Op::intrinsic(Intrinsic::BitSelect, &[own, other, mask])))
            }),
            UnsignedAddSat if a == zero => Some(b),
            Sub => match self.defs.get(a)? {
                Op::Binary(Add, x, y) | Op::Binary(Add, y, x) if x == b => Some(y),
                _ => None,
            },
            _ => None,
        }
    }

    /// `abs`, and `rem_euclid` and `div_euclid` by a power of two.
    fn by_sign(&mut self, which: Value, a: Value, b: Value) -> Option<Value> {
        let (x, negative, other) = match self.defs.get(which)? {
            Op::Binary(Lt, x, Const(Type::I32 | Type::I64, 0)) => (x, a, b),
            Op::Binary(Lt | Le, Const(Type::I32 | Type::I64, 0), x) if a == x => {
                return self.is_negation(b, x).then(|| self.unary(Unary::Abs, x));
            }
            _ => return None,
        };
        if other == x && self.is_negation(negative, x) {
            return Some(self.unary(Unary::Abs, x));
        }
        let Op::Binary(Rem, whole, divisor @ Const(ty, size)) = self.defs.get(x)? else {
            return None;
        };
        let Op::Binary(Add, same, Const(_, step)) = self.defs.get(negative)? else { return None };
        if same != other || !size.is_power_of_two() || eval::signed(ty, size) < 0 {
            None
        } else if other == x && step == size {
            Some(self.and(whole, Const(ty, size - 1)))
        } else {
            (self.defs.get(other)? == Op::Binary(Div, whole, divisor) && step == ty.mask())
                .then(|| self.binary(Shr, whole, Value::i32(size.ilog2())))
        }
    }

    fn is_negation(&self, a: Value, of: Value) -> bool {
        matches!(self.defs.get(a), Some(Op::Unary(Unary::Neg, x) | Op::Binary(Sub, Const(_, 0), x)) if x == of)
    }

    /// Chooses zero before a conversion and not after it, so that a load that is skipped can give it.
    fn zero_padding(&mut self, which: Value, a: Value, b: Value) -> Option<Value> {
        let zero = Const(Type::F32, 0);
        let conversion = self.defs.get(if a == zero { b } else { (b == zero).then_some(a)? })?;
        let (Op::Intrinsic(Intrinsic::FromF16 | Intrinsic::FromBf16, [bits, ..])
        | Op::Unary(Unary::UnsignedToFloat(_) | Unary::SignedToFloat(_), bits)) = conversion
        else {
            return None;
        };
        (self.defs.get(bits).is_none() && self.type_of(bits) == Type::I32).then_some(())?;
        let [a, b] = [a, b].map(|side| if side == zero { Value::i32(0) } else { bits });
        let chosen = self.op(Op::Select(which, a, b));
        Some(self.op(conversion.map(|value| if value == bits { chosen } else { value })))
    }

    fn select(&mut self, which: Value, a: Value, b: Value) -> Option<Value> {
        let taken = |value, is_true: bool| match self.defs.get(value) {
            Some(Op::Select(inner, x, y)) if inner == which => {
                if is_true {
                    x
                } else {
                    y
                }
            }
            _ => value,
        };
        if (taken(a, true), taken(b, false)) != (a, b) {
            return Some(self.op(Op::Select(which, taken(a, true), taken(b, false))));
        }
        if let Some(Op::Select(inner, both, other)) = self.defs.get(a)
            && other == b
            && !matches!(self.defs.get(both), Some(Op::Select(.., deeper)) if deeper == b)
        {
            let which = self.and(which, inner);
            return Some(self.op(Op::Select(which, both, b)));
        }
        if let Some(extreme) = self.extreme(which, a, b).or_else(|| self.tie_break(which, a, b)) {
            return Some(extreme);
        }
        if let Some(padded) = self.zero_padding(which, a, b) {
            return Some(padded);
        }
        // The mask is often shared, and the assembler joins it with other logic.
        for (plain, flipped, masks) in [(a, b, [0, !0]), (b, a, [!0, 0])] {
            let ty = self.type_of(plain);
            if ty.is_integer() && self.defs.get(flipped) == Some(Op::Unary(Unary::Not, plain)) {
                let [a, b] = masks.map(|mask| Value::new(ty, mask));
                let mask = self.op(Op::Select(which, a, b));
                return Some(self.binary(Xor, plain, mask));
            }
        }
        // Two branches that give the same are one.
        if let Some(Op::Select(inner, same, other)) = self.defs.get(b)
            && same == a
            && let Some(which) = self.joined_comparisons(Or, which, inner)
        {
            return Some(self.op(Op::Select(which, a, other)));
        }
        Some(match (a, b, self.defs.get(which)) {
            _ if a == b => a,
            // A filler is never accessed.
            (Const(Type::Ptr, _), other, _) | (other, Const(Type::Ptr, _), _) => other,
            (.., Some(Op::Unary(Unary::Not, opposite))) => self.op(Op::Select(opposite, b, a)),
            (Value::TRUE, ..) => self.binary(Or, which, b),
            (_, Value::FALSE, _) => self.and(which, a),
            (Value::FALSE, ..) => {
                let opposite = self.not(which);
                self.and(opposite, b)
            }
            (_, Value::TRUE, _) => {
                let opposite = self.not(which);
                self.binary(Or, opposite, a)
            }
            _ => return None,
        })
    }
}
