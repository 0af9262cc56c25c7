//! Values as their bytes.

use crate::intrinsics;

pub fn size_of_val<T: ?Sized>(value: &T) -> usize {
    intrinsics::size_of_val(value)
}

pub fn align_of_val<T: ?Sized>(value: &T) -> usize {
    intrinsics::align_of_val(value)
}

pub unsafe fn transmute<Src, Dst>(value: Src) -> Dst {
    // SAFETY: the caller's promise.
    unsafe { intrinsics::transmute(value) }
}

pub unsafe fn transmute_copy<Src, Dst>(value: &Src) -> Dst {
    assert!(
        intrinsics::stride::<Src>() >= intrinsics::stride::<Dst>(),
        "cannot transmute_copy if Dst is larger than Src"
    );
    // SAFETY: the caller's promise. Only a copy of the value is aligned for both types.
    unsafe { intrinsics::transmute(intrinsics::read(value)) }
}

pub unsafe fn zeroed<T>() -> T {
    // SAFETY: the caller's promise.
    unsafe { intrinsics::zeros() }
}
