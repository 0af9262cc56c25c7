//! What only the signed integers have, and what only the unsigned ones.

use super::overflow::unless;
use crate::corelib::Methods;
use crate::intrinsics::select;

/// A sum or a difference whose `$other` operand has the other sign.
macro_rules! mixed {
    ($ty:ident $other:ident $alike:ident $subtracts:literal:
     $overflowing:ident $wrapping:ident $checked:ident $saturating:ident) => {
        pub fn $overflowing(this: $ty, other: $other) -> ($ty, bool) {
            let (value, has_overflowed) = this.$alike(other as $ty);
            // The cast has moved an operand whose top bit is set by one whole turn.
            (value, has_overflowed != (other >> ($ty::BITS - 1) != 0))
        }

        pub fn $wrapping(this: $ty, other: $other) -> $ty {
            this.$alike(other as $ty).0
        }

        pub fn $checked(this: $ty, other: $other) -> Option<$ty> {
            unless(Self::$overflowing(this, other))
        }

        pub fn $saturating(this: $ty, other: $other) -> $ty {
            let limit = select((other > 0) == $subtracts, $ty::MIN, $ty::MAX);
            Self::$checked(this, other).unwrap_or(limit)
        }
    };
}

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

            pub fn overflowing_abs(this: $signed) -> ($signed, bool) {
                (Self::abs(this), this == $signed::MIN)
            }

            pub fn checked_isqrt(this: $signed) -> Option<$signed> {
                if this < 0 { None } else { Some(this.isqrt()) }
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

            mixed!($signed $unsigned overflowing_add false:
                overflowing_add_unsigned wrapping_add_unsigned checked_add_unsigned saturating_add_unsigned);
            mixed!($signed $unsigned overflowing_sub true:
                overflowing_sub_unsigned wrapping_sub_unsigned checked_sub_unsigned saturating_sub_unsigned);
        }

        impl Methods<$unsigned> {
            pub fn is_power_of_two(this: $unsigned) -> bool {
                this.count_ones() == 1
            }

            pub fn next_power_of_two(this: $unsigned) -> $unsigned {
                if this <= 1 { 1 } else { ($unsigned::MAX >> (this - 1).leading_zeros()) + 1 }
            }

            pub fn checked_next_power_of_two(this: $unsigned) -> Option<$unsigned> {
                let power = Self::next_power_of_two(this);
                unless((power, power == 0))
            }

            pub fn checked_next_multiple_of(this: $unsigned, other: $unsigned) -> Option<$unsigned> {
                let rest = this.checked_rem(other)?;
                this.checked_add(select(rest == 0, 0, other - rest))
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

            mixed!($unsigned $signed overflowing_add false:
                overflowing_add_signed wrapping_add_signed checked_add_signed saturating_add_signed);
            #[cfg(not(before = "1.90"))]
            mixed!($unsigned $signed overflowing_sub true:
                overflowing_sub_signed wrapping_sub_signed checked_sub_signed saturating_sub_signed);

            #[cfg(not(before = "1.91"))]
            pub fn checked_signed_diff(this: $unsigned, other: $unsigned) -> Option<$signed> {
                let difference = (this - other) as $signed;
                unless((difference, (this < other) != (difference < 0)))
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
