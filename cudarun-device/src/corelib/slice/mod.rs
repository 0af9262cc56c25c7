//! Slices. Only `raw` makes a reference from an address, so a mistake elsewhere is at worst a panic.

mod arrays;
mod ascii;
mod chunks;
mod compare;
mod disjoint;
mod index;
mod iter;
mod parts;
mod raw;
mod sort;
mod split;
mod split_off;

pub use arrays::*;
pub use ascii::EscapeAscii;
pub use chunks::*;
pub use disjoint::GetDisjointMutError;
pub use index::SliceIndex;
pub(crate) use index::Span;
pub use iter::{Iter, IterMut};
pub use parts::{from_raw_parts, from_raw_parts_mut};
pub use split::*;

use super::Methods;

/// The methods that come in a shared and a mutable form.
macro_rules! views {
    ($first:ident $last:ident $split_first:ident $split_last:ident $split_at:ident
     $split_at_checked:ident $($mut:tt)?) => {
        pub fn $first(this: & $($mut)? [T]) -> Option<& $($mut)? T> {
            if let [first, ..] = this { Some(first) } else { None }
        }

        pub fn $last(this: & $($mut)? [T]) -> Option<& $($mut)? T> {
            if let [.., last] = this { Some(last) } else { None }
        }

        pub fn $split_first(this: & $($mut)? [T]) -> Option<(& $($mut)? T, & $($mut)? [T])> {
            if let [first, rest @ ..] = this { Some((first, rest)) } else { None }
        }

        pub fn $split_last(this: & $($mut)? [T]) -> Option<(& $($mut)? T, & $($mut)? [T])> {
            if let [rest @ .., last] = this { Some((last, rest)) } else { None }
        }

        pub fn $split_at(this: & $($mut)? [T], middle: usize) -> (& $($mut)? [T], & $($mut)? [T]) {
            let Some(halves) = Self::$split_at_checked(this, middle) else { panic!("mid > len") };
            halves
        }
    };
}

fn check_lengths(ours: usize, theirs: usize) {
    assert!(
        theirs == ours,
        "copy_from_slice: source slice length ({theirs}) does not match destination slice length ({ours})"
    );
}

// Each index is the same in both slices.
#[allow(clippy::manual_memcpy, clippy::needless_range_loop)]
impl<T> Methods<[T]> {
    views!(first last split_first split_last split_at split_at_checked);
    views!(first_mut last_mut split_first_mut split_last_mut split_at_mut split_at_mut_checked mut);

    pub fn is_empty(this: &[T]) -> bool {
        Self::len(this) == 0
    }

    pub fn fill(this: &mut [T], value: T)
    where
        T: Clone,
    {
        if let [rest @ .., last] = this {
            for index in 0..rest.len() {
                rest[index].clone_from(&value);
            }
            *last = value;
        }
    }

    pub fn fill_with<F: FnMut() -> T>(this: &mut [T], mut value: F) {
        for element in this {
            *element = value();
        }
    }

    /// Its panic is the real one's for a type that clones by copying.
    pub fn clone_from_slice(this: &mut [T], from: &[T])
    where
        T: Clone,
    {
        check_lengths(this.len(), from.len());
        for index in 0..this.len() {
            this[index].clone_from(&from[index]);
        }
    }

    pub fn swap_with_slice(this: &mut [T], other: &mut [T]) {
        assert!(this.len() == other.len(), "destination and source slices have different lengths");
        for index in 0..this.len() {
            core::mem::swap(&mut this[index], &mut other[index]);
        }
    }

    pub fn copy_from_slice(this: &mut [T], from: &[T])
    where
        T: Copy,
    {
        check_lengths(this.len(), from.len());
        for index in 0..this.len() {
            this[index] = from[index];
        }
    }

    pub fn copy_within<R: index::Span>(this: &mut [T], from: R, to: usize)
    where
        T: Copy,
    {
        let (len, (start, end, is_inclusive)) = (this.len(), from.ends(this.len()));
        // Unlike indexing, this reports a bad end before a bad start.
        let past = index::checked_end(end, is_inclusive, len);
        index::check((start, past, false), len);
        let count = past - start;
        assert!(to <= len - count, "dest is out of bounds");
        for step in 0..count {
            let index = if to <= start { step } else { count - 1 - step };
            this[to + index] = this[start + index];
        }
    }

    pub fn reverse(this: &mut [T]) {
        let Some((front, back)) = this.split_at_mut_checked(this.len() / 2) else { return };
        for (a, b) in front.iter_mut().zip(back.iter_mut().rev()) {
            core::mem::swap(a, b);
        }
    }

    pub fn rotate_left(this: &mut [T], count: usize) {
        assert!(count <= this.len(), "assertion failed: mid <= self.len()");
        let (front, back) = this.split_at_mut(count);
        front.reverse();
        back.reverse();
        this.reverse();
    }

    pub fn rotate_right(this: &mut [T], count: usize) {
        assert!(count <= this.len(), "assertion failed: k <= self.len()");
        this.rotate_left(this.len() - count);
    }
}
