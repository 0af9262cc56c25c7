//! Views that own their buffer, and so can be kept in a struct beside nothing else.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, RangeBounds};

use super::slice::{Region, slice_like};
use super::{Buffer, ShapedView, ShapedViewMut, Slice};
use crate::data::DeviceCopy;
use crate::error::Result;

/// A read-only part of a buffer that keeps the buffer alive, from [`Buffer::into_view`]. It has the methods of [`Slice`].
///
/// A clone or a cut copies no elements, and may overlap others. The memory is freed with the last of them.
///
/// ```
/// # let gpu = cudarun::Gpu::auto()?;
/// let all = gpu.upload(&[1, 2, 3, 4])?.into_view();
/// let (weights, bias) = all.split_at(3);
/// drop(all);
/// assert_eq!((weights.to_vec()?, bias.to_vec()?), (vec![1, 2, 3], vec![4]));
/// # cudarun::Result::<()>::Ok(())
/// ```
pub struct OwnedView<T> {
    region: Region,
    element: PhantomData<T>,
}

slice_like!(OwnedView<T>);

impl<T> Clone for OwnedView<T> {
    fn clone(&self) -> Self {
        Self::new(self.region.clone())
    }
}

impl<T> OwnedView<T> {
    fn new(region: Region) -> Self {
        Self { region, element: PhantomData }
    }

    /// Like [`Slice::slice`].
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        Self::new(self.part(range))
    }

    /// Like [`Slice::split_at`].
    #[track_caller]
    pub fn split_at(&self, mid: usize) -> (Self, Self) {
        (self.slice(..mid), self.slice(mid..))
    }
}

impl<T: DeviceCopy> OwnedView<T> {
    /// Like [`Slice::cast`].
    pub fn cast<U: DeviceCopy>(&self) -> Result<OwnedView<U>> {
        self.recast::<U>().map(OwnedView::new)
    }
}

impl<T> Buffer<T> {
    /// Makes it read-only, so that parts of it can have several owners.
    pub fn into_view(self) -> OwnedView<T> {
        OwnedView::new(self.region().clone())
    }

    /// The elements in `range`, as a buffer. It copies nothing, and holds all the memory until it is dropped.
    ///
    /// # Panics
    ///
    /// If the range is reversed or out of bounds.
    #[track_caller]
    pub fn into_slice(self, range: impl RangeBounds<usize>) -> Self {
        Self::new(self.part(range))
    }

    /// The elements `..mid` and `mid..`, as two buffers. The memory is freed when both are dropped.
    ///
    /// Work on either is ordered as work on the whole, and a panic that reaches one reaches both.
    ///
    /// # Panics
    ///
    /// If `mid` is past the end.
    #[track_caller]
    pub fn into_split_at(self, mid: usize) -> (Self, Self) {
        (Self::new(self.part(..mid)), Self::new(self.part(mid..)))
    }

    /// Keeps a shape with the buffer, as [`Slice::shaped`] gives one to a borrow.
    ///
    /// # Panics
    ///
    /// Unless the product of the sizes is the length.
    #[track_caller]
    pub fn into_shaped<const D: usize>(self, shape: [usize; D]) -> ShapedBuffer<T, D> {
        ShapedBuffer { shape: self.shaped(shape).shape(), buffer: self }
    }
}

impl<T: DeviceCopy> Buffer<T> {
    /// The same bytes as a buffer of another type.
    ///
    /// # Errors
    ///
    /// Those of [`Slice::cast`]. The buffer is then dropped.
    pub fn into_cast<U: DeviceCopy>(self) -> Result<Buffer<U>> {
        self.recast::<U>().map(Buffer::new)
    }
}

/// A buffer and its shape, from [`Buffer::into_shaped`]. It has the methods of [`Slice`], for its elements row by row.
pub struct ShapedBuffer<T, const D: usize> {
    buffer: Buffer<T>,
    shape: [usize; D],
}

impl<T, const D: usize> ShapedBuffer<T, D> {
    /// The size of each axis, outermost first.
    pub fn shape(&self) -> [usize; D] {
        self.shape
    }

    /// What a launcher takes for a [`Shaped`](crate::device::Shaped).
    #[inline]
    pub fn view(&self) -> ShapedView<'_, T, D> {
        self.buffer.shaped(self.shape)
    }

    /// What a launcher takes for a [`ShapedMut`](crate::device::ShapedMut).
    #[inline]
    pub fn view_mut(&mut self) -> ShapedViewMut<'_, T, D> {
        self.buffer.shaped_mut(self.shape)
    }

    /// Forgets the shape.
    pub fn into_buffer(self) -> Buffer<T> {
        self.buffer
    }
}

impl<T, const D: usize> Deref for ShapedBuffer<T, D> {
    type Target = Slice<T>;

    #[inline]
    fn deref(&self) -> &Slice<T> {
        &self.buffer
    }
}

impl<T, const D: usize> DerefMut for ShapedBuffer<T, D> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Slice<T> {
        &mut self.buffer
    }
}

impl<T, const D: usize> AsRef<Slice<T>> for ShapedBuffer<T, D> {
    fn as_ref(&self) -> &Slice<T> {
        self
    }
}

impl<T, const D: usize> AsMut<Slice<T>> for ShapedBuffer<T, D> {
    fn as_mut(&mut self) -> &mut Slice<T> {
        self
    }
}

impl<T, const D: usize> fmt::Debug for ShapedBuffer<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
