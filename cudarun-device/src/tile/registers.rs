//! Lists of a thread's values, whose lengths follow from the block's size.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use crate::intrinsics::{self, repeat};

/// This thread's elements of a tile, in the order of [`Spread::place`](super::spread::Spread::place). With no
/// columns it has one for each of its rows. The compiler lays it out.
pub struct Registers<T, const R: usize, const C: usize>(PhantomData<T>);

impl<T, const R: usize, const C: usize> Clone for Registers<T, R, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const R: usize, const C: usize> Copy for Registers<T, R, C> {}

/// Values in local memory, which become registers if each index is a constant. No index is checked: each comes from
/// the same sizes as the length did.
pub struct Room<T>(pub *mut T);

impl<T> Clone for Room<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Room<T> {}

impl<T> Room<T> {
    pub fn new(count: u32) -> Self {
        Self(intrinsics::room::<T>(count))
    }

    pub fn from_fn(count: u32, mut element: impl FnMut(u32) -> T) -> Self {
        let room = Self::new(count);
        repeat(count, |index| room.set(index, element(index)));
        room
    }

    pub fn get(self, index: u32) -> T {
        // SAFETY: see the type.
        unsafe { intrinsics::get_at(self.0, index) }
    }

    pub fn set(self, index: u32, value: T) {
        // SAFETY: see the type.
        unsafe { intrinsics::set_at(self.0, index, value) }
    }

    /// Those from `index` on.
    pub fn skip(self, index: u32) -> Self {
        Self(intrinsics::offset(self.0, index as usize))
    }
}
