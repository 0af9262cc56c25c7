//! What a launcher takes where its kernel has a `&T`.

use std::ops::Deref;

use super::temporary;
use crate::data::DeviceCopy;
use crate::error::Result;
use crate::launch::Launch;
use crate::memory::{Buffer, HostBuffer, OwnedView, Slice, View, ViewMut};

/// What a launcher takes where its kernel has a `&T`: a buffer that holds one `T`, or a `T` on the host.
///
/// For an array, the buffer has that many of its `Element`s. A value on the host is first copied to the device, so
/// a kernel that only ever gets one should take it by value.
#[diagnostic::on_unimplemented(
    message = "a kernel that takes a `&{T}` cannot be given a `&{Self}`",
    label = "pass a reference to a `{T}`, or to a buffer of `{Element}`"
)]
pub trait Input<T, Element = T> {
    #[doc(hidden)]
    fn stage(&self, launch: &Launch<'_>) -> Result<Staged<'_, Element>>;
}

/// An [`Input`] in device memory.
pub enum Staged<'a, T> {
    Given(&'a Slice<T>),
    Copied(Buffer<T>),
}

impl<T> Deref for Staged<'_, T> {
    type Target = Slice<T>;

    #[inline]
    fn deref(&self) -> &Slice<T> {
        match self {
            Self::Given(slice) => slice,
            Self::Copied(buffer) => buffer,
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: DeviceCopy> Input<T> for T {
    fn stage(&self, launch: &Launch<'_>) -> Result<Staged<'_, T>> {
        temporary(launch.stream(), std::slice::from_ref(self)).map(Staged::Copied)
    }
}

#[diagnostic::do_not_recommend]
impl<T: DeviceCopy, const N: usize> Input<[T; N], T> for [T; N] {
    fn stage(&self, launch: &Launch<'_>) -> Result<Staged<'_, T>> {
        temporary(launch.stream(), self).map(Staged::Copied)
    }
}

macro_rules! buffers {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, Element> Input<T, Element> for $ty {
            #[inline]
            fn stage(&self, _: &Launch<'_>) -> Result<Staged<'_, Element>> {
                Ok(Staged::Given(self))
            }
        }
    )*};
}

buffers!(
    Slice<Element>,
    Buffer<Element>,
    HostBuffer<Element>,
    OwnedView<Element>,
    View<'_, Element>,
    ViewMut<'_, Element>
);
