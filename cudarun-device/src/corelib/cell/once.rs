//! `OnceCell` and `LazyCell`. Through a shared reference each is written only while it is empty, and so unborrowed.

#![allow(unsafe_code)]

use core::cell::{Cell, UnsafeCell};

use crate::corelib::ops::Deref;
use crate::intrinsics;

pub struct OnceCell<T> {
    value: UnsafeCell<Option<T>>,
}

impl<T> OnceCell<T> {
    pub fn new() -> Self {
        Self { value: UnsafeCell::new(None) }
    }

    pub fn into_inner(self) -> Option<T> {
        self.value.into_inner()
    }

    pub fn get(&self) -> Option<&T> {
        // SAFETY: as the module says.
        unsafe { intrinsics::reference(self.value.get()) }.as_ref()
    }

    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.value.get_mut().as_mut()
    }

    pub fn take(&mut self) -> Option<T> {
        self.value.get_mut().take()
    }

    pub fn set(&self, value: T) -> Result<(), T> {
        if self.get().is_some() {
            return Err(value);
        }
        // SAFETY: as the module says.
        unsafe { intrinsics::write(self.value.get(), Some(value)) };
        Ok(())
    }

    pub fn get_or_init<F: FnOnce() -> T>(&self, f: F) -> &T {
        if self.get().is_none() {
            assert!(self.set(f()).is_ok(), "reentrant init");
        }
        self.get().unwrap()
    }
}

impl<T> Default for OnceCell<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> From<T> for OnceCell<T> {
    fn from(value: T) -> Self {
        Self { value: UnsafeCell::new(Some(value)) }
    }
}

impl<T: Clone> Clone for OnceCell<T> {
    fn clone(&self) -> Self {
        Self { value: UnsafeCell::new(self.get().cloned()) }
    }
}

impl<T: PartialEq> PartialEq for OnceCell<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Eq> Eq for OnceCell<T> {}

pub struct LazyCell<T, F = fn() -> T> {
    value: OnceCell<T>,
    make: Cell<Option<F>>,
}

impl<T, F: FnOnce() -> T> LazyCell<T, F> {
    pub fn new(make: F) -> Self {
        Self { value: OnceCell::new(), make: Cell::new(Some(make)) }
    }

    pub fn force(cell: &Self) -> &T {
        cell.value.get_or_init(|| match cell.make.take() {
            Some(make) => make(),
            None => panic!("LazyCell instance has previously been poisoned"),
        })
    }
}

impl<T, F: FnOnce() -> T> Deref for LazyCell<T, F> {
    type Target = T;

    fn deref(&self) -> &T {
        Self::force(self)
    }
}
