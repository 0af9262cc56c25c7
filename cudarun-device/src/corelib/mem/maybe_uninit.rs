#[cfg(not(kernel))]
pub use core::mem::MaybeUninit;

use crate::corelib::Methods;
use crate::intrinsics;

/// In a kernel any bits may stand in a value's scalars until it is used, so this needs no union.
#[cfg(kernel)]
#[repr(transparent)]
pub struct MaybeUninit<T> {
    value: T,
}

#[cfg(kernel)]
impl<T: Copy> Copy for MaybeUninit<T> {}

impl<T: Copy> crate::corelib::clone::Clone for MaybeUninit<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Methods<MaybeUninit<T>> {
    pub fn new(value: T) -> MaybeUninit<T> {
        // SAFETY: it is transparent.
        unsafe { intrinsics::rewrap(value) }
    }

    pub fn uninit() -> MaybeUninit<T> {
        // SAFETY: it needs none of its bytes.
        unsafe { intrinsics::undefined() }
    }

    pub fn zeroed() -> MaybeUninit<T> {
        // SAFETY: it may have any bytes.
        unsafe { intrinsics::zeros() }
    }

    pub fn as_ptr(this: &MaybeUninit<T>) -> *const T {
        intrinsics::cast(core::ptr::from_ref(this).cast_mut())
    }

    pub fn as_mut_ptr(this: &mut MaybeUninit<T>) -> *mut T {
        intrinsics::cast(core::ptr::from_mut(this))
    }

    pub fn write(this: &mut MaybeUninit<T>, value: T) -> &mut T {
        // SAFETY: it has room for a `T`, and then holds one.
        unsafe {
            intrinsics::write(Self::as_mut_ptr(this), value);
            Self::assume_init_mut(this)
        }
    }

    pub unsafe fn assume_init(this: MaybeUninit<T>) -> T {
        // SAFETY: the caller's promise.
        unsafe { intrinsics::rewrap(this) }
    }

    pub unsafe fn assume_init_read(this: &MaybeUninit<T>) -> T {
        // SAFETY: the caller's promise.
        unsafe { intrinsics::read(Self::assume_init_ref(this)) }
    }

    pub unsafe fn assume_init_drop(this: &mut MaybeUninit<T>) {
        // SAFETY: the caller's promise.
        unsafe { intrinsics::drop_in_place(Self::as_mut_ptr(this)) }
    }

    pub unsafe fn assume_init_ref(this: &MaybeUninit<T>) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &*Self::as_ptr(this) }
    }

    pub unsafe fn assume_init_mut(this: &mut MaybeUninit<T>) -> &mut T {
        // SAFETY: the caller's promise.
        unsafe { &mut *Self::as_mut_ptr(this) }
    }
}

#[cfg(not(before = "1.93"))]
impl<T> Methods<[MaybeUninit<T>]> {
    pub unsafe fn assume_init_ref(this: &[MaybeUninit<T>]) -> &[T] {
        // SAFETY: it is transparent, and the caller has written each element.
        unsafe { intrinsics::rewrap(this) }
    }

    pub unsafe fn assume_init_mut(this: &mut [MaybeUninit<T>]) -> &mut [T] {
        // SAFETY: as above.
        unsafe { intrinsics::rewrap(this) }
    }

    pub unsafe fn assume_init_drop(this: &mut [MaybeUninit<T>]) {
        // SAFETY: the caller's promise.
        unsafe { intrinsics::drop_in_place(Self::assume_init_mut(this)) }
    }

    pub fn write_copy_of_slice<'a>(this: &'a mut [MaybeUninit<T>], from: &[T]) -> &'a mut [T]
    where
        T: Copy,
    {
        // SAFETY: it is transparent, and the copy writes each element.
        unsafe {
            this.copy_from_slice(intrinsics::rewrap::<&[T], &[MaybeUninit<T>]>(from));
            Self::assume_init_mut(this)
        }
    }

    pub fn write_clone_of_slice<'a>(this: &'a mut [MaybeUninit<T>], from: &[T]) -> &'a mut [T]
    where
        T: Clone,
    {
        assert_eq!(this.len(), from.len(), "destination and source slices have different lengths");
        for (room, value) in this.iter_mut().zip(from) {
            room.write(value.clone());
        }
        // SAFETY: each element is written.
        unsafe { Self::assume_init_mut(this) }
    }
}
