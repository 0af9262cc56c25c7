//! The kernel compiler keeps whatever holds an `UnsafeCell` in memory that it can write.

#[cfg(not(kernel))]
pub use core::cell::UnsafeCell;

use crate::corelib::Methods;
use crate::corelib::convert::From;
use crate::corelib::default::Default;
use crate::intrinsics;

#[cfg(kernel)]
#[repr(transparent)]
pub struct UnsafeCell<T: ?Sized> {
    value: T,
}

#[allow(unsafe_code)]
impl<T> Methods<UnsafeCell<T>> {
    pub fn new(value: T) -> UnsafeCell<T> {
        // SAFETY: it is transparent.
        unsafe { intrinsics::rewrap(value) }
    }

    pub fn into_inner(this: UnsafeCell<T>) -> T {
        // SAFETY: it is transparent.
        unsafe { intrinsics::rewrap(this) }
    }

    pub fn get(this: &UnsafeCell<T>) -> *mut T {
        Self::raw_get(this)
    }

    pub fn get_mut(this: &mut UnsafeCell<T>) -> &mut T {
        // SAFETY: nothing else borrows it.
        unsafe { &mut *Self::get(this) }
    }

    pub fn from_mut(value: &mut T) -> &mut UnsafeCell<T> {
        // SAFETY: it is transparent.
        unsafe { intrinsics::reference_mut(intrinsics::cast(core::ptr::from_mut(value))) }
    }

    pub fn raw_get(cell: *const UnsafeCell<T>) -> *mut T {
        intrinsics::cast(cell.cast_mut())
    }
}

impl<T: Default> Default for UnsafeCell<T> {
    fn default() -> Self {
        Self::new(<T as Default>::default())
    }
}

impl<T> From<T> for UnsafeCell<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}
