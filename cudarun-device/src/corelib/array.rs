//! Arrays. Only [`from_fn`] touches storage that is not yet written.

#![allow(unsafe_code)]

use super::Methods;
use super::cmp::{self, Ordering};
use super::convert::TryFrom;
use super::iter::{self, trust};
use super::ops::{Index, IndexMut, Range};
use super::slice::{Iter, IterMut};
use crate::intrinsics;

pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(mut element: F) -> [T; N] {
    let array = intrinsics::uninit::<[T; N]>();
    let first = intrinsics::cast::<[T; N], T>(array);
    for index in 0..N {
        // SAFETY: the array has `N` elements.
        unsafe { intrinsics::write(intrinsics::offset(first, index), element(index)) };
    }
    // SAFETY: each of them is written.
    unsafe { intrinsics::assume_init(array) }
}

#[cfg(not(before = "1.91"))]
pub fn repeat<T: Clone, const N: usize>(value: T) -> [T; N] {
    let mut copies = core::iter::repeat_n(value, N);
    from_fn(|_| copies.next().unwrap())
}

pub fn from_ref<T>(value: &T) -> &[T; 1] {
    core::slice::from_ref(value).first_chunk().unwrap()
}

pub fn from_mut<T>(value: &mut T) -> &mut [T; 1] {
    core::slice::from_mut(value).first_chunk_mut().unwrap()
}

impl<T, const N: usize> Methods<[T; N]> {
    pub fn map<F: FnMut(T) -> U, U>(this: [T; N], mut f: F) -> [U; N] {
        // SAFETY: each index comes once, and the array is not used after.
        let mapped = from_fn(|index| f(unsafe { intrinsics::read(&this[index]) }));
        intrinsics::forget(this);
        mapped
    }

    pub fn each_ref(this: &[T; N]) -> [&T; N] {
        from_fn(|index| &this[index])
    }

    pub fn each_mut(this: &mut [T; N]) -> [&mut T; N] {
        let first = intrinsics::start_mut(this);
        // SAFETY: each index is in the array, and comes once.
        from_fn(|index| unsafe { intrinsics::reference_mut(intrinsics::offset(first, index)) })
    }

    pub fn as_slice(this: &[T; N]) -> &[T] {
        this
    }

    pub fn as_mut_slice(this: &mut [T; N]) -> &mut [T] {
        this
    }
}

impl<T: super::clone::Clone, const N: usize> super::clone::Clone for [T; N] {
    fn clone(&self) -> Self {
        from_fn(|index| super::clone::Clone::clone(&self[index]))
    }
}

impl<T: super::default::Default, const N: usize> super::default::Default for [T; N] {
    fn default() -> Self {
        from_fn(|_| <T as super::default::Default>::default())
    }
}

impl<T, I, const N: usize> Index<I> for [T; N]
where
    [T]: Index<I>,
{
    type Output = <[T] as Index<I>>::Output;

    fn index(&self, index: I) -> &Self::Output {
        <[T] as Index<I>>::index(self, index)
    }
}

impl<T, I, const N: usize> IndexMut<I> for [T; N]
where
    [T]: IndexMut<I>,
{
    fn index_mut(&mut self, index: I) -> &mut Self::Output {
        <[T] as IndexMut<I>>::index_mut(self, index)
    }
}

macro_rules! equal_as_slices {
    ($($left:ty, $right:ty;)*) => {$(
        impl<A: cmp::PartialEq<B>, B, const N: usize> cmp::PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                <[A] as cmp::PartialEq<[B]>>::eq(self, other)
            }
        }
    )*};
}

equal_as_slices! {
    [A; N], [B; N];
    [A; N], [B]; [A; N], &[B]; [A; N], &mut [B];
    [A], [B; N]; &[A], [B; N]; &mut [A], [B; N];
}

impl<T: cmp::Eq, const N: usize> cmp::Eq for [T; N] {}

impl<T: cmp::PartialOrd, const N: usize> cmp::PartialOrd for [T; N] {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        <[T] as cmp::PartialOrd>::partial_cmp(self, other)
    }
}

