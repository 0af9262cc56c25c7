//! Iterators over parts of a slice. Each splits its items off what is left.

use core::mem::take;

use crate::corelib::Methods;
use crate::corelib::iter::{DoubleEndedIterator, ExactSizeIterator, Iterator, trust};

/// What the chunks of both kinds share.
macro_rules! chunks {
    ($name:ident $split_at:ident $($mut:tt)?) => {
        impl<'a, T> $name<'a, T> {
            /// Splits off the elements before `middle`.
            fn front(&mut self, middle: usize) -> &'a $($mut)? [T] {
                let (front, back) = take(&mut self.rest).$split_at(middle);
                self.rest = back;
                front
            }

            fn pass(&mut self, count: usize) {
                self.front(count.saturating_mul(self.size).min(self.rest.len()));
            }

            /// Splits off the elements from `middle` on.
            fn back(&mut self, middle: usize) -> &'a $($mut)? [T] {
                let (front, back) = take(&mut self.rest).$split_at(middle);
                self.rest = front;
                back
            }
        }

        impl<'a, T> Iterator for $name<'a, T> {
            type Item = &'a $($mut)? [T];
            const IS_FUSED: bool = true;
            const TRUST: u8 = trust::PURE;

            fn next(&mut self) -> Option<Self::Item> {
                let len = self.next_len()?;
                Some(self.front(len))
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.len(), Some(self.len()))
            }

            fn is_spent(&self) -> bool {
                self.next_len().is_none()
            }

            // These two need no count of the chunks, which takes a division.
            fn nth(&mut self, count: usize) -> Option<Self::Item> {
                self.pass(count);
                self.next()
            }

            fn stride(&mut self, step: usize) -> Option<Self::Item> {
                let item = self.next()?;
                self.pass(step - 1);
                Some(item)
            }

            fn advance(&mut self, count: usize) -> usize {
                let taken = count.min(self.len());
                self.front((taken * self.size).min(self.rest.len()));
                count - taken
            }
        }

        impl<T> DoubleEndedIterator for $name<'_, T> {
            fn next_back(&mut self) -> Option<Self::Item> {
                let start = self.last_start()?;
                Some(self.back(start))
            }

            fn advance_back(&mut self, count: usize) -> usize {
                let taken = count.min(self.len());
                self.back(((self.len() - taken) * self.size).min(self.rest.len()));
                count - taken
            }
        }
    };
}

macro_rules! both_kinds {
    ($ragged:ident $chunks:ident $exact:ident $chunks_exact:ident $split_at:ident $($mut:tt)?) => {
        pub struct $ragged<'a, T> {
            rest: &'a $($mut)? [T],
            size: usize,
        }

        pub struct $exact<'a, T> {
            /// A whole number of chunks.
            rest: &'a $($mut)? [T],
            size: usize,
            remainder: &'a $($mut)? [T],
        }

        impl<T> Methods<[T]> {
            pub fn $chunks(this: & $($mut)? [T], size: usize) -> $ragged<'_, T> {
                assert!(size != 0, "chunk size must be non-zero");
                $ragged { rest: this, size }
            }

            pub fn $chunks_exact(this: & $($mut)? [T], size: usize) -> $exact<'_, T> {
                assert!(size != 0, "chunk size must be non-zero");
                let whole = (this.len() / size * size).min(this.len());
                let (rest, remainder) = this.$split_at(whole);
                $exact { rest, size, remainder }
            }
        }

        impl<T> $ragged<'_, T> {
            fn next_len(&self) -> Option<usize> {
                (!self.rest.is_empty()).then_some(self.size.min(self.rest.len()))
            }

            fn last_start(&self) -> Option<usize> {
                Some(self.rest.len().checked_sub(1)? / self.size * self.size)
            }
        }

        impl<T> $exact<'_, T> {
            fn next_len(&self) -> Option<usize> {
                (self.size <= self.rest.len()).then_some(self.size)
            }

            fn last_start(&self) -> Option<usize> {
                self.rest.len().checked_sub(self.size)
            }
        }

        impl<T> ExactSizeIterator for $ragged<'_, T> {
            fn len(&self) -> usize {
                self.rest.len().div_ceil(self.size)
            }
        }

        impl<T> ExactSizeIterator for $exact<'_, T> {
            fn len(&self) -> usize {
                self.rest.len() / self.size
            }
        }

        chunks!($ragged $split_at $($mut)?);
        chunks!($exact $split_at $($mut)?);
    };
}

both_kinds!(Chunks chunks ChunksExact chunks_exact split_at);
both_kinds!(ChunksMut chunks_mut ChunksExactMut chunks_exact_mut split_at_mut mut);

impl<'a, T> ChunksExact<'a, T> {
    pub fn remainder(&self) -> &'a [T] {
        self.remainder
    }
}

impl<'a, T> ChunksExactMut<'a, T> {
    pub fn into_remainder(self) -> &'a mut [T] {
        self.remainder
    }
}

pub struct Windows<'a, T> {
    rest: &'a [T],
    size: usize,
}

impl<T> Methods<[T]> {
    pub fn windows(this: &[T], size: usize) -> Windows<'_, T> {
        assert!(size != 0, "window size must be non-zero");
        Windows { rest: this, size }
    }
}

impl<'a, T> Iterator for Windows<'a, T> {
    type Item = &'a [T];
    const IS_FUSED: bool = true;
    const TRUST: u8 = trust::PURE;

    fn next(&mut self) -> Option<&'a [T]> {
        let window = self.rest.get(..self.size)?;
        self.rest = self.rest.split_first()?.1;
        Some(window)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.rest.len().saturating_sub(self.size - 1);
        (len, Some(len))
    }

    fn advance(&mut self, count: usize) -> usize {
        let taken = count.min(self.len());
        self.rest = self.rest.split_at(taken).1;
        count - taken
    }
}

impl<'a, T> DoubleEndedIterator for Windows<'a, T> {
    fn next_back(&mut self) -> Option<&'a [T]> {
        let window = self.rest.split_at(self.rest.len().checked_sub(self.size)?).1;
        self.rest = self.rest.split_last()?.1;
        Some(window)
    }

    fn advance_back(&mut self, count: usize) -> usize {
        let taken = count.min(self.len());
        self.rest = self.rest.split_at(self.rest.len() - taken).0;
        count - taken
    }
}

impl<T> ExactSizeIterator for Windows<'_, T> {}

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

clones!(Chunks ChunksExact Windows);
