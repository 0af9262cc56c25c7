#[cfg(not(kernel))]
pub use core::mem::ManuallyDrop;

use crate::corelib::Methods;
use crate::corelib::ops::{Deref, DerefMut};
use crate::intrinsics;

#[cfg(kernel)]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ManuallyDrop<T: ?Sized> {
    value: T,
}

impl<T> Deref for ManuallyDrop<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: it is transparent.
        unsafe { intrinsics::reference(intrinsics::cast(core::ptr::from_ref(self).cast_mut())) }
    }
}

impl<T> DerefMut for ManuallyDrop<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: it is transparent.
        unsafe { intrinsics::reference_mut(intrinsics::cast(core::ptr::from_mut(self))) }
    }
}

// None of these is a method, so that those of a `T` stay in reach.
impl<T> Methods<ManuallyDrop<T>> {
    pub fn new(value: T) -> ManuallyDrop<T> {
        // SAFETY: it is transparent.
        unsafe { intrinsics::rewrap(value) }
    }

    pub fn into_inner(slot: ManuallyDrop<T>) -> T {
        // SAFETY: it is transparent.
        unsafe { intrinsics::rewrap(slot) }
    }

    pub unsafe fn drop(slot: &mut ManuallyDrop<T>) {
        // SAFETY: the caller promises not to use it again.
        unsafe { intrinsics::drop_in_place(DerefMut::deref_mut(slot)) }
    }

    pub unsafe fn take(slot: &mut ManuallyDrop<T>) -> T {
        // SAFETY: the caller promises not to use the original again.
        Self::into_inner(unsafe { intrinsics::read(slot) })
    }
}
