//! Mutable borrows of several parts of a slice at once.

#![allow(unsafe_code)]

use super::SliceIndex;
use crate::corelib::Methods;
use crate::corelib::ops::{Range, RangeInclusive};
use crate::intrinsics::{self, offset};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GetDisjointMutError {
    IndexOutOfBounds,
    OverlappingIndices,
}

pub trait Part<T>: SliceIndex<[T]> {
    /// Its first index and the one after its last, unless that is past the end of any slice.
    fn extent(part: &Self) -> Option<(usize, usize)>;

    /// What it names, in a slice of just its own elements.
    fn whole(elements: &mut [T]) -> &mut Self::Output;
}

impl<T> Part<T> for usize {
    fn extent(index: &usize) -> Option<(usize, usize)> {
        Some((*index, index.checked_add(1)?))
    }

    fn whole(elements: &mut [T]) -> &mut T {
        &mut elements[0]
    }
}

impl<T> Part<T> for Range<usize> {
    fn extent(range: &Self) -> Option<(usize, usize)> {
        Some((range.start, range.end))
    }

    fn whole(elements: &mut [T]) -> &mut [T] {
        elements
    }
}

impl<T> Part<T> for RangeInclusive<usize> {
    fn extent(range: &Self) -> Option<(usize, usize)> {
        (range.start <= range.end).then_some((range.start, range.end.checked_add(1)?))
    }

    fn whole(elements: &mut [T]) -> &mut [T] {
        elements
    }
}

impl<T> Methods<[T]> {
    pub fn get_disjoint_mut<I: Part<T>, const N: usize>(
        this: &mut [T],
        parts: [I; N],
    ) -> Result<[&mut I::Output; N], GetDisjointMutError> {
        let mut extents = [(0, 0); N];
        for at in 0..N {
            let extent = I::extent(&parts[at]).filter(|it| it.0 <= it.1 && it.1 <= this.len());
            let (start, end) = extent.ok_or(GetDisjointMutError::IndexOutOfBounds)?;
            if (0..at).any(|earlier: usize| start < extents[earlier].1 && extents[earlier].0 < end)
            {
                return Err(GetDisjointMutError::OverlappingIndices);
            }
            extents[at] = (start, end);
        }
        let first = intrinsics::start_mut(this);
        Ok(extents.map(|(start, end)| {
            // SAFETY: each part is in the slice, and apart from the others.
            I::whole(unsafe { intrinsics::slice_mut(offset(first, start), end - start) })
        }))
    }

    /// It checks all the same.
    pub unsafe fn get_disjoint_unchecked_mut<I: Part<T>, const N: usize>(
        this: &mut [T],
        parts: [I; N],
    ) -> [&mut I::Output; N] {
        let Ok(parts) = Self::get_disjoint_mut(this, parts) else {
            panic!("the indices overlap, or are out of bounds")
        };
        parts
    }
}
