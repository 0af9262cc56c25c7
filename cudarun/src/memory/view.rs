//! Borrowed parts of a buffer.

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use super::Slice;
use super::slice::{Region, slice_like};
use crate::data::DeviceCopy;
use crate::error::{Error, Result};

/// A shared borrow of part of a buffer, from [`Slice::slice`]. Its methods are those of [`Slice`].
#[derive(Clone)]
pub struct View<'a, T> {
    region: Region,
    borrow: PhantomData<&'a [T]>,
}

/// An exclusive borrow of part of a buffer, from [`Slice::slice_mut`]. Its methods are those of
/// [`Slice`].
pub struct ViewMut<'a, T> {
    region: Region,
    borrow: PhantomData<&'a mut [T]>,
}

slice_like!(View<'_, T>);
slice_like!(mut ViewMut<'_, T>);

impl<T> View<'_, T> {
    fn new(region: Region) -> Self {
        Self { region, borrow: PhantomData }
    }
}

impl<T> ViewMut<'_, T> {
    fn new(region: Region) -> Self {
        Self { region, borrow: PhantomData }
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
        View::new(self.part(range))
    }

    /// Like [`Slice::slice`], for writing.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        ViewMut::new(self.part(range))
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
        (ViewMut::new(self.part(..mid)), ViewMut::new(self.part(mid..)))
    }

    #[track_caller]
    fn part(&self, range: impl RangeBounds<usize>) -> Region {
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
        self.recast::<U>().map(View::new)
    }

    /// Like [`Slice::cast`], for writing.
    pub fn cast_mut<U: DeviceCopy>(&mut self) -> Result<ViewMut<'_, U>> {
        self.recast::<U>().map(ViewMut::new)
    }

    fn recast<U>(&self) -> Result<Region> {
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
