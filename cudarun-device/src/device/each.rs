//! Shares out the elements of an output among the grid's threads.
//!
//! If the grid has a thread for each element with the last axis along x, the one before it along y and the others along
//! z, then each thread takes the element at its own place. A grid is short along y, so a matrix's rows go on in the
//! blocks along z. Under any other grid the threads are numbered, and take turns through the elements in order.

#![allow(unsafe_code)]

use super::ShapedMut;
use super::shaped::contains;
use crate::intrinsics::{
    self, block_dim, block_idx, grid_dim, is_proved, offset, require_device, thread_idx,
};

/// What [`each`] can go through: a `&mut [T]`, a [`ShapedMut`], or a tuple of two to four that have one shape. `D` is its rank.
#[diagnostic::on_unimplemented(
    message = "`grid::each` cannot go through a `{Self}`",
    label = "expected a `&mut [T]`, a `ShapedMut`, or a tuple of those with one rank",
    note = "it is for a kernel's outputs; read the inputs at the index that it gives"
)]
pub trait Output<const D: usize> {
    /// A `usize` for a slice, and otherwise a `[usize; D]`.
    type Index;
    /// A `&mut T`, or a tuple of them.
    type Element;

    #[doc(hidden)]
    fn __shape(&self) -> [usize; D];

    /// Tells the compiler of it, which answers whether a fitted grid has its axes.
    #[doc(hidden)]
    fn __is_fitted(&self) -> bool;

    #[doc(hidden)]
    fn __index(index: [usize; D]) -> Self::Index;

    /// # Safety
    ///
    /// The index is within the shape, and no earlier call had it.
    #[doc(hidden)]
    unsafe fn __take(&mut self, index: [usize; D]) -> Self::Element;
}

impl<'a, T> Output<1> for &'a mut [T] {
    type Index = usize;
    type Element = &'a mut T;

    fn __shape(&self) -> [usize; 1] {
        [intrinsics::len::<T>(self)]
    }

    fn __is_fitted(&self) -> bool {
        intrinsics::covers(intrinsics::start::<T>(self), 1, size_of::<T>())
    }

    fn __index(index: [usize; 1]) -> usize {
        index[0]
    }

    unsafe fn __take(&mut self, index: [usize; 1]) -> &'a mut T {
        // SAFETY: the caller's promise.
        unsafe { intrinsics::reference_mut(offset(intrinsics::start_mut::<T>(self), index[0])) }
    }
}

impl<'a, T, const D: usize> Output<D> for ShapedMut<'a, T, D> {
    type Index = [usize; D];
    type Element = &'a mut T;

    fn __shape(&self) -> [usize; D] {
        self.shape
    }

    fn __is_fitted(&self) -> bool {
        intrinsics::covers(self.start, D, size_of::<T>())
    }

    fn __index(index: [usize; D]) -> [usize; D] {
        index
    }

    unsafe fn __take(&mut self, index: [usize; D]) -> &'a mut T {
        // SAFETY: the caller's promise, and no other index leads to this element.
        unsafe { intrinsics::reference_mut(self.address(index)) }
    }
}

#[track_caller]
fn check_same<const D: usize>(first: [usize; D], other: [usize; D]) {
    for axis in 0..D {
        let (size, found) = (first[axis], other[axis]);
        assert!(
            size == found,
            "the outputs of `grid::each` differ in shape: axis {axis} has size {size} in one and {found} in another"
        );
    }
}

macro_rules! tuple {
    ($($other:ident $field:tt)*) => {
        impl<A: Output<D>, $($other: Output<D>,)* const D: usize> Output<D> for (A, $($other),*) {
            type Index = A::Index;
            type Element = (A::Element, $($other::Element),*);

            #[track_caller]
            fn __shape(&self) -> [usize; D] {
                let shape = self.0.__shape();
                $(check_same(shape, self.$field.__shape());)*
                shape
            }

            fn __is_fitted(&self) -> bool {
                self.0.__is_fitted()
            }

            fn __index(index: [usize; D]) -> A::Index {
                A::__index(index)
            }

            unsafe fn __take(&mut self, index: [usize; D]) -> Self::Element {
                // SAFETY: the caller's promise, and all have that shape.
                unsafe { (self.0.__take(index), $(self.$field.__take(index)),*) }
            }
        }
    };
}

tuple!(B 1);
tuple!(B 1 C 2);
tuple!(B 1 C 2 E 3);

/// This thread's elements of an output, from [`each`].
#[cfg_attr(not(kernel), derive(Debug))]
#[must_use = "it does nothing until a loop goes through it"]
pub struct Each<A, const D: usize> {
    output: A,
    shape: [usize; D],
    /// Whether the thread takes only the element at its own place.
    is_placed: bool,
    is_done: bool,
    /// Otherwise, how many elements come before its next one, and how many threads there are.
    turn: usize,
    threads: usize,
}