impl<T: cmp::Ord, const N: usize> cmp::Ord for [T; N] {
    fn cmp(&self, other: &Self) -> Ordering {
        <[T] as cmp::Ord>::cmp(self, other)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TryFromSliceError(());

macro_rules! from_slices {
    ($first_chunk:ident $($mut:tt)?) => {
        impl<'a, T, const N: usize> TryFrom<&'a $($mut)? [T]> for &'a $($mut)? [T; N] {
            type Error = TryFromSliceError;

            fn try_from(slice: &'a $($mut)? [T]) -> Result<Self, TryFromSliceError> {
                match (slice.len() == N, slice.$first_chunk::<N>()) {
                    (true, Some(array)) => Ok(array),
                    _ => Err(TryFromSliceError(())),
                }
            }
        }

        impl<T: Copy, const N: usize> TryFrom<& $($mut)? [T]> for [T; N] {
            type Error = TryFromSliceError;

            fn try_from(slice: & $($mut)? [T]) -> Result<Self, TryFromSliceError> {
                Ok(*<&[T; N] as TryFrom<&[T]>>::try_from(slice)?)
            }
        }
    };
}

from_slices!(first_chunk);
from_slices!(first_chunk_mut mut);

macro_rules! by_reference {
    ($iter:ident $($mut:tt)?) => {
        impl<'a, T, const N: usize> iter::IntoIterator for &'a $($mut)? [T; N] {
            type Item = &'a $($mut)? T;
            type IntoIter = $iter<'a, T>;
            const LEN_BOUNDS: (usize, Option<usize>) = (N, Some(N));

            fn into_iter(self) -> $iter<'a, T> {
                $iter::new(self)
            }
        }
    };
}

by_reference!(Iter);
by_reference!(IterMut mut);

impl<T, const N: usize> iter::IntoIterator for [T; N] {
    type Item = T;
    type IntoIter = IntoIter<T, N>;
    const LEN_BOUNDS: (usize, Option<usize>) = (N, Some(N));

    fn into_iter(self) -> IntoIter<T, N> {
        IntoIter { array: self, left: Range { start: 0, end: N } }
    }
}

pub struct IntoIter<T, const N: usize> {
    array: [T; N],
    /// The elements that are not yet moved out.
    left: Range<usize>,
}

impl<T: Clone, const N: usize> Clone for IntoIter<T, N> {
    /// It clones the elements that are moved out too. The variable has the compiler refuse that for a `T` with a `Drop`.
    fn clone(&self) -> Self {
        let array = self.array.clone();
        Self { array, left: self.left.clone() }
    }
}

impl<T, const N: usize> IntoIter<T, N> {
    pub fn as_slice(&self) -> &[T] {
        self.array.get(self.left.start..self.left.end).unwrap_or_default()
    }

    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.array.get_mut(self.left.start..self.left.end).unwrap_or_default()
    }
}

/// What dropping the iterator does. The compiler calls it, and leaves the fields alone.
#[cfg(kernel)]
fn drop_rest<T, const N: usize>(iter: &mut IntoIter<T, N>) {
    // SAFETY: these elements are not moved out, and the iterator is not used again.
    unsafe { intrinsics::drop_in_place(iter.as_mut_slice()) }
}

macro_rules! into_iter_end {
    ($next:ident $advance:ident) => {
        fn $next(&mut self) -> Option<T> {
            let index = self.left.$next()?;
            // Even in an unchecked kernel, this shows the optimiser that the read cannot be of `left`.
            assert!(index < N);
            // SAFETY: the range gives each index once.
            Some(unsafe { intrinsics::read(&self.array[index]) })
        }

        fn $advance(&mut self, count: usize) -> usize {
            let (before, missing) = ((self.left.start, self.left.end), self.left.$advance(count));
            if intrinsics::needs_drop::<T>() {
                // SAFETY: the range has just given up these elements, at one of its ends.
                unsafe {
                    intrinsics::drop_in_place(&mut self.array[before.0..self.left.start]);
                    intrinsics::drop_in_place(&mut self.array[self.left.end..before.1]);
                }
            }
            missing
        }
    };
}

impl<T, const N: usize> iter::Iterator for IntoIter<T, N> {
    type Item = T;
    const IS_FUSED: bool = true;
    const TRUST: u8 = trust::LENGTH;

    into_iter_end!(next advance);

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl<T, const N: usize> iter::DoubleEndedIterator for IntoIter<T, N> {
    into_iter_end!(next_back advance_back);
}

impl<T, const N: usize> iter::ExactSizeIterator for IntoIter<T, N> {}
