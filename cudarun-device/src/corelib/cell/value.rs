//! `Cell`. No reference to its value outlives a method, and it is not `Sync`, so each access here is the only one.

#![allow(unsafe_code)]

use core::cell::UnsafeCell;
use core::cmp::Ordering;

use crate::intrinsics;

#[derive(Default)]
#[repr(transparent)]
pub struct Cell<T: ?Sized> {
    value: UnsafeCell<T>,
}

impl<T> Cell<T> {
    pub fn new(value: T) -> Self {
        Self { value: UnsafeCell::new(value) }
    }

    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }

    pub fn as_ptr(&self) -> *mut T {
        self.value.get()
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }

    pub fn get(&self) -> T
    where
        T: Copy,
    {
        // SAFETY: as the module says.
        unsafe { *self.as_ptr() }
    }

    pub fn replace(&self, value: T) -> T {
        // SAFETY: as the module says.
        core::mem::replace(unsafe { intrinsics::reference_mut(self.as_ptr()) }, value)
    }

    pub fn set(&self, value: T) {
        self.replace(value);
    }

    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.replace(T::default())
    }

    pub fn update(&self, f: impl FnOnce(T) -> T)
    where
        T: Copy,
    {
        self.set(f(self.get()));
    }

    pub fn swap(&self, other: &Self) {
        // SAFETY: as the module says. The two may be one.
        unsafe { core::ptr::swap(self.as_ptr(), other.as_ptr()) }
    }
}

impl<T: ?Sized> Cell<T> {
    pub fn from_mut(value: &mut T) -> &Self {
        // SAFETY: it is transparent, and nothing else borrows the value.
        unsafe { intrinsics::rewrap(value) }
    }
}

impl<T> Cell<[T]> {
    pub fn as_slice_of_cells(&self) -> &[Cell<T>] {
        // SAFETY: it is transparent.
        unsafe { intrinsics::rewrap(self) }
    }
}

#[cfg(not(before = "1.91"))]
impl<T, const N: usize> Cell<[T; N]> {
    pub fn as_array_of_cells(&self) -> &[Cell<T>; N] {
        // SAFETY: it is transparent.
        unsafe { intrinsics::rewrap(self) }
    }
}

impl<T> From<T> for Cell<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: Copy> Clone for Cell<T> {
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
}

impl<T: Copy + PartialEq> PartialEq for Cell<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Copy + Eq> Eq for Cell<T> {}

impl<T: Copy + PartialOrd> PartialOrd for Cell<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.get().partial_cmp(&other.get())
    }
}

impl<T: Copy + Ord> Ord for Cell<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.get().cmp(&other.get())
    }
}
