//! The numbers that tiles load, store, convert and multiply.

#[cfg(feature = "half")]
use half::{bf16, f16};

use crate::DeviceCopy;
use crate::device::{F8E4M3, F8E5M2};

/// Only this crate can name it. Each conversion asks its target for a value from the narrowest exact form.
pub trait Convert: Sized {
    #[doc(hidden)]
    fn convert<U: Convert>(value: Self) -> U;
    #[doc(hidden)]
    fn of_i32(value: i32) -> Self;
    #[doc(hidden)]
    fn of_u32(value: u32) -> Self;
    #[doc(hidden)]
    fn of_i64(value: i64) -> Self;
    #[doc(hidden)]
    fn of_u64(value: u64) -> Self;
    #[doc(hidden)]
    fn of_f32(value: f32) -> Self;
    #[doc(hidden)]
    fn of_f64(value: f64) -> Self;
}

/// A number that a tile can load, store and [cast](super::Tile::cast): any float, or an integer of up to 64 bits.
pub trait Element: Convert + DeviceCopy {}

macro_rules! constructors {
    ($ty:ident: $($name:ident $from:ident)*) => {$(
        fn $name(value: $from) -> $ty {
            value as $ty
        }
    )*};
}

macro_rules! primitives {
    ($($ty:ident by $of:ident $wide:ident;)*) => {$(
        impl Convert for $ty {
            fn convert<U: Convert>(value: $ty) -> U {
                U::$of(value as $wide)
            }

            constructors!($ty: of_i32 i32 of_u32 u32 of_i64 i64 of_u64 u64 of_f32 f32 of_f64 f64);
        }

        impl Element for $ty {}
    )*};
}

primitives! {
    i8 by of_i32 i32; i16 by of_i32 i32; i32 by of_i32 i32; i64 by of_i64 i64; isize by of_i64 i64;
    u8 by of_u32 u32; u16 by of_u32 u32; u32 by of_u32 u32; u64 by of_u64 u64; usize by of_u64 u64;
    f32 by of_f32 f32; f64 by of_f64 f64;
}

macro_rules! rounders {
    ($ty:ident: $($name:ident $from:ident)*) => {$(
        fn $name(value: $from) -> $ty {
            $ty::from_f32(value as f32)
        }
    )*};
}

macro_rules! narrow_floats {
    ($($ty:ident)*) => {$(
        impl Convert for $ty {
            fn convert<U: Convert>(value: $ty) -> U {
                U::of_f32(value.to_f32())
            }

            rounders!($ty: of_i32 i32 of_u32 u32 of_i64 i64 of_u64 u64 of_f32 f32 of_f64 f64);
        }

        impl Element for $ty {}
    )*};
}

narrow_floats!(F8E4M3 F8E5M2);
#[cfg(feature = "half")]
narrow_floats!(f16 bf16);

/// How the instructions name a factor's type. The compiler has the same numbers.
pub mod format {
    pub const F16: u32 = 0;
    #[cfg(feature = "half")]
    pub const BF16: u32 = 1;
    pub const TF32: u32 = 2;
    pub const I8: u32 = 3;
    pub const E4M3: u32 = 4;
    pub const E5M2: u32 = 5;
    /// No tensor core has it.
    pub const F32: u32 = 6;
}

/// An element of the two sides of a [product](super::Tile::add_product).
pub trait Factor: Element {
    /// What the products are added up in: `i32` for `i8`, and `f32` for the floats.
    type Sum: Element;
    #[doc(hidden)]
    const FORMAT: u32;
    #[doc(hidden)]
    fn multiply_add(a: Self::Sum, b: Self::Sum, sum: Self::Sum) -> Self::Sum;
}

macro_rules! float_factors {
    ($($ty:ident $format:ident)*) => {$(
        impl Factor for $ty {
            type Sum = f32;
            const FORMAT: u32 = format::$format;

            fn multiply_add(a: f32, b: f32, sum: f32) -> f32 {
                a.mul_add(b, sum)
            }
        }
    )*};
}

float_factors!(f32 F32 F8E4M3 E4M3 F8E5M2 E5M2);
#[cfg(feature = "half")]
float_factors!(f16 F16 bf16 BF16);

impl Factor for i8 {
    type Sum = i32;
    const FORMAT: u32 = format::I8;

    fn multiply_add(a: i32, b: i32, sum: i32) -> i32 {
        a.wrapping_mul(b).wrapping_add(sum)
    }
}

pub fn bytes_of<T>() -> u32 {
    size_of::<T>() as u32
}
