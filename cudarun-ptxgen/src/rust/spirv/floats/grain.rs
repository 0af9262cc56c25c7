//! How fine an `f32` may be. It has the *grain* `g` if it is a multiple of `2^g`, or is not finite.

use crate::rust::ir::{Binary, Intrinsic, Op, Type, Unary, Value};

/// That of every `f32`.
pub const ANY: i32 = -149;
/// No subnormal has it.
pub const NORMAL: i32 = -126;
/// That of zero.
const COARSEST: i32 = 127;

pub fn of_constant(bits: u64) -> i32 {
    match (bits >> 23 & 0xff) as i32 {
        0 if bits as u32 & 0x7f_ffff == 0 => COARSEST,
        0 => ANY,
        field => field - 150 + (bits | 1 << 23).trailing_zeros() as i32,
    }
}

/// The grain of a sum with `term`, if that is a constant, whatever the other term of so many digits is. To cancel much
/// of a constant takes a term of about its size, and so of about its grain.
fn beside(term: Value, digits: i32) -> i32 {
    term.bits().map_or(ANY, |bits| (bits >> 23 & 0xff) as i32 - 128 - digits)
}

/// The grain of a result, given a way to ask for an operand's.
pub fn of(op: Op, grain: impl Fn(Value) -> i32) -> i32 {
    use Intrinsic::{Ceil, Floor, Fma, FromF16, RoundTiesEven, Trunc};
    let found = match op {
        Op::Unary(Unary::Neg | Unary::Abs, a) => grain(a),
        Op::Unary(Unary::SignedToFloat(Type::F32) | Unary::UnsignedToFloat(Type::F32), _) => 0,
        Op::Binary(Binary::Add | Binary::Sub, a, b) => {
            grain(a).min(grain(b)).max(beside(a, 24)).max(beside(b, 24))
        }
        Op::Binary(Binary::Mul, a, b) => grain(a) + grain(b),
        Op::Binary(Binary::Min | Binary::Max, a, b) | Op::Select(_, a, b) => grain(a).min(grain(b)),
        Op::Intrinsic(Fma, [a, b, c]) => (grain(a) + grain(b)).min(grain(c)).max(beside(c, 48)),
        Op::Intrinsic(Floor | Ceil | Trunc | RoundTiesEven, _) => 0,
        Op::Intrinsic(FromF16, _) => -24,
        _ => ANY,
    };
    found.clamp(ANY, COARSEST)
}

/// Whether no operand can be subnormal, and nor can the result.
pub fn is_normal(op: Op, grain: impl Fn(Value) -> i32) -> bool {
    let mut least = of(op, &grain);
    op.inputs(&mut |&value| least = least.min(grain(value)));
    least >= NORMAL
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::rust::ir::Reg;

    /// Exactly, for a subnormal too.
    fn actual(x: f32) -> i32 {
        match x.is_subnormal() {
            true => ANY + x.to_bits().trailing_zeros() as i32,
            false if x.is_finite() => of_constant(x.to_bits().into()),
            false => COARSEST,
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 20_000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_sum_that_cancels_keeps_its_grain(a: u32, b: u32, nudge in -2..3) {
            let (a, b) = (f32::from_bits(a), f32::from_bits(b));
            let c = f32::from_bits((-a * b).to_bits().wrapping_add_signed(nudge));
            let (unknown, constant) = (Value::Reg(Reg(0)), Value::new(Type::F32, c.to_bits().into()));
            let grain = |value: Value| value.bits().map_or(ANY, of_constant);
            let fused = Op::intrinsic(Intrinsic::Fma, &[unknown, unknown, constant]);
            prop_assert!(of(fused, grain) <= actual(a.mul_add(b, c)));
            prop_assert!(of(Op::Binary(Binary::Add, unknown, constant), grain) <= actual(a * b + c));
        }
    }
}
