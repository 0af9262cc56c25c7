//! Sums and products.

use super::Iterator;
use super::collect::until_error;

macro_rules! accumulator {
    ($name:ident $method:ident $sign:tt, $($first:literal: $($ty:ident)*;)*) => {
        pub trait $name<A = Self>: Sized {
            fn $method<I: Iterator<Item = A>>(items: I) -> Self;
        }

        impl<T: $name<U>, U, E> $name<Result<U, E>> for Result<T, E> {
            fn $method<I: Iterator<Item = Result<U, E>>>(items: I) -> Self {
                until_error(items, |values| <T as $name<U>>::$method(values))
            }
        }

        impl<T: $name<U>, U> $name<Option<U>> for Option<T> {
            fn $method<I: Iterator<Item = Option<U>>>(items: I) -> Self {
                items.map(|item| item.ok_or(())).$method::<Result<T, ()>>().ok()
            }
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
