//! Views of a buffer that have several axes.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};
use std::sync::Arc;

use super::axes::Axes;
use super::slice::Region;
use super::{Allocation, Slice};
use crate::backend::Address;
use crate::ordering::{Access, Claim, Part};

/// Device memory with `D` axes, from [`Slice::shaped`]. A launcher takes it where its kernel has a
/// [`Shaped`](crate::device::Shaped).
///
/// Neighbours along the last axis are neighbours in memory. The other axes have strides, so a part is cut out with no copy.
///
/// ```
/// # use cudarun::prelude::*;
/// # let gpu = Gpu::auto()?;
/// let (tokens, heads, width) = (10, 4, 64);
/// let buffer = gpu.zeros::<f32>(tokens * heads * width)?;
/// let all = buffer.shaped([tokens, heads, width]);
/// assert_eq!(all.swap_axes(0, 1).shape(), [4, 10, 64]);
/// assert_eq!(all.index_axis(1, 2).slice_axis(0, 5..).shape(), [5, 64]);
/// # cudarun::Result::<()>::Ok(())
/// ```
pub struct ShapedView<'a, T, const D: usize> {
    allocation: Option<&'a Arc<Allocation>>,
    /// That of the slice, in which all of `axes` lies.
    base: Address,
    axes: Axes<D>,
    borrow: PhantomData<&'a [T]>,
}

/// A [`ShapedView`] for writing, from [`Slice::shaped_mut`]. A launcher takes it where its kernel has a
/// [`ShapedMut`](crate::device::ShapedMut).
///
/// No two of its indices lead to the same element. A launch or a cut consumes it, so [`reborrow`](Self::reborrow) it
/// to use it again.
pub struct ShapedViewMut<'a, T, const D: usize> {
    pub(crate) view: ShapedView<'a, T, D>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Slice<T> {
    /// The elements as an array with these sizes, in which the last index varies fastest.
    ///
    /// # Panics
    ///
    /// Unless the product of the sizes is the length.
    #[inline]
    #[track_caller]
    pub fn shaped<const D: usize>(&self, shape: [usize; D]) -> ShapedView<'_, T, D> {
        self.with_axes(Axes::packed(shape, self.len()))
    }

    /// Like [`Slice::shaped`], for writing.
    #[inline]
    #[track_caller]
    pub fn shaped_mut<const D: usize>(&mut self, shape: [usize; D]) -> ShapedViewMut<'_, T, D> {
        ShapedViewMut::new(self.shaped(shape))
    }

    /// An array in which a step along each axis moves by so many elements, as in a matrix with padded rows. A stride
    /// of 0 repeats the same elements.
    ///
    /// # Panics
    ///
    /// If the last stride is not 1, or an element would be past the end.
    #[track_caller]
    pub fn strided<const D: usize>(
        &self,
        shape: [usize; D],
        strides: [usize; D],
    ) -> ShapedView<'_, T, D> {
        self.with_axes(Axes::strided(shape, strides, self.len()))
    }

    /// Like [`Slice::strided`], for writing.
    ///
    /// # Panics
    ///
    /// Also unless each stride steps past all the elements that the smaller strides reach.
    #[track_caller]
    pub fn strided_mut<const D: usize>(
        &mut self,
        shape: [usize; D],
        strides: [usize; D],
    ) -> ShapedViewMut<'_, T, D> {
        let view = self.strided(shape, strides);
        view.axes.check_disjoint();
        ShapedViewMut::new(view)
    }

    #[inline]
    fn with_axes<const D: usize>(&self, axes: Axes<D>) -> ShapedView<'_, T, D> {
        let allocation = self.region().allocation.as_ref();
        ShapedView { allocation, base: self.address(), axes, borrow: PhantomData }
    }
}

impl<'a, T, const D: usize> ShapedView<'a, T, D> {
    #[inline]
    fn axes(&self) -> &Axes<D> {
        &self.axes
    }

