//! What `cudarun::device` means to the host's copy of a program whose threads work together. It follows the
//! documentation, and shares no code with the real one.

use std::cell::UnsafeCell;
use std::ops::{Add, Index, IndexMut};
use std::sync::Arc;

use super::together::{POSITION, TURN, gather};

pub trait Value: Copy + Send + Sync + 'static {}

impl<T: Copy + Send + Sync + 'static> Value for T {}

/// A slice that all the threads of a block can write.
#[derive(Clone)]
pub struct Memory<T>(Arc<[UnsafeCell<T>]>);

// SAFETY: a block's threads run one at a time, under a lock. A generated program keeps no reference to an element
// beyond one load or store, and only a collective gives the lock up.
unsafe impl<T: Send> Send for Memory<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Send> Sync for Memory<T> {}

impl<T: Copy> Memory<T> {
    pub(super) fn new(values: &[T]) -> Self {
        Self(values.iter().copied().map(UnsafeCell::new).collect())
    }

    pub(super) fn to_vec(&self) -> Vec<T> {
        (0..self.0.len()).map(|at| self[at]).collect()
    }
}

impl<T> Index<usize> for Memory<T> {
    type Output = T;

    fn index(&self, at: usize) -> &T {
        // SAFETY: as for `Send`.
        unsafe { &*self.0[at].get() }
    }
}

impl<T> IndexMut<usize> for Memory<T> {
    fn index_mut(&mut self, at: usize) -> &mut T {
        // SAFETY: as for `Send`.
        unsafe { &mut *self.0[at].get() }
    }
}

pub trait Array {
    type Element: Value + Default;
    const LEN: usize;
}

impl<T: Value + Default, const N: usize> Array for [T; N] {
    type Element = T;
    const LEN: usize = N;
}

pub fn shared<A: Array>() -> Memory<A::Element> {
    let mut position = POSITION.get();
    position.arrays += 1;
    POSITION.set(position);
    TURN.with_borrow_mut(|block| {
        let arrays = &mut block.as_mut().expect("a thread of a block").shared;
        if arrays.len() < position.arrays {
            arrays.push(Box::new(Memory::new(&vec![A::Element::default(); A::LEN])));
        }
        arrays[position.arrays - 1].downcast_ref().cloned().expect("all ask for the same arrays")
    })
}

pub struct Dim3 {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

fn dim3(sides: [usize; 3]) -> Dim3 {
    let [x, y, z] = sides.map(|side| side as u32);
    Dim3 { x, y, z }
}

pub mod thread {
    pub fn idx() -> super::Dim3 {
        let position = super::POSITION.get();
        let (at, [width, height, _]) = (position.thread, position.sides);
        super::dim3([at % width, at / width % height, at / width / height])
    }
}

pub mod atomic {
    macro_rules! operations {
        ($($name:ident: $join:expr),*) => {$(
            pub fn $name(at: &mut u32, value: u32) {
                *at = $join(*at, value);
            }
        )*};
    }

    operations!(add: u32::wrapping_add, min: u32::min, max: u32::max);
    operations!(or: std::ops::BitOr::bitor, xor: std::ops::BitXor::bitxor);
}

/// The `WIDTH` neighbours that this thread is among.
#[derive(Clone, Copy)]
pub struct Part<const WIDTH: usize>;

/// Defines the methods of a [`Part`], and the same as functions for a warp and for a block.
macro_rules! collectives {
    ($(fn $name:ident $([$($generics:tt)*])? ($this:ident $(, $param:ident: $ty:ty)*) -> $result:ty $body:block)*) => {
        impl<const WIDTH: usize> Part<WIDTH> {
            $(pub fn $name<$($($generics)*)?>($this, $($param: $ty),*) -> $result $body)*
        }

        pub mod warp {
            use super::*;

            pub fn part<const WIDTH: usize>() -> Part<WIDTH> {
                Part
            }

            $(pub fn $name<$($($generics)*)?>($($param: $ty),*) -> $result {
                Part::<32>.$name($($param),*)
            })*
        }

        pub mod block {
            use super::*;

            pub fn idx() -> Dim3 {
                dim3([POSITION.get().block, 0, 0])
            }

            pub fn dim() -> Dim3 {
                dim3(POSITION.get().sides)
            }

            $(pub fn $name<$($($generics)*)?>($($param: $ty),*) -> $result {
                Part::<1024>.$name($($param),*)
            })*
        }
    };
}

impl<const WIDTH: usize> Part<WIDTH> {
    /// The value of each lane that has not returned.
    fn gather<T: Value>(self, value: T) -> Vec<Option<T>> {
        gather(POSITION.get().group(WIDTH), value)
    }

    /// Joins those of the lanes below `end`.
    fn join<T: Value>(self, value: T, end: u32, join: impl Fn(T, T) -> T) -> Option<T> {
        self.gather(value).into_iter().take(end as usize).flatten().reduce(join)
    }

    fn from<T: Value>(self, value: T, lane: u32) -> T {
        self.gather(value).get(lane as usize).copied().flatten().unwrap_or(value)
    }
}

collectives! {
    fn lane(self) -> u32 {
        (POSITION.get().thread % WIDTH) as u32
    }

    fn sync(self) -> () {
        self.gather(());
    }

    fn count(self, vote: bool) -> u32 {
        self.sum(u32::from(vote))
    }

    fn any(self, vote: bool) -> bool {
        self.count(vote) > 0
    }

    fn all(self, vote: bool) -> bool {
        !self.any(!vote)
    }

    fn ballot(self, vote: bool) -> u32 {
        self.sum(u32::from(vote) << self.lane())
    }

    fn match_any[T: Value + PartialEq](self, value: T) -> u32 {
        self.gather(value).into_iter().rev().fold(0, |bits, it| bits * 2 + u32::from(it == Some(value)))
    }

    fn reduce[T: Value](self, value: T, join: impl Fn(T, T) -> T) -> T {
        self.join(value, u32::MAX, join).expect("its own value")
    }

    fn sum[T: Value + Add<Output = T>](self, value: T) -> T {
        self.reduce(value, T::add)
    }

    fn min[T: Value + PartialOrd](self, value: T) -> T {
        self.reduce(value, |a, b| if b < a { b } else { a })
    }

    fn max[T: Value + PartialOrd](self, value: T) -> T {
        self.reduce(value, |a, b| if b > a { b } else { a })
    }

    fn scan[T: Value](self, value: T, join: impl Fn(T, T) -> T) -> T {
        self.join(value, self.lane() + 1, join).expect("its own value")
    }

    fn prefix_sum[T: Value + Default + Add<Output = T>](self, value: T) -> T {
        self.join(value, self.lane(), T::add).unwrap_or_default()
    }

    fn shuffle[T: Value](self, value: T, lane: u32) -> T {
        self.from(value, lane % WIDTH as u32)
    }

    fn shuffle_up[T: Value](self, value: T, distance: u32) -> T {
        self.from(value, self.lane().wrapping_sub(distance % WIDTH as u32))
    }

    fn shuffle_down[T: Value](self, value: T, distance: u32) -> T {
        self.from(value, self.lane() + distance % WIDTH as u32)
    }

    fn shuffle_xor[T: Value](self, value: T, mask: u32) -> T {
        self.from(value, self.lane() ^ (mask % WIDTH as u32))
    }
}
