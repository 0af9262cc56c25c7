//! The rows and the inner arrays of an array.

use std::marker::PhantomData;

use super::{Shaped, ShapedMut};
use crate::intrinsics::{self, offset};

impl<'a, T> Shaped<'a, T, 1> {
    /// All its elements.
    pub fn as_slice(&self) -> &'a [T] {
        // SAFETY: the last axis has no gaps.
        unsafe { intrinsics::slice(self.start, self.shape[0]) }
    }
}

impl<T> ShapedMut<'_, T, 1> {
    /// All its elements.
    pub fn as_slice(&self) -> &[T] {
        self.as_shaped().as_slice()
    }

    /// All its elements, for writing.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: the last axis has no gaps.
        unsafe { intrinsics::slice_mut(self.start, self.shape[0]) }
    }
}

impl<'a, T> Shaped<'a, T, 2> {
    /// One row. It panics if there is no such row.
    #[track_caller]
    pub fn row(&self, row: usize) -> &'a [T] {
        self.at(row).as_slice()
    }
}

impl<T> ShapedMut<'_, T, 2> {
    /// One row. It panics if there is no such row.
    #[track_caller]
    pub fn row(&self, row: usize) -> &[T] {
        self.as_shaped().row(row)
    }

    /// Like [`ShapedMut::row`], for writing.
    #[track_caller]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        let row = self.at_mut(row);
        // SAFETY: the last axis has no gaps.
        unsafe { intrinsics::slice_mut(row.start, row.shape[0]) }
    }
}

macro_rules! inner_arrays {
    ($($rank:literal $inner:literal: $($axis:literal)*;)*) => {$(
        impl<'a, T> Shaped<'a, T, $rank> {
            /// The array at one index of the first axis. It panics if that is past the end.
            #[track_caller]
            pub fn at(&self, index: usize) -> Shaped<'a, T, $inner> {
                intrinsics::check_axes([index], [self.shape[0]]);
                let start = offset(self.start, index * self.strides[0]);
                let (shape, strides) = ([$(self.shape[$axis]),*], [$(self.strides[$axis]),*]);
                Shaped { start, shape, strides, borrow: PhantomData }
            }
        }

        impl<T> ShapedMut<'_, T, $rank> {
            /// The array at one index of the first axis. It panics if that is past the end.
            #[track_caller]
            pub fn at(&self, index: usize) -> Shaped<'_, T, $inner> {
                self.as_shaped().at(index)
            }

            /// Like `at`, for writing.
            #[track_caller]
            pub fn at_mut(&mut self, index: usize) -> ShapedMut<'_, T, $inner> {
                let Shaped { start, shape, strides, .. } = self.at(index);
                ShapedMut { start, shape, strides, borrow: PhantomData }
            }
        }
    )*};
}

inner_arrays! {
    2 1: 1;
    3 2: 1 2;
    4 3: 1 2 3;
    5 4: 1 2 3 4;
    6 5: 1 2 3 4 5;
}