/// Gives each element of an output to exactly one thread of the grid, with its index. So no two threads write the same one.
///
/// It is right under any grid and block, and fastest under `gpu.fitted()`, which usually gives a thread one element. Every
/// thread must come to the call, with the same output. Shared memory, a local array, or a part that is chosen by the
/// thread's or the block's position is a compile error.
///
/// ```
/// # use cudarun_device::device::{Shaped, ShapedMut, grid};
/// fn double(y: &mut [f32]) {
///     for (_, out) in grid::each(y) {
///         *out *= 2.0;
///     }
/// }
///
/// fn transpose(x: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
///     for ([row, col], out) in grid::each(y) {
///         *out = x[[col, row]];
///     }
/// }
///
/// fn polar(angles: &[f32], x: &mut [f32], y: &mut [f32]) {
///     for (i, (x, y)) in grid::each((x, y)) {
///         (*y, *x) = angles[i].sin_cos();
///     }
/// }
/// ```
///
/// # Panics
///
/// If the outputs in a tuple differ in shape.
#[doc(alias("grid-stride loop", "parallel_for"))]
#[track_caller]
pub fn each<A: Output<D>, const D: usize>(output: A) -> Each<A, D> {
    require_device("grid::each");
    let shape = output.__shape();
    let (mut width, mut height, mut depth) = (1, 1, 1usize);
    for size in shape {
        (width, height, depth) = (size, width, depth.wrapping_mul(height));
    }
    let along_x = width <= threads(0);
    let (along_y, along_z) = match D {
        1 => (threads(1) <= 1, threads(2) <= 1),
        2 => (height <= threads(1) * grid_dim(2) as usize, block_dim(2) <= 1),
        _ => (height <= threads(1), depth <= threads(2)),
    };
    // Where the launch's precondition says that it is so, there is no loop. Along one axis both ways give the same.
    let is_fitted = output.__is_fitted();
    let is_known = is_proved(is_fitted & along_x)
        & is_proved(is_fitted & along_y)
        & is_proved(is_fitted & along_z);
    let is_placed = is_known | ((D > 1) & along_x & along_y & along_z);

    let in_block = (thread_idx(2) * block_dim(1) + thread_idx(1)) * block_dim(0) + thread_idx(0);
    let block_size = (block_dim(0) * block_dim(1) * block_dim(2)) as usize;
    let block = row_of_blocks() * grid_dim(0) as usize + block_idx(0) as usize;
    let blocks = (grid_dim(2) * grid_dim(1)) as usize * grid_dim(0) as usize;
    // No array has so many elements that later blocks would get one, and this keeps the products from wrapping.
    let (block, blocks) = (block.min(1 << 48), blocks.min(1 << 48));
    let (turn, threads) = (block * block_size + in_block as usize, blocks * block_size);
    Each { output, shape, is_placed, is_done: false, turn, threads }
}

/// The grid's threads along an axis.
fn threads(axis: u32) -> usize {
    grid_dim(axis) as usize * block_dim(axis) as usize
}

fn row_of_blocks() -> usize {
    (block_idx(2) * grid_dim(1) + block_idx(1)) as usize
}

fn place(axis: u32) -> usize {
    block_idx(axis) as usize * block_dim(axis) as usize + thread_idx(axis) as usize
}

impl<A, const D: usize> Each<A, D> {
    /// The index of the thread's next element. It is outside the shape if there is none.
    fn next_index(&self) -> [usize; D] {
        let mut index = [0; D];
        if self.is_placed {
            // The sizes along z fit in 32 bits as its threads do, unless there are no elements.
            let mut rest = place(2) as u32;
            for back in 0..D {
                let size = (self.shape[D - 1 - back] as u32).max(1);
                index[D - 1 - back] = if back == 0 {
                    place(0)
                } else if D == 2 {
                    row_of_blocks() * block_dim(1) as usize + thread_idx(1) as usize
                } else if back == 1 {
                    place(1)
                } else if back == D - 1 {
                    rest as usize
                } else {
                    let own = rest % size;
                    rest /= size;
                    own as usize
                };
            }
        } else {
            let mut rest = self.turn;
            for back in 1..D {
                let size = self.shape[D - back].max(1);
                index[D - back] = rest % size;
                rest /= size;
            }
            index[0] = rest;
        }
        index
    }
}

impl<A: Output<D>, const D: usize> Iterator for Each<A, D> {
    type Item = (A::Index, A::Element);

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_done {
            return None;
        }
        let index = self.next_index();
        if !contains(self.shape, index) {
            return None;
        }
        (self.is_done, self.turn) = (self.is_placed, self.turn + self.threads);
        // SAFETY: it is within the shape, and is either the thread's only index or past all its earlier ones.
        Some((A::__index(index), unsafe { self.output.__take(index) }))
    }
}
