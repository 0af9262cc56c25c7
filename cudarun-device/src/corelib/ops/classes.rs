//! The primitive types, by the operators that they have.

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

/// Implemented for `(T,)` where `T` is a number or a `bool`. With a bound on `T` alone, rustc would have to
/// allow for another crate's impl for a reference, and would find that impls for `T` and `&T` overlap.
pub trait Scalar {}

pub trait Arithmetic:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
{
}

pub trait Bitwise:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

pub trait Signed: Copy + Neg<Output = Self> {}

pub trait Integer: Copy + Shl<u32, Output = Self> + Shr<u32, Output = Self> {
    /// All that a shift reads of its count.
    fn low_word(value: Self) -> u32;
}

macro_rules! members {
    ($($class:ident: $($ty:ty),*;)*) => { $($(impl $class for $ty {})*)* };
}

members! {
    Scalar: (bool,), (f32,), (f64,), (i8,), (i16,), (i32,), (i64,), (i128,), (isize,);
    Scalar: (u8,), (u16,), (u32,), (u64,), (u128,), (usize,);
    Arithmetic: f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize;
    Bitwise: bool, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize;
    Signed: f32, f64, i8, i16, i32, i64, i128, isize;
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl Integer for $ty {
            fn low_word(value: Self) -> u32 {
                value as u32
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
