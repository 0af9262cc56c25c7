#![allow(unsafe_code)]

mod bytes;
#[cfg(kernel)]
mod discriminant;
mod manually_drop;
mod maybe_uninit;

pub use bytes::{align_of_val, size_of_val, transmute, transmute_copy, zeroed};
#[cfg(kernel)]
pub use discriminant::{Discriminant, discriminant};
pub use manually_drop::ManuallyDrop;
pub use maybe_uninit::MaybeUninit;

use crate::intrinsics;

pub fn min_align_of<T>() -> usize {
    align_of::<T>()
}

pub fn min_align_of_val<T: ?Sized>(value: &T) -> usize {
    align_of_val(value)
}

pub fn size_of<T>() -> usize {
    intrinsics::size_of::<T>()
}

pub fn align_of<T>() -> usize {
    intrinsics::align_of::<T>()
}

pub fn drop<T>(_value: T) {}

pub fn forget<T>(value: T) {
    intrinsics::forget(value);
}

pub fn needs_drop<T: ?Sized>() -> bool {
    intrinsics::needs_drop::<T>()
}

pub fn replace<T>(place: &mut T, value: T) -> T {
    // SAFETY: the original is overwritten, and not dropped.
    unsafe {
        let old = intrinsics::read(place);
        intrinsics::write(place, value);
        old
    }
}

pub fn swap<T>(a: &mut T, b: &mut T) {
    // SAFETY: the original is overwritten, and not dropped.
    unsafe {
        let old = replace(a, intrinsics::read(b));
        intrinsics::write(b, old);
    }
}

pub fn take<T: Default>(place: &mut T) -> T {
    replace(place, T::default())
}
