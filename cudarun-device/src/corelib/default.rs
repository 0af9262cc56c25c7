use core::marker::PhantomData;

pub trait Default: Sized {
    fn default() -> Self;
}

macro_rules! zero {
    ($zero:literal: $($ty:ident)*) => {$(
        impl Default for $ty {
            fn default() -> Self {
                $zero
            }
        }
    )*};
}

zero!(false: bool);
zero!(0.0: f32 f64);
zero!(0: i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl<T: ?Sized> Default for PhantomData<T> {
    fn default() -> Self {
        PhantomData
    }
}
