//! The integers as a class, for the types that wrap one.

use crate::corelib::ops::classes::{Arithmetic, Bitwise, Integer};

macro_rules! primitives {
    ($($ty:ident)*; $forwarded:tt) => {
        pub trait Primitive: Arithmetic + Bitwise + Integer + Ord {
            const NOUGHT: Self;
            const UNIT: Self;

            fn truncate(value: f64) -> Self;
            fn truncate_single(value: f32) -> Self;

            declared! $forwarded;
        }

        $(impl Primitive for $ty {
            const NOUGHT: $ty = 0;
            const UNIT: $ty = 1;

            fn truncate(value: f64) -> $ty {
                value as $ty
            }

            fn truncate_single(value: f32) -> $ty {
                value as $ty
            }

            forwarded! $forwarded;
        })*
    };
}

macro_rules! declared {
    ($($name:ident $method:ident,)*) => { $(fn $name(a: Self, b: Self) -> Self;)* };
}

macro_rules! forwarded {
    ($($name:ident $method:ident,)*) => {$(
        fn $name(a: Self, b: Self) -> Self {
            a.$method(b)
        }
    )*};
}

primitives!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize; (
    wrapped_quotient wrapping_div,
    wrapped_remainder wrapping_rem,
    saturated_sum saturating_add,
    saturated_difference saturating_sub,
    saturated_product saturating_mul,
    saturated_quotient saturating_div,
));
