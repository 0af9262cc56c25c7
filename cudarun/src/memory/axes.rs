//! Where the elements of an array with several axes lie in a slice.

use std::ops::{Range, RangeBounds};

use super::MOST_ELEMENTS;
use super::view::ends;
use crate::ordering::Strided;

/// Every element is in the slice, and the last stride is 1. No stride, and no product of some of the sizes, is over
/// [`MOST_ELEMENTS`]. A cut keeps all that true, and never makes two indices lead to one element.
#[derive(Clone, Copy)]
pub(super) struct Axes<const D: usize> {
    /// In elements, like the strides.
    pub offset: usize,
    pub shape: [usize; D],
    pub strides: [usize; D],
}

impl<const D: usize> Strided for Axes<D> {
    fn sizes_and_strides(&self) -> (&[usize], &[usize]) {
        (&self.shape, &self.strides)
    }
}

impl<const D: usize> Axes<D> {
    /// An empty axis does not excuse the others, since a kernel may count along those.
    #[inline]
    #[track_caller]
    fn count(shape: [usize; D]) -> usize {
        const { assert!(D > 0, "a shape has at least one axis") };
        assert!(
            shape.iter().fold(1, |count, &size| size.max(1).saturating_mul(count)) <= MOST_ELEMENTS,
            "shape {shape:?} is larger than any device holds; check how it was computed"
        );
        shape.iter().product()
    }

    #[inline]
    #[track_caller]
    pub fn packed(shape: [usize; D], len: usize) -> Self {
        let count = Self::count(shape);
        assert!(
            count == len,
            "shape {shape:?} has {count} elements, but the device slice has {len}"
        );
        let strides = std::array::from_fn(|axis| shape[axis + 1..].iter().product());
        Self { offset: 0, shape, strides }
    }

    #[track_caller]
    pub fn strided(shape: [usize; D], strides: [usize; D], len: usize) -> Self {
        let is_empty = Self::count(shape) == 0;
        assert!(
            strides[D - 1] == 1,
            "the last of the strides {strides:?} must be 1; add an axis of size 1 to skip elements"
        );
        assert!(
            strides.iter().all(|&stride| stride <= MOST_ELEMENTS),
            "the strides {strides:?} are larger than any device holds; check how they were computed"
        );
        let reach = |axis: usize| shape[axis].saturating_sub(1) as u128 * strides[axis] as u128;
        let needed = (0..D).map(reach).sum::<u128>() + 1;
        assert!(
            is_empty || needed <= len as u128,
            "shape {shape:?} with strides {strides:?} needs {needed} elements, but the device slice has {len}"
        );
        Self { offset: 0, shape, strides }
    }

    /// Where the elements are, if they are side by side and in order.
    pub fn run(&self) -> Option<Range<usize>> {
        let follows = |axis: usize| self.strides[axis] == self.shape[axis + 1..].iter().product();
        let count: usize = self.shape.iter().product();
        let is_run = count == 0 || (0..D).all(|axis| self.shape[axis] == 1 || follows(axis));
        is_run.then_some(self.offset..self.offset + count)
    }

    /// The size and the stride of the last axis.
    pub fn last(&self) -> (usize, usize) {
        (self.shape[D - 1], self.strides[D - 1])
    }

    /// Where each row starts, in order.
    pub fn row_starts(self) -> impl Iterator<Item = usize> {
        (0..self.shape[..D - 1].iter().product()).map(move |row: usize| {
            let step = |(start, rest): (usize, usize), axis: usize| {
                (start + rest % self.shape[axis] * self.strides[axis], rest / self.shape[axis])
            };
            (0..D - 1).rev().fold((self.offset, row), step).0
        })
    }

    /// Panics unless it is plain that no two indices lead to one element.
    #[track_caller]
    pub fn check_disjoint(&self) {
        let Self { shape, strides, .. } = *self;
        if shape.contains(&0) {
            return;
        }
        let mut axes: [_; D] = std::array::from_fn(|axis| (strides[axis], shape[axis]));
        axes.sort_unstable();
        let mut reach = 0;
        for (stride, size) in axes {
            assert!(
                size == 1 || stride > reach,
                "shape {shape:?} with strides {strides:?} may overlap itself, so it cannot be written; \
                 the stride {stride} must be more than {reach}"
            );
            reach += (size - 1) * stride;
        }
    }

    #[track_caller]
    fn size(&self, axis: usize) -> usize {
        assert!(axis < D, "there is no axis {axis} in shape {:?}", self.shape);
        self.shape[axis]
    }

    #[track_caller]
    pub fn narrowed(mut self, axis: usize, range: impl RangeBounds<usize>) -> Self {
        let size = self.size(axis);
        let (start, end) = ends(range, size);
        assert!(
            start <= end && end <= size as u128,
            "range {start}..{end} is out of bounds for axis {axis} of shape {:?}",
            self.shape
        );
        self.shape[axis] = (end - start) as usize;
        // An empty part could otherwise start outside the slice.
        if !self.shape.contains(&0) {
            self.offset += start as usize * self.strides[axis];
        }
        self
    }

    #[track_caller]
    fn check_outer(&self, axis: usize) {
        self.size(axis);
        assert!(
            axis < D - 1,
            "axis {axis} is the last of shape {:?}, whose elements are neighbours, so it must stay the last",
            self.shape
        );
    }

    #[track_caller]
    pub fn swapped(mut self, a: usize, b: usize) -> Self {
        if a != b || a >= D {
            self.check_outer(a);
            self.check_outer(b);
        }
        self.shape.swap(a, b);
        self.strides.swap(a, b);
        self
    }

    /// `E` is one less than `D`.
    #[track_caller]
    pub fn without<const E: usize>(self, axis: usize, index: usize) -> Axes<E> {
        self.check_outer(axis);
        assert!(
            index < self.shape[axis],
            "index {index} is out of bounds for axis {axis} of shape {:?}",
            self.shape
        );
        let Self { offset, shape, strides } = self.narrowed(axis, index..=index);
        let others = |all: [usize; D]| std::array::from_fn(|at| all[at + usize::from(at >= axis)]);
        Axes { offset, shape: others(shape), strides: others(strides) }
    }
}