    fn with_axes<const E: usize>(&self, axes: Axes<E>) -> ShapedView<'a, T, E> {
        ShapedView { allocation: self.allocation, base: self.base, axes, borrow: PhantomData }
    }

    /// The same view, which borrows another handle of its allocation.
    #[inline]
    pub(super) fn held_by(self, allocation: Option<&Arc<Allocation>>) -> ShapedView<'_, T, D> {
        ShapedView { allocation, base: self.base, axes: self.axes, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn address(&self) -> Address {
        self.base + (self.axes.offset * size_of::<T>()) as u64
    }

    pub(crate) fn allocation(&self) -> Option<&Arc<Allocation>> {
        self.allocation
    }

    /// The bytes of its elements, counting one each time that an index leads to it.
    pub(crate) fn size(&self) -> usize {
        self.len().saturating_mul(size_of::<T>())
    }

    /// For a view that can be written: whether it has all of its allocation.
    pub(crate) fn is_whole(&self) -> bool {
        self.allocation.is_some_and(|memory| memory.bytes == self.size())
    }

    /// The elements as a slice, if they are side by side and in order, or have no bytes.
    pub(super) fn as_run(&self) -> Option<Region> {
        (size_of::<T>() == 0 || self.axes.run().is_some()).then(|| Region {
            allocation: self.allocation.cloned(),
            address: self.address(),
            len: self.len(),
            whole: self.allocation.map_or(0, |memory| memory.bytes),
        })
    }

    /// Work is ordered by whole buffers, whatever part of one it has.
    #[inline]
    pub(crate) fn claim(&self, name: &'static str, access: Access) -> Claim<'_> {
        let bytes = self.axes.shape[D - 1] * size_of::<T>();
        let part = Part { address: self.address(), bytes, axes: Some(&self.axes) };
        Claim::new(name, self.allocation, access).within(part)
    }
}

impl<'a, T, const D: usize> ShapedViewMut<'a, T, D> {
    #[inline]
    fn new(view: ShapedView<'a, T, D>) -> Self {
        Self { view, borrow: PhantomData }
    }

    #[inline]
    fn axes(&self) -> &Axes<D> {
        &self.view.axes
    }

    fn with_axes<const E: usize>(&self, axes: Axes<E>) -> ShapedViewMut<'a, T, E> {
        ShapedViewMut::new(self.view.with_axes(axes))
    }

    pub(super) fn held_by(self, allocation: Option<&Arc<Allocation>>) -> ShapedViewMut<'_, T, D> {
        ShapedViewMut::new(self.view.held_by(allocation))
    }

    /// Lends it for reading.
    #[inline]
    pub fn as_view(&self) -> ShapedView<'_, T, D> {
        self.view
    }

    /// Lends it to one launch or cut.
    #[inline]
    pub fn reborrow(&mut self) -> ShapedViewMut<'_, T, D> {
        ShapedViewMut::new(self.view)
    }
}

impl<T, const D: usize> Clone for ShapedView<'_, T, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for ShapedView<'_, T, D> {}

macro_rules! cuts {
    ($view:ident: $($rank:literal)*) => {
        impl<T, const D: usize> $view<'_, T, D> {
            /// The size of each axis, outermost first.
            #[inline]
            pub fn shape(&self) -> [usize; D] {
                self.axes().shape
            }

            /// How many elements a step along each axis moves by. The last is 1.
            #[inline]
            pub fn strides(&self) -> [usize; D] {
                self.axes().strides
            }

            /// The number of elements.
            #[inline]
            pub fn len(&self) -> usize {
                self.shape().iter().product()
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The block that has a range of each axis.
            ///
            /// # Panics
            ///
            /// If a range is reversed or out of bounds.
            #[track_caller]
            pub fn slice(self, ranges: [Range<usize>; D]) -> Self {
                let mut axes = *self.axes();
                for (axis, range) in ranges.into_iter().enumerate() {
                    axes = axes.narrowed(axis, range);
                }
                self.with_axes(axes)
            }

            /// The part that has a range of one axis, and all of the others.
            ///
            /// # Panics
            ///
            /// If there is no such axis, or the range is reversed or out of bounds.
            #[track_caller]
            pub fn slice_axis(self, axis: usize, range: impl RangeBounds<usize>) -> Self {
                self.with_axes(self.axes().narrowed(axis, range))
            }

            /// The parts `..mid` and `mid..` of one axis.
            ///
            /// # Panics
            ///
            /// If there is no such axis, or `mid` is past its end.
            #[track_caller]
            pub fn split_at(self, axis: usize, mid: usize) -> (Self, Self) {
                let (front, back) = (self.axes().narrowed(axis, ..mid), self.axes().narrowed(axis, mid..));
                (self.with_axes(front), self.with_axes(back))
            }

            /// The same elements with two axes in each other's place.
            ///
            /// # Panics
            ///
            /// If there is no such axis, or the last one would move.
            #[track_caller]
            pub fn swap_axes(self, a: usize, b: usize) -> Self {
                self.with_axes(self.axes().swapped(a, b))
            }
        }

        $(impl<'a, T> $view<'a, T, $rank> {
            /// The array at one index of an axis, which it no longer has.
            ///
            /// # Panics
            ///
            /// Unless the axis comes before the last, and the index is within it.
            #[track_caller]
            pub fn index_axis(self, axis: usize, index: usize) -> $view<'a, T, { $rank - 1 }> {
                self.with_axes(self.axes().without(axis, index))
            }
        })*
    };
}

cuts!(ShapedView: 2 3 4 5 6);
cuts!(ShapedViewMut: 2 3 4 5 6);

impl<T, const D: usize> fmt::Debug for ShapedView<'_, T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Axes { shape, strides, .. } = self.axes;
        let (element, address) = (type_name::<T>(), self.address());
        write!(f, "[{element}; {shape:?}] with strides {strides:?} at {address:#x}")
    }
}

impl<T, const D: usize> fmt::Debug for ShapedViewMut<'_, T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view.fmt(f)
    }
}
