//! Each value makes the same calls on a hasher as it does on the host, since a hasher can tell one long write
//! from several short ones.

use core::marker::PhantomData;

use super::cmp::Reverse;
use super::num::{NonZero, Saturating, Wrapping};
use super::ops;
use crate::intrinsics;

pub trait Hash {
    fn hash<H: Hasher>(&self, state: &mut H);

    fn hash_slice<H: Hasher>(items: &[Self], state: &mut H)
    where
        Self: Sized,
    {
        for item in items {
            Hash::hash(item, state);
        }
    }
}

/// Gives `$each` the name of each unsigned integer and of its method, and those of the signed one.
macro_rules! for_each_width {
    ($each:ident) => {
        $each!(u8 write_u8 i8 write_i8);
        $each!(u16 write_u16 i16 write_i16);
        $each!(u32 write_u32 i32 write_i32);
        $each!(u64 write_u64 i64 write_i64);
        $each!(u128 write_u128 i128 write_i128);
        $each!(usize write_usize isize write_isize);
    };
}

macro_rules! writes {
    ($unsigned:ident $write:ident $signed:ident $write_signed:ident) => {
        fn $write(&mut self, value: $unsigned) {
            self.write(&value.to_ne_bytes());
        }

        fn $write_signed(&mut self, value: $signed) {
            self.$write(value as $unsigned);
        }
    };
}

pub trait Hasher {
    fn finish(&self) -> u64;
    fn write(&mut self, bytes: &[u8]);

    for_each_width!(writes);
}

macro_rules! forwarded {
    ($($ty:ident $write:ident)*) => {$(
        fn $write(&mut self, value: $ty) {
            H::$write(*self, value);
        }
    )*};
}

impl<H: Hasher + ?Sized> Hasher for &mut H {
    fn finish(&self) -> u64 {
        H::finish(*self)
    }

    fn write(&mut self, bytes: &[u8]) {
        H::write(*self, bytes);
    }

    for_each_width!(forwarded);
}

pub trait BuildHasher {
    type Hasher: Hasher;

    fn build_hasher(&self) -> Self::Hasher;

    fn hash_one<T: Hash>(&self, value: T) -> u64
    where
        Self: Sized,
    {
        let mut state = self.build_hasher();
        Hash::hash(&value, &mut state);
        state.finish()
    }
}

pub struct BuildHasherDefault<H>(PhantomData<H>);

impl<H> BuildHasherDefault<H> {
    pub fn new() -> Self {
        Self(PhantomData)
    }
}

impl<H> Default for BuildHasherDefault<H> {
    fn default() -> Self {
        Self::new()
    }
}

impl<H> Clone for BuildHasherDefault<H> {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl<H: Default + Hasher> BuildHasher for BuildHasherDefault<H> {
    type Hasher = H;

    fn build_hasher(&self) -> H {
        H::default()
    }
}

macro_rules! integers {
    ($($ty:ident $write:ident)*) => {$(
        impl Hash for $ty {
            fn hash<H: Hasher>(&self, state: &mut H) {
                state.$write(*self);
            }

            #[allow(unsafe_code)]
            fn hash_slice<H: Hasher>(items: &[$ty], state: &mut H) {
                let (start, len) = (intrinsics::start(items), items.len() * ($ty::BITS / 8) as usize);
                // SAFETY: these are the slice's bytes, and an integer has no padding.
                state.write(unsafe { intrinsics::slice(intrinsics::recast::<$ty, u8>(start), len) });
            }
        }
    )*};
}

for_each_width!(integers);

/// Each hashes the values in the braces, in order.
macro_rules! as_parts {
    ($([$($params:tt)*] $ty:ty, |$this:tt| { $($part:expr),* })*) => {$(
        impl<$($params)*> Hash for $ty {
            fn hash<H: Hasher>(&self, _state: &mut H) {
                let $this = self;
                $(Hash::hash(&$part, _state);)*
            }
        }
    )*};
}

as_parts! {
    [] (), |_| {}
    [T: ?Sized] PhantomData<T>, |_| {}
    [] bool, |it| { *it as u8 }
    [] core::cmp::Ordering, |it| { *it as i8 }
    [T: ?Sized + Hash] &T, |it| { **it }
    [T: ?Sized + Hash] &mut T, |it| { **it }
    [T: Hash, const N: usize] [T; N], |it| { *it.as_slice() }
    [T: Hash] Reverse<T>, |it| { it.0 }
    [T: Hash] Wrapping<T>, |it| { it.0 }
    [T: Hash] Saturating<T>, |it| { it.0 }
    [T: Hash + Copy] NonZero<T>, |it| { it.get() }
    [T: Hash] ops::Range<T>, |it| { it.start, it.end }
    [T: Hash] ops::RangeInclusive<T>, |it| { it.start, it.end, it.is_exhausted }
    [T: Hash] ops::RangeFrom<T>, |it| { it.start }
    [T: Hash] ops::RangeTo<T>, |it| { it.end }
}

impl<T: Hash> Hash for [T] {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.len());
        T::hash_slice(self, state);
    }
}

impl<T: Hash> Hash for Option<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_isize(self.is_some() as isize);
        if let Some(value) = self {
            T::hash(value, state);
        }
    }
}

impl<T: Hash, E: Hash> Hash for Result<T, E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_isize(self.is_err() as isize);
        match self {
            Ok(value) => T::hash(value, state),
            Err(error) => E::hash(error, state),
        }
    }
}
