//! Borrowed parts of a buffer.

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use super::slice::{Region, slice_like};
use super::{Allocation, ShapedView, ShapedViewMut, Slice};
use crate::data::DeviceCopy;
use crate::error::{Error, Result};

/// A shared borrow of part of a buffer, from [`Slice::slice`]. It has the methods of [`Slice`].
///
/// What is cut from it borrows the buffer, and may outlive the view.
#[derive(Clone)]
pub struct View<'a, T> {
    region: Region,
    /// The region's, as the buffer holds it.
    allocation: Option<&'a Arc<Allocation>>,
    borrow: PhantomData<&'a [T]>,
}

/// An exclusive borrow of part of a buffer, from [`Slice::slice_mut`]. It has the methods of [`Slice`].
///
/// Those borrow the view. The methods whose names start with `into_` consume it, and borrow the buffer.
pub struct ViewMut<'a, T> {
    region: Region,
    allocation: Option<&'a Arc<Allocation>>,
    borrow: PhantomData<&'a mut [T]>,
}

slice_like!(View<'_, T>);
slice_like!(mut ViewMut<'_, T>);

impl<'a, T> View<'a, T> {
    /// `region` lies in `whole`.
    fn new<U>(whole: &'a Slice<U>, region: Region) -> Self {
        Self { region, allocation: whole.region().allocation.as_ref(), borrow: PhantomData }
    }

    fn with<U>(&self, region: Region) -> View<'a, U> {
        View { region, allocation: self.allocation, borrow: PhantomData }
    }

    /// Like [`Slice::slice`].
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        self.with(self.part(range))
    }

    /// Like [`Slice::split_at`].
    #[track_caller]
    pub fn split_at(&self, mid: usize) -> (Self, Self) {
        (self.slice(..mid), self.slice(mid..))
    }

    /// Like [`Slice::shaped`].
    #[inline]
    #[track_caller]
    pub fn shaped<const D: usize>(&self, shape: [usize; D]) -> ShapedView<'a, T, D> {
        Slice::shaped(self, shape).held_by(self.allocation)
    }

    /// Like [`Slice::strided`].
    #[track_caller]
    pub fn strided<const D: usize>(
        &self,
        shape: [usize; D],
        strides: [usize; D],
    ) -> ShapedView<'a, T, D> {
        Slice::strided(self, shape, strides).held_by(self.allocation)
    }
}

impl<'a, T: DeviceCopy> View<'a, T> {
    /// Like [`Slice::cast`].
    pub fn cast<U: DeviceCopy>(&self) -> Result<View<'a, U>> {
        Ok(self.with(self.recast::<U>()?))
    }
}

impl<'a, T> ViewMut<'a, T> {
    /// `region` lies in `whole`, which is borrowed exclusively.
    fn new<U>(whole: &'a Slice<U>, region: Region) -> Self {
        Self { region, allocation: whole.region().allocation.as_ref(), borrow: PhantomData }
    }

    fn with<U>(&self, region: Region) -> ViewMut<'a, U> {
        ViewMut { region, allocation: self.allocation, borrow: PhantomData }
    }

    /// Like [`Slice::slice_mut`].
    #[track_caller]
    pub fn into_slice(self, range: impl RangeBounds<usize>) -> Self {
        self.with(self.part(range))
    }

    /// Like [`Slice::split_at_mut`].
    #[track_caller]
    pub fn into_split_at(self, mid: usize) -> (Self, Self) {
        (self.with(self.part(..mid)), self.with(self.part(mid..)))
    }

    /// Like [`Slice::shaped_mut`].
    #[track_caller]
    pub fn into_shaped<const D: usize>(mut self, shape: [usize; D]) -> ShapedViewMut<'a, T, D> {
        let allocation = self.allocation;
        self.shaped_mut(shape).held_by(allocation)
    }

    /// Like [`Slice::strided_mut`].
    #[track_caller]
    pub fn into_strided<const D: usize>(
        mut self,
        shape: [usize; D],
        strides: [usize; D],
    ) -> ShapedViewMut<'a, T, D> {
        let allocation = self.allocation;
        self.strided_mut(shape, strides).held_by(allocation)
    }

    /// The same elements, for reading.
    pub fn into_view(self) -> View<'a, T> {
        View { region: self.region, allocation: self.allocation, borrow: PhantomData }
    }
}

