//! What can stand between a slice's brackets.

#![allow(unsafe_code)]

use crate::corelib::Methods;
use crate::corelib::ops::{
    Bound, Index, IndexMut, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};
use crate::intrinsics::select;

pub trait SliceIndex<S: ?Sized>: Sized {
    type Output: ?Sized;

    #[doc(hidden)]
    fn get(index: Self, slice: &S) -> Option<&Self::Output>;
    #[doc(hidden)]
    fn get_mut(index: Self, slice: &mut S) -> Option<&mut Self::Output>;
    #[doc(hidden)]
    fn index(index: Self, slice: &S) -> &Self::Output;
    #[doc(hidden)]
    fn index_mut(index: Self, slice: &mut S) -> &mut Self::Output;
    #[doc(hidden)]
    unsafe fn get_unchecked(index: Self, slice: &S) -> &Self::Output;
    #[doc(hidden)]
    unsafe fn get_unchecked_mut(index: Self, slice: &mut S) -> &mut Self::Output;
}

impl<T> Methods<[T]> {
    pub fn get<I: SliceIndex<[T]>>(this: &[T], index: I) -> Option<&I::Output> {
        I::get(index, this)
    }

    pub fn get_mut<I: SliceIndex<[T]>>(this: &mut [T], index: I) -> Option<&mut I::Output> {
        I::get_mut(index, this)
    }
}

impl<T, I: SliceIndex<[T]>> Index<I> for [T] {
    type Output = I::Output;

    fn index(&self, index: I) -> &I::Output {
        <I as SliceIndex<[T]>>::index(index, self)
    }
}

impl<T, I: SliceIndex<[T]>> IndexMut<I> for [T] {
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        <I as SliceIndex<[T]>>::index_mut(index, self)
    }
}

/// A range of indices.
pub trait Span {
    /// Its start, its end as it was written, and whether that is included.
    fn ends(&self, len: usize) -> (usize, usize, bool);
}

impl Span for Range<usize> {
    fn ends(&self, _: usize) -> (usize, usize, bool) {
        (self.start, self.end, false)
    }
}

impl Span for RangeFrom<usize> {
    fn ends(&self, len: usize) -> (usize, usize, bool) {
        (self.start, len, false)
    }
}

impl Span for RangeTo<usize> {
    fn ends(&self, _: usize) -> (usize, usize, bool) {
        (0, self.end, false)
    }
}

impl Span for RangeFull {
    fn ends(&self, len: usize) -> (usize, usize, bool) {
        (0, len, false)
    }
}

impl Span for RangeInclusive<usize> {
    fn ends(&self, _: usize) -> (usize, usize, bool) {
        // An end that is below the start has wrapped.
        let end = select(self.is_exhausted & (self.start == 0), 0, self.end);
        (select(self.is_exhausted, end + 1, self.start), end, true)
    }
}

impl Span for RangeToInclusive<usize> {
    fn ends(&self, _: usize) -> (usize, usize, bool) {
        (0, self.end, true)
    }
}

impl Span for (Bound<usize>, Bound<usize>) {
    fn ends(&self, len: usize) -> (usize, usize, bool) {
        let start = match self.0 {
            Bound::Included(start) => start,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        match self.1 {
            Bound::Included(last) => (start, last, true),
            Bound::Excluded(end) => (start, end, false),
            Bound::Unbounded => (start, len, false),
        }
    }
}

/// Panics unless the range is within `len`.
pub(super) fn check((start, end, is_inclusive): (usize, usize, bool), len: usize) {
    assert!(start <= len, "range start index {start} out of range for slice of length {len}");
    let past = checked_end(end, is_inclusive, len);
    assert!(start <= past, "slice index starts at {start} but ends at {past}");
}

/// The index after the range's last.
pub(super) fn checked_end(end: usize, is_inclusive: bool, len: usize) -> usize {
    let fits = if is_inclusive { end < len } else { end <= len };
    assert!(fits, "range end index {end} out of range for slice of length {len}");
    end + is_inclusive as usize
}
