//! Iterators over parts of a slice. Each counts through the parts' numbers, so that its loop is a counted one, and
//! shares its counter with the others in a `zip`.

#![allow(unsafe_code)]

use crate::corelib::Methods;
use crate::corelib::iter::{DoubleEndedIterator, ExactSizeIterator, Iterator, trust};
use crate::intrinsics::{self, offset};

/// The type's `span` gives the start and the length of a part. Those numbered below `end` lie in the slice.
macro_rules! parts {
    ($name:ident $start:ident $slice:ident $($mut:tt)?) => {
        impl<'a, T> $name<'a, T> {
            /// # Safety
            ///
            /// The number must have been in `next..end`, and be there no longer.
            unsafe fn part(&mut self, number: usize) -> &'a $($mut)? [T] {
                let (start, len) = self.span(number);
                // SAFETY: it is in the slice, and is given once. Only windows overlap, and they are shared.
                unsafe { intrinsics::$slice(offset(intrinsics::$start(self.slice), start), len) }
            }
        }

        impl<'a, T> Iterator for $name<'a, T> {
            type Item = &'a $($mut)? [T];
            const IS_FUSED: bool = true;
            const TRUST: u8 = trust::PURE;
            const CAN_TRUNCATE: bool = true;

            fn next(&mut self) -> Option<Self::Item> {
                if self.is_spent() {
                    return None;
                }
                let number = self.next;
                self.next += 1;
                // SAFETY: it has just been taken out.
                Some(unsafe { self.part(number) })
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.len(), Some(self.len()))
            }

            fn is_spent(&self) -> bool {
                self.next >= self.end
            }

            fn nth(&mut self, count: usize) -> Option<Self::Item> {
                self.advance(count);
                self.next()
            }

            fn stride(&mut self, step: usize) -> Option<Self::Item> {
                if self.is_spent() {
                    return None;
                }
                let number = self.next;
                self.next = number.saturating_add(step.max(1));
                // SAFETY: it has just been taken out.
                Some(unsafe { self.part(number) })
            }

            fn truncate_to(&mut self, count: usize) {
                self.end = self.next.saturating_add(count).min(self.end);
            }

            fn advance(&mut self, count: usize) -> usize {
                let missing = count.saturating_sub(self.len());
                self.next = self.next.saturating_add(count);
                missing
            }
        }

        impl<T> DoubleEndedIterator for $name<'_, T> {
            fn next_back(&mut self) -> Option<Self::Item> {
                if self.is_spent() {
                    return None;
                }
                self.end -= 1;
                // SAFETY: it has just been taken out.
                Some(unsafe { self.part(self.end) })
            }

            fn advance_back(&mut self, count: usize) -> usize {
                let taken = count.min(self.len());
                self.end -= taken;
                count - taken
            }
        }

        impl<T> ExactSizeIterator for $name<'_, T> {
            fn len(&self) -> usize {
                self.end.saturating_sub(self.next)
            }
        }
    };
}

macro_rules! both_kinds {
    ($from_back:literal $ragged:ident $chunks:ident $exact:ident $chunks_exact:ident
     $split_at:ident $start:ident $slice:ident $($mut:tt)?) => {
        pub struct $ragged<'a, T> {
            slice: &'a $($mut)? [T],
            size: usize,
            next: usize,
            end: usize,
        }

        pub struct $exact<'a, T> {
            slice: &'a $($mut)? [T],
            size: usize,
            next: usize,
            end: usize,
            remainder: &'a $($mut)? [T],
        }

        impl<T> Methods<[T]> {
            pub fn $chunks(this: & $($mut)? [T], size: usize) -> $ragged<'_, T> {
                assert!(size != 0, "chunk size must be non-zero");
                $ragged { size, next: 0, end: this.len().div_ceil(size), slice: this }
            }

            pub fn $chunks_exact(this: & $($mut)? [T], size: usize) -> $exact<'_, T> {
                assert!(size != 0, "chunk size must be non-zero");
                let (len, end) = (this.len(), this.len() / size);
                let whole = (end * size).min(len);
                let (front, back) = this.$split_at(if $from_back { len - whole } else { whole });
                let (slice, remainder) = if $from_back { (back, front) } else { (front, back) };
                $exact { slice, size, next: 0, end, remainder }
            }
        }

        impl<T> $ragged<'_, T> {
            fn span(&self, number: usize) -> (usize, usize) {
                let passed = number * self.size;
                let left = self.slice.len() - passed;
                let len = self.size.min(left);
                (if $from_back { left - len } else { passed }, len)
            }
        }

        impl<T> $exact<'_, T> {
            fn span(&self, number: usize) -> (usize, usize) {
                let passed = number * self.size;
                (if $from_back { self.slice.len() - passed - self.size } else { passed }, self.size)
            }
        }

        parts!($ragged $start $slice $($mut)?);
        parts!($exact $start $slice $($mut)?);
    };
}

both_kinds!(false Chunks chunks ChunksExact chunks_exact split_at start slice);
both_kinds!(false ChunksMut chunks_mut ChunksExactMut chunks_exact_mut split_at_mut start_mut slice_mut mut);
both_kinds!(true RChunks rchunks RChunksExact rchunks_exact split_at start slice);
both_kinds!(true RChunksMut rchunks_mut RChunksExactMut rchunks_exact_mut split_at_mut start_mut slice_mut mut);

macro_rules! remainders {
    ($($shared:ident $mutable:ident)*) => {$(
        impl<'a, T> $shared<'a, T> {
            pub fn remainder(&self) -> &'a [T] {
                self.remainder
            }
        }

        impl<'a, T> $mutable<'a, T> {
            pub fn into_remainder(self) -> &'a mut [T] {
                self.remainder
            }
        }
    )*};
}

remainders!(ChunksExact ChunksExactMut RChunksExact RChunksExactMut);

pub struct Windows<'a, T> {
    slice: &'a [T],
    size: usize,
    next: usize,
    end: usize,
}

impl<T> Methods<[T]> {
    pub fn windows(this: &[T], size: usize) -> Windows<'_, T> {
        assert!(size != 0, "window size must be non-zero");
        Windows { slice: this, size, next: 0, end: this.len().saturating_sub(size - 1) }
    }
}

impl<T> Windows<'_, T> {
    fn span(&self, number: usize) -> (usize, usize) {
        (number, self.size)
    }
}

parts!(Windows start slice);

/// A derive would ask for `T: Clone`.
macro_rules! clones {
    ($($name:ident)*) => {$(
        impl<T> Clone for $name<'_, T> {
            fn clone(&self) -> Self {
                Self { ..*self }
            }
        }
    )*};
}

clones!(Chunks ChunksExact RChunks RChunksExact Windows);
