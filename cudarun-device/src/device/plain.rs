//! Any `bytemuck::Pod` type, as an element.

#![allow(unsafe_code)]

use core::ops::{Deref, DerefMut};

/// Makes a `bytemuck::Pod` type `DeviceCopy`, even one from another crate.
///
/// It is `Pod` itself, so `bytemuck::cast_slice` wraps and unwraps whole slices with no copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Plain<T>(pub T);

impl<T> Deref for Plain<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Plain<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

#[cfg(not(kernel))]
mod promises {
    use bytemuck::{Pod, TransparentWrapper, Zeroable};

    use super::Plain;
    use crate::DeviceCopy;

    // SAFETY: any bits are a `Pod` type's value, and it has no padding.
    unsafe impl<T: Pod + Send + Sync> DeviceCopy for Plain<T> {}

    // SAFETY: it is a `T` and nothing more.
    unsafe impl<T: Zeroable> Zeroable for Plain<T> {}

    // SAFETY: as above.
    unsafe impl<T: Pod> Pod for Plain<T> {}

    // SAFETY: as above.
    unsafe impl<T> TransparentWrapper<T> for Plain<T> {}
}
