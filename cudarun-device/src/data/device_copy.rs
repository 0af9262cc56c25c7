#![allow(unsafe_code)]

use super::{Form, Layout};

/// A type that can live in device memory.
///
/// The integers, the floats, `DevicePtr`, and arrays, `Wrapping`s and `Saturating`s of them have it, and so do
/// `half::f16` and `half::bf16` with the `half` feature. Derive it for a `#[repr(C)]` struct.
///
/// A kernel may write any bits into a buffer, so `bool`, `char` and enums cannot be in one. A `bool`
/// or a fieldless enum can still be passed to a kernel by value.
///
/// # Safety
///
/// To implement it by hand, as for a union, every bit pattern must be a valid value, and every byte
/// of every value must be initialised. The derive checks the first, and allows padding.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied to a GPU",
    label = "this type is not `DeviceCopy`",
    note = "for a struct, add `#[derive(Clone, Copy, DeviceCopy)]` and `#[repr(C)]`",
    note = "a kernel may write any bits, so store an integer in place of a `bool`, a \
            `char` or an enum",
    note = "a kernel cannot reach host memory, so store a `DevicePtr` in place of a \
            reference or a `Vec`"
)]
pub unsafe trait DeviceCopy: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    const LAYOUT: &'static Layout = &Layout::of::<Self>("an opaque type", Form::Opaque);

    /// The layout that pointers show. A struct's leaves its fields out, as it may point at itself.
    #[doc(hidden)]
    const OUTLINE: &'static Layout = Self::LAYOUT;

    /// The layout as a kernel's argument, where a pointer can show all of what it points at.
    #[doc(hidden)]
    const AS_ARGUMENT: &'static Layout = Self::LAYOUT;
}

macro_rules! scalars {
    ($form:ident: $($ty:ty),*) => {$(
        // SAFETY: a number has no padding and no invalid value.
        #[diagnostic::do_not_recommend]
        unsafe impl DeviceCopy for $ty {
            const LAYOUT: &'static Layout = &Layout::of::<Self>(stringify!($ty), Form::$form);
        }
    )*};
}

scalars!(Signed: i8, i16, i32, i64, i128, isize);
scalars!(Unsigned: u8, u16, u32, u64, u128, usize);
scalars!(Float: f32, f64);
#[cfg(feature = "half")]
scalars!(Float: half::f16);
#[cfg(feature = "half")]
scalars!(BrainFloat: half::bf16);

// SAFETY: an array is its elements and nothing more, and the layout keeps their padding.
unsafe impl<T: DeviceCopy, const N: usize> DeviceCopy for [T; N] {
    const LAYOUT: &'static Layout = &Layout::of::<Self>("an array", Form::Array(T::LAYOUT, N));
    const OUTLINE: &'static Layout = &Layout::of::<Self>("an array", Form::Array(T::OUTLINE, N));
}

macro_rules! wrappers {
    ($($name:ident),*) => {$(
        // SAFETY: it is transparent, and its field is public.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: DeviceCopy> DeviceCopy for std::num::$name<T> {
            const LAYOUT: &'static Layout = T::LAYOUT;
            const OUTLINE: &'static Layout = T::OUTLINE;
            const AS_ARGUMENT: &'static Layout = T::AS_ARGUMENT;
        }
    )*};
}

wrappers!(Wrapping, Saturating);

// SAFETY: it has no bytes.
#[diagnostic::do_not_recommend]
unsafe impl<T: Send + Sync + 'static> DeviceCopy for std::marker::PhantomData<T> {
    const LAYOUT: &'static Layout = &Layout::of::<Self>("PhantomData", Form::Struct(&[]));
}

// SAFETY: it is a `repr(C)` pair of `T`s, and the layout keeps their padding.
#[cfg(feature = "num-complex")]
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceCopy> DeviceCopy for num_complex::Complex<T> {
    const LAYOUT: &'static Layout = &Layout::of::<Self>(
        "Complex",
        Form::Struct(&[
            super::Field { name: "re", offset: 0, layout: T::LAYOUT },
            super::Field { name: "im", offset: size_of::<T>(), layout: T::LAYOUT },
        ]),
    );
}
