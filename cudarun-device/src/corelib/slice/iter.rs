//! Iterators over a slice's elements. They count up an index, which the optimiser can reason about, and
//! shorten the slice from the back. So a loop's own test is also its bounds check.

#![allow(unsafe_code)]

use core::convert::identity;

use super::raw::detach;
use crate::corelib::Methods;
use crate::corelib::iter::{DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator, trust};

macro_rules! elements {
    ($iter:ident $method:ident $get:ident $split_at:ident $detach:ident $($mut:tt)?) => {
        pub struct $iter<'a, T> {
            slice: &'a $($mut)? [T],
            /// The index of the next element. Skipping takes it past the length, so that two in a `zip` stay equal.
            next: usize,
        }

        impl<'a, T> $iter<'a, T> {
            pub(crate) fn new(slice: &'a $($mut)? [T]) -> Self {
                Self { slice, next: 0 }
            }
        }

        impl<T> Methods<[T]> {
            pub fn $method(this: & $($mut)? [T]) -> $iter<'_, T> {
                $iter::new(this)
            }
        }

        impl<'a, T> IntoIterator for &'a $($mut)? [T] {
            type Item = &'a $($mut)? T;
            type IntoIter = $iter<'a, T>;

            fn into_iter(self) -> $iter<'a, T> {
                $iter::new(self)
            }
        }

        impl<'a, T> Iterator for $iter<'a, T> {
            type Item = &'a $($mut)? T;
            const IS_FUSED: bool = true;
            const TRUST: u8 = trust::PURE;
            const CAN_TRUNCATE: bool = true;

            #[allow(unused_unsafe)]
            fn next(&mut self) -> Option<Self::Item> {
                let item = self.slice.$get(self.next)?;
                self.next += 1;
                // SAFETY: the index only grows, so each element is given once.
                Some(unsafe { $detach(item) })
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.len(), Some(self.len()))
            }

            fn is_spent(&self) -> bool {
                self.next >= self.slice.len()
            }

            #[allow(unused_unsafe)]
            fn stride(&mut self, step: usize) -> Option<Self::Item> {
                let item = self.slice.$get(self.next)?;
                self.next = self.next.saturating_add(step.max(1));
                // SAFETY: as for `next`.
                Some(unsafe { $detach(item) })
            }

            fn truncate_to(&mut self, count: usize) {
                let kept = self.next.saturating_add(count).min(self.slice.len());
                self.slice = core::mem::take(&mut self.slice).$split_at(kept).0;
            }

            fn advance(&mut self, count: usize) -> usize {
                let missing = count.saturating_sub(self.len());
                self.next = self.next.saturating_add(count);
                missing
            }

            fn count(self) -> usize {
                self.len()
            }

            fn last(mut self) -> Option<Self::Item> {
                self.next_back()
            }
        }

        impl<T> DoubleEndedIterator for $iter<'_, T> {
            fn next_back(&mut self) -> Option<Self::Item> {
                if self.is_spent() {
                    return None;
                }
                let [rest @ .., last] = core::mem::take(&mut self.slice) else { return None };
                self.slice = rest;
                Some(last)
            }

            fn advance_back(&mut self, count: usize) -> usize {
                let taken = count.min(self.len());
                let kept = self.slice.len() - taken;
                self.slice = core::mem::take(&mut self.slice).$split_at(kept).0;
                count - taken
            }
        }

        impl<T> ExactSizeIterator for $iter<'_, T> {
            fn len(&self) -> usize {
                self.slice.len().saturating_sub(self.next)
            }
        }

        impl<T> crate::corelib::default::Default for & $($mut)? [T] {
            fn default() -> Self {
                & $($mut)? []
            }
        }
    };
}

elements!(Iter iter get split_at identity);
elements!(IterMut iter_mut get_mut split_at_mut detach mut);

impl<T> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self { slice: self.slice, next: self.next }
    }
}

impl<'a, T> Iter<'a, T> {
    pub fn as_slice(&self) -> &'a [T] {
        self.slice.split_at(self.next.min(self.slice.len())).1
    }
}

impl<'a, T> IterMut<'a, T> {
    pub fn as_slice(&self) -> &[T] {
        self.slice.split_at(self.next.min(self.slice.len())).1
    }

    pub fn into_slice(self) -> &'a mut [T] {
        let start = self.next.min(self.slice.len());
        self.slice.split_at_mut(start).1
    }
}