impl<'a, T: DeviceCopy> ViewMut<'a, T> {
    /// Like [`Slice::cast_mut`].
    pub fn into_cast<U: DeviceCopy>(self) -> Result<ViewMut<'a, U>> {
        Ok(self.with(self.recast::<U>()?))
    }
}

impl<T> Slice<T> {
    /// A view of the elements in `range`.
    ///
    /// # Panics
    ///
    /// If the range is reversed or out of bounds, as on a `Vec`.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> View<'_, T> {
        View::new(self, self.part(range))
    }

    /// Like [`Slice::slice`], for writing.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        ViewMut::new(self, self.part(range))
    }

    /// Views of `..mid` and `mid..`.
    ///
    /// # Panics
    ///
    /// If `mid` is past the end.
    #[track_caller]
    pub fn split_at(&self, mid: usize) -> (View<'_, T>, View<'_, T>) {
        (self.slice(..mid), self.slice(mid..))
    }

    /// Like [`Slice::split_at`], for writing.
    ///
    /// Work is ordered by whole buffers, so two streams that write the two halves take turns.
    #[track_caller]
    pub fn split_at_mut(&mut self, mid: usize) -> (ViewMut<'_, T>, ViewMut<'_, T>) {
        (ViewMut::new(self, self.part(..mid)), ViewMut::new(self, self.part(mid..)))
    }

    /// Views of `size` elements each. The last has fewer if they do not divide the length.
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    #[track_caller]
    pub fn chunks(&self, size: usize) -> impl ExactSizeIterator<Item = View<'_, T>> {
        self.parts(size).map(|region| View::new(self, region))
    }

    /// Like [`Slice::chunks`], for writing.
    #[track_caller]
    pub fn chunks_mut(&mut self, size: usize) -> impl ExactSizeIterator<Item = ViewMut<'_, T>> {
        let whole = &*self;
        whole.parts(size).map(|region| ViewMut::new(whole, region))
    }

    #[track_caller]
    fn parts(&self, size: usize) -> impl ExactSizeIterator<Item = Region> {
        assert!(size != 0, "a chunk has at least one element");
        let part = move |start: usize| self.part(start..self.len().min(start.saturating_add(size)));
        (0..self.len()).step_by(size).map(part)
    }

    #[track_caller]
    pub(super) fn part(&self, range: impl RangeBounds<usize>) -> Region {
        let len = self.len();
        let (start, end) = ends(range, len);
        assert!(
            start <= end && end <= len as u128,
            "range {start}..{end} is out of bounds for a device slice of length {len}"
        );
        Region {
            allocation: self.region().allocation.clone(),
            address: self.address() + start as u64 * size_of::<T>() as u64,
            len: (end - start) as usize,
            whole: self.region().whole,
        }
    }
}

/// The first index of a range, and the one after its last.
pub(super) fn ends(range: impl RangeBounds<usize>, len: usize) -> (u128, u128) {
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&before) => before as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    (start, end)
}

impl<T: DeviceCopy> Slice<T> {
    /// The same bytes as elements of another type, such as four floats at a time.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless the slice is aligned for `U` and holds a whole number of them.
    pub fn cast<U: DeviceCopy>(&self) -> Result<View<'_, U>> {
        Ok(View::new(self, self.recast::<U>()?))
    }

    /// Like [`Slice::cast`], for writing.
    pub fn cast_mut<U: DeviceCopy>(&mut self) -> Result<ViewMut<'_, U>> {
        Ok(ViewMut::new(self, self.recast::<U>()?))
    }

    pub(super) fn recast<U>(&self) -> Result<Region> {
        let (size, align) = (size_of::<U>(), align_of::<U>());
        let problem = if self.size().checked_rem(size) != Some(0) {
            format!("its {} bytes are no multiple of {size}; slice off the rest first", self.size())
        } else if !self.address().is_multiple_of(align as u64) {
            format!("it is not aligned to {align} bytes; start the view at a multiple of that")
        } else {
            return Ok(Region { len: self.size() / size, ..self.region().clone() });
        };
        let message = format!("cannot view {self:?} as `{}`: {problem}", type_name::<U>());
        Err(Error::invalid(message))
    }
}
