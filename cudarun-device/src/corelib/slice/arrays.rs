//! Parts of a slice as arrays, and a value as a slice.

#![allow(unsafe_code)]

use crate::corelib::Methods;
use crate::corelib::iter::{DoubleEndedIterator, ExactSizeIterator, Iterator, trust};
use crate::intrinsics;

pub fn from_ref<T>(value: &T) -> &[T] {
    // SAFETY: there is one element there.
    unsafe { intrinsics::slice(intrinsics::offset(value, 0), 1) }
}

pub fn from_mut<T>(value: &mut T) -> &mut [T] {
    // SAFETY: there is one element there.
    unsafe { intrinsics::slice_mut(value, 1) }
}

macro_rules! views {
    ($split_at:ident $split_at_checked:ident $first_chunk:ident $as_chunks:ident:
     $last_chunk:ident $split_first_chunk:ident $split_last_chunk:ident $as_array:ident
     $as_rchunks:ident $as_chunks_unchecked:ident $split_at_unchecked:ident $($mut:tt)?) => {
        pub fn $last_chunk<const N: usize>(this: & $($mut)? [T]) -> Option<& $($mut)? [T; N]> {
            Some(Self::$split_last_chunk::<N>(this)?.1)
        }

        pub fn $split_first_chunk<const N: usize>(
            this: & $($mut)? [T],
        ) -> Option<(& $($mut)? [T; N], & $($mut)? [T])> {
            let (front, back) = this.$split_at_checked(N)?;
            Some((front.$first_chunk::<N>()?, back))
        }

        pub fn $split_last_chunk<const N: usize>(
            this: & $($mut)? [T],
        ) -> Option<(& $($mut)? [T], & $($mut)? [T; N])> {
            let (front, back) = this.$split_at_checked(this.len().checked_sub(N)?)?;
            Some((front, back.$first_chunk::<N>()?))
        }

        #[cfg(not(before = "1.93"))]
        pub fn $as_array<const N: usize>(this: & $($mut)? [T]) -> Option<& $($mut)? [T; N]> {
            if this.len() == N { this.$first_chunk::<N>() } else { None }
        }

        pub fn $as_rchunks<const N: usize>(this: & $($mut)? [T]) -> (& $($mut)? [T], & $($mut)? [[T; N]]) {
            assert!(N != 0, "chunk size must be non-zero");
            let (rest, whole) = this.$split_at(this.len() % N);
            (rest, whole.$as_chunks::<N>().0)
        }

        pub unsafe fn $as_chunks_unchecked<const N: usize>(this: & $($mut)? [T]) -> & $($mut)? [[T; N]] {
            this.$as_chunks::<N>().0
        }

        /// It checks all the same.
        pub unsafe fn $split_at_unchecked(
            this: & $($mut)? [T],
            middle: usize,
        ) -> (& $($mut)? [T], & $($mut)? [T]) {
            this.$split_at(middle)
        }
    };
}

impl<T> Methods<[T]> {
    views!(split_at split_at_checked first_chunk as_chunks:
        last_chunk split_first_chunk split_last_chunk as_array
        as_rchunks as_chunks_unchecked split_at_unchecked);
    views!(split_at_mut split_at_mut_checked first_chunk_mut as_chunks_mut:
        last_chunk_mut split_first_chunk_mut split_last_chunk_mut as_mut_array
        as_rchunks_mut as_chunks_unchecked_mut split_at_mut_unchecked mut);

    #[cfg(not(before = "1.94"))]
    pub fn array_windows<const N: usize>(this: &[T]) -> ArrayWindows<'_, T, N> {
        ArrayWindows(Self::windows(this, N))
    }
}

pub struct ArrayWindows<'a, T, const N: usize>(super::Windows<'a, T>);

impl<T, const N: usize> Clone for ArrayWindows<'_, T, N> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<'a, T, const N: usize> Iterator for ArrayWindows<'a, T, N> {
    type Item = &'a [T; N];
    const IS_FUSED: bool = true;
    const TRUST: u8 = trust::LENGTH;

    fn next(&mut self) -> Option<&'a [T; N]> {
        self.0.next()?.first_chunk()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }

    fn advance(&mut self, count: usize) -> usize {
        self.0.advance(count)
    }
}

impl<'a, T, const N: usize> DoubleEndedIterator for ArrayWindows<'a, T, N> {
    fn next_back(&mut self) -> Option<&'a [T; N]> {
        self.0.next_back()?.first_chunk()
    }
}

impl<T, const N: usize> ExactSizeIterator for ArrayWindows<'_, T, N> {}
