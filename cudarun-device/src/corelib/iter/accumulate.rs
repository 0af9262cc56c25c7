//! Sums and products.

use super::Iterator;

macro_rules! accumulator {
    ($name:ident $method:ident $sign:tt, $($first:literal: $($ty:ident)*;)*) => {
        pub trait $name<A = Self>: Sized {
            fn $method<I: Iterator<Item = A>>(items: I) -> Self;
        }

        $($(
            impl $name for $ty {
                fn $method<I: Iterator<Item = Self>>(items: I) -> Self {
                    items.fold($first, |all: Self, item| all $sign item)
                }
            }

            impl<'a> $name<&'a $ty> for $ty {
                fn $method<I: Iterator<Item = &'a Self>>(items: I) -> Self {
                    items.fold($first, |all: Self, item| all $sign *item)
                }
            }
        )*)*
    };
}

// A sum of floats starts from -0.0, which adding changes nothing by.
accumulator!(Sum sum +, -0.0: f32 f64; 0: i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize;);
accumulator!(Product product *, 1.0: f32 f64; 1: i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize;);
