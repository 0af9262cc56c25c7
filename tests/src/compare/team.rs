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

/// What a warp and a block both have.
macro_rules! collectives {
    ($group:ident) => {
        use super::*;

        /// The values of the threads that have not returned, and how many of those come before this one.
        fn live<T: Value>(value: T) -> (Vec<T>, usize) {
            let (position, group) = (POSITION.get(), POSITION.get().$group());
            let all = gather(group.clone(), value);
            let earlier = all[..position.thread - group.start].iter().flatten().count();
            (all.into_iter().flatten().collect(), earlier)
        }

        pub fn sync() {
            live(());
        }

        pub fn any(vote: bool) -> bool {
            live(vote).0.contains(&true)
        }

        pub fn all(vote: bool) -> bool {
            !any(!vote)
        }

        pub fn reduce<T: Value>(value: T, join: impl Fn(T, T) -> T) -> T {
            live(value).0.into_iter().reduce(join).expect("its own value")
        }

        pub fn sum<T: Value + Add<Output = T>>(value: T) -> T {
            reduce(value, T::add)
        }

        pub fn min<T: Value + PartialOrd>(value: T) -> T {
            reduce(value, |a, b| if b < a { b } else { a })
        }

        pub fn max<T: Value + PartialOrd>(value: T) -> T {
            reduce(value, |a, b| if b > a { b } else { a })
        }

        pub fn scan<T: Value>(value: T, join: impl Fn(T, T) -> T) -> T {
            let (all, earlier) = live(value);
            all.into_iter().take(earlier + 1).reduce(join).expect("its own value")
        }

        pub fn prefix_sum<T: Value + Default + Add<Output = T>>(value: T) -> T {
            let (all, earlier) = live(value);
            all.into_iter().take(earlier).fold(T::default(), T::add)
        }
    };
}

pub mod block {
    collectives!(whole_block);

    pub fn idx() -> Dim3 {
        dim3([POSITION.get().block, 0, 0])
    }

    pub fn dim() -> Dim3 {
        dim3(POSITION.get().sides)
    }

    pub fn count(vote: bool) -> u32 {
        sum(u32::from(vote))
    }
}

pub mod warp {
    collectives!(warp);

    pub fn lane() -> u32 {
        POSITION.get().thread as u32 % 32
    }

    pub fn ballot(vote: bool) -> u32 {
        sum(u32::from(vote) << lane())
    }

    fn from<T: Value>(value: T, lane: u32) -> T {
        gather(POSITION.get().warp(), value).get(lane as usize).copied().flatten().unwrap_or(value)
    }

    pub fn shuffle<T: Value>(value: T, lane: u32) -> T {
        from(value, lane % 32)
    }

    pub fn shuffle_up<T: Value>(value: T, distance: u32) -> T {
        from(value, lane().wrapping_sub(distance % 32))
    }

    pub fn shuffle_down<T: Value>(value: T, distance: u32) -> T {
        from(value, lane() + distance % 32)
    }

    pub fn shuffle_xor<T: Value>(value: T, mask: u32) -> T {
        from(value, lane() ^ (mask % 32))
    }
}
