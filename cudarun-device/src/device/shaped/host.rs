//! The traits of a slice that only the host has a use for.

use std::fmt::{Debug, Formatter, Result};

use super::{Shaped, ShapedMut};

// SAFETY: it is a `&[T]` with gaps.
unsafe impl<T: Sync, const D: usize> Send for Shaped<'_, T, D> {}
// SAFETY: the same.
unsafe impl<T: Sync, const D: usize> Sync for Shaped<'_, T, D> {}
// SAFETY: it is a `&mut [T]` with gaps.
unsafe impl<T: Send, const D: usize> Send for ShapedMut<'_, T, D> {}
// SAFETY: the same.
unsafe impl<T: Sync, const D: usize> Sync for ShapedMut<'_, T, D> {}

impl<T, const D: usize> Debug for Shaped<'_, T, D> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "[{}; {:?}]", std::any::type_name::<T>(), self.shape)
    }
}

impl<T, const D: usize> Debug for ShapedMut<'_, T, D> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.as_shaped().fmt(f)
    }
}
