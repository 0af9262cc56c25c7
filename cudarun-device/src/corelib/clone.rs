//! The compiler knows which closures and functions have `Clone`.

use core::marker::PhantomData;

pub trait Clone: Sized {
    fn clone(&self) -> Self;

    fn clone_from(&mut self, source: &Self) {
        *self = Clone::clone(source);
    }
}

macro_rules! by_copying {
    ($($(<$param:ident>)? for $ty:ty;)*) => {$(
        impl $(<$param: ?Sized>)? Clone for $ty {
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}

by_copying! {
    for bool; for f32; for f64;
    for i8; for i16; for i32; for i64; for i128; for isize;
    for u8; for u16; for u32; for u64; for u128; for usize;
    <T> for &T; <T> for *const T; <T> for *mut T; <T> for PhantomData<T>;
}
