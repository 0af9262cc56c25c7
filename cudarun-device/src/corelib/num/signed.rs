//! What only the signed integers have, and what only the unsigned ones.

use crate::corelib::Methods;
use crate::intrinsics::select;

macro_rules! pair {
    ($signed:ident, $unsigned:ident) => {
        impl Methods<$signed> {
            pub fn abs(this: $signed) -> $signed {
                select(this < 0, 0 - this, this)
            }

            pub fn wrapping_abs(this: $signed) -> $signed {
                Self::abs(this)
            }

            pub fn unsigned_abs(this: $signed) -> $unsigned {
                Self::abs(this) as $unsigned
            }

            pub fn checked_abs(this: $signed) -> Option<$signed> {
                (this != $signed::MIN).then_some(Self::abs(this))
            }

            pub fn saturating_abs(this: $signed) -> $signed {
                select(this == $signed::MIN, $signed::MAX, Self::abs(this))
            }

            pub fn saturating_neg(this: $signed) -> $signed {
                $signed::saturating_sub(0, this)
            }

            pub fn signum(this: $signed) -> $signed {
                (this > 0) as $signed - (this < 0) as $signed
            }

            pub fn is_positive(this: $signed) -> bool {
                this > 0
            }

            pub fn is_negative(this: $signed) -> bool {
                this < 0
            }

            pub fn cast_unsigned(this: $signed) -> $unsigned {
                this as $unsigned
            }

            pub fn wrapping_add_unsigned(this: $signed, other: $unsigned) -> $signed {
                this + other as $signed
            }
        }

        impl Methods<$unsigned> {
            pub fn is_power_of_two(this: $unsigned) -> bool {
                this.count_ones() == 1
            }

            pub fn next_power_of_two(this: $unsigned) -> $unsigned {
                if this <= 1 { 1 } else { ($unsigned::MAX >> (this - 1).leading_zeros()) + 1 }
            }

            pub fn is_multiple_of(this: $unsigned, other: $unsigned) -> bool {
                (if other == 0 { this } else { this % other }) == 0
            }

            pub fn next_multiple_of(this: $unsigned, other: $unsigned) -> $unsigned {
                let rest = this % other;
                select(rest == 0, this, this + (other - rest))
            }

            pub fn div_ceil(this: $unsigned, other: $unsigned) -> $unsigned {
                this / other + (this % other > 0) as $unsigned
            }

            pub fn cast_signed(this: $unsigned) -> $signed {
                this as $signed
            }

            pub fn wrapping_add_signed(this: $unsigned, other: $signed) -> $unsigned {
                this + other as $unsigned
            }

            pub fn checked_add_signed(this: $unsigned, other: $signed) -> Option<$unsigned> {
                let (sum, has_carried) = this.overflowing_add(other as $unsigned);
                (has_carried == (other < 0)).then_some(sum)
            }

            pub fn saturating_add_signed(this: $unsigned, other: $signed) -> $unsigned {
                Self::checked_add_signed(this, other).unwrap_or(select(
                    other < 0,
                    0,
                    $unsigned::MAX,
                ))
            }
        }
    };
}

pair!(i8, u8);
pair!(i16, u16);
pair!(i32, u32);
pair!(i64, u64);
pair!(i128, u128);
pair!(isize, usize);
