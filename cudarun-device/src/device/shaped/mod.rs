//! Arrays with a shape: all that makes a reference into one, each beside its check.
//!
//! Every index within `shape` leads to an element that is borrowed for `'a`. In a [`ShapedMut`], no two lead to the same.

#![allow(unsafe_code)]

#[cfg(not(kernel))]
mod host;
mod parts;

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::intrinsics::{self, offset};

/// A kernel's read-only array of `D` axes. The host makes one with `x.shaped([height, width])`.
///
/// `x[[row, col]]` checks each index against its own axis. Neighbours along the last axis are neighbours in memory.
///
/// ```
/// # use cudarun_device::device::Shaped;
/// fn trace(x: Shaped<f32, 2>) -> f32 {
///     let [height, width] = x.shape();
///     (0..height.min(width)).map(|i| x[[i, i]]).sum()
/// }
///
/// assert_eq!(trace(Shaped::new(&[1.0, 2.0, 3.0, 4.0], [2, 2])), 5.0);
/// ```
pub struct Shaped<'a, T, const D: usize> {
    // The compiler fills these fields in this order, in both types.
    pub(crate) start: *mut T,
    pub(crate) shape: [usize; D],
    /// In elements. The last is 1.
    pub(crate) strides: [usize; D],
    borrow: PhantomData<&'a T>,
}

/// A [`Shaped`] that may be written. The host makes one with `y.shaped_mut([height, width])`.
///
/// [`grid::each`](super::grid::each) gives each of its elements to one thread.
pub struct ShapedMut<'a, T, const D: usize> {
    pub(crate) start: *mut T,
    pub(crate) shape: [usize; D],
    pub(crate) strides: [usize; D],
    borrow: PhantomData<&'a mut T>,
}

impl<T, const D: usize> Clone for Shaped<'_, T, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for Shaped<'_, T, D> {}

/// The strides of an array that has no gaps and `len` elements.
#[track_caller]
fn packed<const D: usize>(shape: [usize; D], len: usize) -> [usize; D] {
    assert!(D != 0, "a shape has at least one axis");
    let (mut strides, mut count) = ([1; D], 1usize);
    for axis in (0..D).rev() {
        strides[axis] = count;
        count = count.saturating_mul(shape[axis]);
    }
    assert!(
        count == len && len != usize::MAX,
        "the shape has {count} elements but the len is {len}"
    );
    strides
}

/// Whether each index is less than the size of its axis.
pub(super) fn contains<const D: usize>(shape: [usize; D], index: [usize; D]) -> bool {
    let mut is_inside = true;
    for axis in 0..D {
        is_inside &= index[axis] < shape[axis];
    }
    is_inside
}

macro_rules! reading {
    ($name:ident $start:ident $($mut:tt)?) => {
        impl<'a, T, const D: usize> $name<'a, T, D> {
            /// Gives a shape to a slice, such as shared memory. The last index varies fastest.
            ///
            /// # Panics
            ///
            /// Unless the product of the sizes is the slice's length.
            #[track_caller]
            pub fn new(elements: &'a $($mut)? [T], shape: [usize; D]) -> Self {
                let strides = packed(shape, elements.len());
                Self { start: intrinsics::$start(elements), shape, strides, borrow: PhantomData }
            }

            /// The size of each axis, outermost first.
            pub fn shape(&self) -> [usize; D] {
                self.shape
            }

            /// The number of elements.
            pub fn len(&self) -> usize {
                let mut len = 1usize;
                for axis in 0..D {
                    len = len.wrapping_mul(self.shape[axis]);
                }
                len
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                !contains(self.shape, [0; D])
            }

            /// Where an element is, if the index is within the shape.
            pub(super) fn address(&self, index: [usize; D]) -> *mut T {
                offset(self.start, intrinsics::position(index, self.strides))
            }
        }

        impl<T, const D: usize> Index<[usize; D]> for $name<'_, T, D> {
            type Output = T;

            #[track_caller]
            fn index(&self, index: [usize; D]) -> &T {
                intrinsics::check_axes(index, self.shape);
                // SAFETY: it is within the shape, as checked or as the `unsafe` kernel promises.
                unsafe { intrinsics::reference(self.address(index)) }
            }
        }
    };
}

reading!(Shaped start);
reading!(ShapedMut start_mut mut);

impl<T, const D: usize> IndexMut<[usize; D]> for ShapedMut<'_, T, D> {
    #[track_caller]
    fn index_mut(&mut self, index: [usize; D]) -> &mut T {
        intrinsics::check_axes(index, self.shape);
        // SAFETY: it is within the shape, as checked or as the `unsafe` kernel promises.
        unsafe { intrinsics::reference_mut(self.address(index)) }
    }
}

impl<'a, T, const D: usize> Shaped<'a, T, D> {
    /// The element, or `None` if an index is past the end of its axis.
    pub fn get(&self, index: [usize; D]) -> Option<&'a T> {
        if !contains(self.shape, index) {
            return None;
        }
        // SAFETY: it is within the shape.
        Some(unsafe { intrinsics::reference(self.address(index)) })
    }
}

impl<T, const D: usize> ShapedMut<'_, T, D> {
    /// The element, or `None` if an index is past the end of its axis.
    pub fn get(&self, index: [usize; D]) -> Option<&T> {
        self.as_shaped().get(index)
    }

    /// Like [`ShapedMut::get`], for writing.
    pub fn get_mut(&mut self, index: [usize; D]) -> Option<&mut T> {
        if !contains(self.shape, index) {
            return None;
        }
        // SAFETY: it is within the shape.
        Some(unsafe { intrinsics::reference_mut(self.address(index)) })
    }

    /// Lends the array to a helper that only reads it.
    pub fn as_shaped(&self) -> Shaped<'_, T, D> {
        Shaped { start: self.start, shape: self.shape, strides: self.strides, borrow: PhantomData }
    }

    /// Lends the array to what would otherwise consume it.
    pub fn reborrow(&mut self) -> ShapedMut<'_, T, D> {
        let (start, shape, strides) = (self.start, self.shape, self.strides);
        ShapedMut { start, shape, strides, borrow: PhantomData }
    }
}
