//! The lines that define a slice: all that make a reference from an address, each beside its check.

#![allow(unsafe_code)]

use super::index::{self, SliceIndex, Span};
use crate::corelib::Methods;
use crate::intrinsics::{self, cast, offset};

macro_rules! views {
    ($start:ident $reference:ident $slice:ident, $as_ptr:ident $pointer:tt $get_unchecked:ident
     $split_at_checked:ident $first_chunk:ident $as_chunks:ident $as_flattened:ident $($mut:tt)?) => {
        impl<T> Methods<[T]> {
            pub fn $as_ptr(this: & $($mut)? [T]) -> *$pointer T {
                intrinsics::$start(this)
            }

            pub unsafe fn $get_unchecked<I: SliceIndex<[T]>>(
                this: & $($mut)? [T],
                index: I,
            ) -> & $($mut)? I::Output {
                // SAFETY: the caller's promise.
                intrinsics::unchecked(unsafe { I::$get_unchecked(index, this) })
            }

            pub fn $split_at_checked(
                this: & $($mut)? [T],
                middle: usize,
            ) -> Option<(& $($mut)? [T], & $($mut)? [T])> {
                let (len, start) = (this.len(), intrinsics::$start(this));
                if middle > len {
                    return None;
                }
                let (back, rest) = (offset(start, middle), len - middle);
                // SAFETY: the halves are in the slice, and apart.
                Some(unsafe { (intrinsics::$slice(start, middle), intrinsics::$slice(back, rest)) })
            }

            pub fn $first_chunk<const N: usize>(this: & $($mut)? [T]) -> Option<& $($mut)? [T; N]> {
                if N > this.len() {
                    return None;
                }
                // SAFETY: the slice has `N` elements.
                Some(unsafe { intrinsics::$reference(cast(intrinsics::$start(this))) })
            }

            pub fn $as_chunks<const N: usize>(
                this: & $($mut)? [T],
            ) -> (& $($mut)? [[T; N]], & $($mut)? [T]) {
                assert!(N != 0, "chunk size must be non-zero");
                let (count, rest, start) = (this.len() / N, this.len() % N, intrinsics::$start(this));
                let back = offset(start, count * N);
                // SAFETY: `count * N + rest` is the length.
                unsafe { (intrinsics::$slice(cast(start), count), intrinsics::$slice(back, rest)) }
            }
        }

        impl<T, const N: usize> Methods<[[T; N]]> {
            pub fn $as_flattened(this: & $($mut)? [[T; N]]) -> & $($mut)? [T] {
                let len = this.len() * N;
                // SAFETY: arrays lie end to end.
                unsafe { intrinsics::$slice(cast(intrinsics::$start(this)), len) }
            }
        }
    };
}

views!(start reference slice, as_ptr const get_unchecked
    split_at_checked first_chunk as_chunks as_flattened);
views!(start_mut reference_mut slice_mut, as_mut_ptr mut get_unchecked_mut
    split_at_mut_checked first_chunk_mut as_chunks_mut as_flattened_mut mut);

impl<T> Methods<[T]> {
    pub fn len(this: &[T]) -> usize {
        intrinsics::len(this)
    }

    pub fn swap(this: &mut [T], a: usize, b: usize) {
        // SAFETY: both originals are overwritten, by the same value if they are one.
        let (at_a, at_b) = unsafe { (intrinsics::read(&this[a]), intrinsics::read(&this[b])) };
        // SAFETY: the places are borrowed.
        unsafe {
            intrinsics::write(&mut this[a], at_b);
            intrinsics::write(&mut this[b], at_a);
        }
    }
}

macro_rules! element {
    ($start:ident $reference:ident, $get:ident $get_unchecked:ident $index:ident $($mut:tt)?) => {
        fn $get(index: usize, slice: & $($mut)? [T]) -> Option<& $($mut)? T> {
            if index >= slice.len() {
                return None;
            }
            // SAFETY: it is in bounds.
            Some(unsafe { Self::$get_unchecked(index, slice) })
        }

        fn $index(index: usize, slice: & $($mut)? [T]) -> & $($mut)? T {
            & $($mut)? slice[index]
        }

        unsafe fn $get_unchecked(index: usize, slice: & $($mut)? [T]) -> & $($mut)? T {
            // SAFETY: the caller's promise.
            unsafe { intrinsics::$reference(offset(intrinsics::$start(slice), index)) }
        }
    };
}

impl<T> SliceIndex<[T]> for usize {
    type Output = T;

    element!(start reference, get get_unchecked index);
    element!(start_mut reference_mut, get_mut get_unchecked_mut index_mut mut);
}

macro_rules! part {
    ($start:ident $slice:ident, $get:ident $get_unchecked:ident $index:ident $($mut:tt)?) => {
        fn $get(span: R, slice: & $($mut)? [T]) -> Option<& $($mut)? [T]> {
            if !fits(span.ends(slice.len()), slice.len()) {
                return None;
            }
            // SAFETY: it is in bounds.
            Some(unsafe { Self::$get_unchecked(span, slice) })
        }

        fn $index(span: R, slice: & $($mut)? [T]) -> & $($mut)? [T] {
            if intrinsics::is_checked() {
                index::check(span.ends(slice.len()), slice.len());
            }
            // SAFETY: it is in bounds, as checked or as the `unsafe` kernel promises.
            unsafe { Self::$get_unchecked(span, slice) }
        }

        unsafe fn $get_unchecked(span: R, slice: & $($mut)? [T]) -> & $($mut)? [T] {
            let (start, end, is_inclusive) = span.ends(slice.len());
            let len = end + is_inclusive as usize - start;
            // SAFETY: the caller's promise.
            unsafe { intrinsics::$slice(offset(intrinsics::$start(slice), start), len) }
        }
    };
}

impl<T, R: Span> SliceIndex<[T]> for R {
    type Output = [T];

    part!(start slice, get get_unchecked index);
    part!(start_mut slice_mut, get_mut get_unchecked_mut index_mut mut);
}

fn fits((start, end, is_inclusive): (usize, usize, bool), len: usize) -> bool {
    (if is_inclusive { end < len } else { end <= len }) & (start <= end + is_inclusive as usize)
}

/// Lets a borrow of one element outlive the borrow of the iterator that holds the slice.
///
/// # Safety
///
/// The slice must be borrowed for `'a`, and nothing else may reach this element meanwhile.
pub(super) unsafe fn detach<'a, T>(element: &mut T) -> &'a mut T {
    // SAFETY: the caller's promise.
    unsafe { intrinsics::reference_mut(element) }
}
