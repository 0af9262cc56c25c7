//! Slices from pointers, and as slices of another type.

#![allow(unsafe_code)]

use core::ops::Range;

use crate::corelib::Methods;
use crate::intrinsics::{self, offset, unchecked};

macro_rules! views {
    ($kind:tt $start:ident $slice:ident, $from_raw_parts:ident $as_ptr_range:ident
     $align_to:ident $($mut:tt)?) => {
        pub unsafe fn $from_raw_parts<'a, T>(start: *$kind T, len: usize) -> &'a $($mut)? [T] {
            // SAFETY: the caller's promise.
            unsafe { intrinsics::$slice(unchecked(offset(start, 0)), len) }
        }

        impl<T> Methods<[T]> {
            pub fn $as_ptr_range(this: & $($mut)? [T]) -> Range<*$kind T> {
                let (len, start) = (this.len(), intrinsics::$start(this));
                let (start, end): (*$kind T, *$kind T) = (start, offset(start, len));
                start..end
            }

            pub unsafe fn $align_to<U>(this: & $($mut)? [T]) -> (& $($mut)? [T], & $($mut)? [U], & $($mut)? [T]) {
                let (len, start) = (this.len(), intrinsics::$start(this));
                let (before, count, after) = thirds::<T, U>(start, len);
                let middle = if before < len { offset(start, before).cast() } else { aligned(start) };
                // SAFETY: the three lie apart in the slice, and the caller vouches for the middle's values.
                unsafe {
                    (
                        intrinsics::$slice(start, before),
                        intrinsics::$slice(middle, count),
                        intrinsics::$slice(offset(start, len - after), after),
                    )
                }
            }
        }
    };
}

views!(const start slice, from_raw_parts as_ptr_range align_to);
views!(mut start_mut slice_mut, from_raw_parts_mut as_mut_ptr_range align_to_mut mut);

#[cfg(not(before = "1.94"))]
impl<T> Methods<[T]> {
    pub fn element_offset(this: &[T], element: &T) -> Option<usize> {
        let stride = intrinsics::stride::<T>();
        assert!(stride != 0, "elements are zero-sized");
        let bytes = core::ptr::from_ref(element).addr().wrapping_sub(this.as_ptr().addr());
        Some(bytes / stride).filter(|&index| bytes.is_multiple_of(stride) && index < this.len())
    }
}

/// A start for an empty slice. Unlike a dangling one, it leads into the same kind of memory as `near`.
fn aligned<T, U>(near: *mut T) -> *mut U {
    let bytes = near.cast::<u8>();
    offset(bytes, bytes.align_offset(align_of::<U>())).cast()
}

/// The lengths of the parts that `align_to` gives.
fn thirds<T, U>(start: *mut T, len: usize) -> (usize, usize, usize) {
    let (own, other) = (size_of::<T>(), size_of::<U>());
    let before = start.align_offset(align_of::<U>());
    if own == 0 || other == 0 || before > len {
        return (len, 0, 0);
    }
    let (mut divisor, mut rest) = (own, other);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    // So many elements are a whole number of `U`s.
    let (group, left) = (other / divisor, len - before);
    (before, left / group * (own / divisor), left % group)
}
