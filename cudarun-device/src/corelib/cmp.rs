use core::marker::PhantomData;

use super::Methods;
use crate::intrinsics;

#[cfg(not(kernel))]
pub use core::cmp::Ordering;

#[cfg(kernel)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(i8)]
pub enum Ordering {
    Less = -1,
    Equal = 0,
    Greater = 1,
}

macro_rules! signs {
    ($($name:ident $sign:tt)*) => {$(
        pub fn $name(this: Ordering) -> bool {
            (this as i32) $sign 0
        }
    )*};
}

impl Methods<Ordering> {
    signs!(is_eq == is_ne != is_lt < is_le <= is_gt > is_ge >=);

    pub fn reverse(this: Ordering) -> Ordering {
        Ord::cmp(&0, &(this as i32))
    }

    pub fn then(this: Ordering, other: Ordering) -> Ordering {
        if this.is_eq() { other } else { this }
    }

    pub fn then_with<F: FnOnce() -> Ordering>(this: Ordering, other: F) -> Ordering {
        if this.is_eq() { other() } else { this }
    }
}

pub trait PartialEq<Rhs: ?Sized = Self> {
    fn eq(&self, other: &Rhs) -> bool;

    fn ne(&self, other: &Rhs) -> bool {
        !PartialEq::eq(self, other)
    }
}

pub trait Eq: PartialEq {}

macro_rules! by_partial_cmp {
    ($($name:ident $test:ident)*) => {$(
        fn $name(&self, other: &Rhs) -> bool {
            matches!(PartialOrd::partial_cmp(self, other), Some(order) if order.$test())
        }
    )*};
}

pub trait PartialOrd<Rhs: ?Sized = Self>: PartialEq<Rhs> {
    fn partial_cmp(&self, other: &Rhs) -> Option<Ordering>;

    by_partial_cmp!(lt is_lt le is_le gt is_gt ge is_ge);

    /// Whether a tuple with this part is less than one with `other`, or else greater. `None` leaves it to later parts.
    fn __decides(&self, other: &Rhs, asks_less: bool) -> Option<bool> {
        match PartialOrd::partial_cmp(self, other) {
            Some(Ordering::Equal) => None,
            Some(order) => Some(order.is_lt() == asks_less),
            None => Some(false),
        }
    }
}

pub trait Ord: Eq + PartialOrd {
    fn cmp(&self, other: &Self) -> Ordering;

    fn max(self, other: Self) -> Self
    where
        Self: Sized,
    {
        if PartialOrd::lt(&other, &self) { self } else { other }
    }

    fn min(self, other: Self) -> Self
    where
        Self: Sized,
    {
        if PartialOrd::lt(&other, &self) { other } else { self }
    }

    fn clamp(self, least: Self, greatest: Self) -> Self
    where
        Self: Sized,
    {
        assert!(PartialOrd::le(&least, &greatest), "assertion failed: min <= max");
        if PartialOrd::lt(&self, &least) {
            least
        } else if PartialOrd::gt(&self, &greatest) {
            greatest
        } else {
            self
        }
    }
}

pub fn min<T: Ord>(a: T, b: T) -> T {
    Ord::min(a, b)
}

pub fn max<T: Ord>(a: T, b: T) -> T {
    Ord::max(a, b)
}

pub fn min_by<T, F: FnOnce(&T, &T) -> Ordering>(a: T, b: T, order: F) -> T {
    if order(&a, &b).is_gt() { b } else { a }
}

pub fn max_by<T, F: FnOnce(&T, &T) -> Ordering>(a: T, b: T, order: F) -> T {
    if order(&a, &b).is_gt() { a } else { b }
}

pub fn min_by_key<T, F: FnMut(&T) -> K, K: Ord>(a: T, b: T, mut key: F) -> T {
    if PartialOrd::lt(&key(&b), &key(&a)) { b } else { a }
}

pub fn max_by_key<T, F: FnMut(&T) -> K, K: Ord>(a: T, b: T, mut key: F) -> T {
    if PartialOrd::lt(&key(&b), &key(&a)) { a } else { b }
}

macro_rules! by_operator {
    ($($name:ident $sign:tt)*) => {$(
        fn $name(&self, other: &Self) -> bool {
            *self $sign *other
        }
    )*};
}

macro_rules! scalars {
    ($($ty:ident)*) => {$(
        impl PartialEq for $ty {
            by_operator!(eq == ne !=);
        }

        impl PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                let (is_less, is_greater) = (*self < *other, *self > *other);
                if (*self <= *other) | is_greater { Some(order(is_less, is_greater)) } else { None }
            }

            by_operator!(lt < le <= gt > ge >=);

            fn __decides(&self, other: &Self, asks_less: bool) -> Option<bool> {
                let holds = if asks_less { *self < *other } else { *self > *other };
                if *self == *other { None } else { Some(holds) }
            }
        }
    )*};
}

scalars!(bool f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

fn order(is_less: bool, is_greater: bool) -> Ordering {
    if is_less {
        Ordering::Less
    } else if is_greater {
        Ordering::Greater
    } else {
        Ordering::Equal
    }
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl Eq for $ty {}

        impl Ord for $ty {
            fn cmp(&self, other: &Self) -> Ordering {
                order(*self < *other, *self > *other)
            }

            fn max(self, other: Self) -> Self {
                intrinsics::max(self, other)
            }

            fn min(self, other: Self) -> Self {
                intrinsics::min(self, other)
            }

            fn clamp(self, least: Self, greatest: Self) -> Self {
                assert!(least <= greatest, "min > max. min = {least:?}, max = {greatest:?}");
                intrinsics::min(intrinsics::max(self, least), greatest)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl Eq for bool {}

impl Ord for bool {
    fn cmp(&self, other: &bool) -> Ordering {
        order(!*self & *other, *self & !*other)
    }
}

/// Compares what `$left` and `$right` give, for a type that only wraps or points at another.
macro_rules! through {
    ($of:ident, $rhs:ty, |$a:ident, $b:ident| $left:expr, $right:expr; $($name:ident $output:ty;)*) => {$(
        fn $name(&self, $b: &$rhs) -> $output {
            let $a = self;
            $of::$name(&$left, &$right)
        }
    )*};
}

macro_rules! references_equal {
    ($($left:ty, $right:ty;)*) => {$(
        impl<A: ?Sized + PartialEq<B>, B: ?Sized> PartialEq<$right> for $left {
            through!(PartialEq, $right, |a, b| **a, **b; eq bool; ne bool;);
        }
    )*};
}

references_equal!(&A, &B; &mut A, &mut B; &A, &mut B; &mut A, &B;);

macro_rules! references_ordered {
    ($left:ty, $right:ty) => {
        impl<A: ?Sized + PartialOrd<B>, B: ?Sized> PartialOrd<$right> for $left {
            through!(PartialOrd, $right, |a, b| **a, **b;
                partial_cmp Option<Ordering>; lt bool; le bool; gt bool; ge bool;);
        }

        impl<A: ?Sized + Eq> Eq for $left {}

        impl<A: ?Sized + Ord> Ord for $left {
            through!(Ord, Self, |a, b| **a, **b; cmp Ordering;);
        }
    };
}

references_ordered!(&A, &B);
references_ordered!(&mut A, &mut B);

#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct Reverse<T>(pub T);

impl<T: PartialEq> PartialEq for Reverse<T> {
    through!(PartialEq, Self, |a, b| a.0, b.0; eq bool;);
}

impl<T: Eq> Eq for Reverse<T> {}

impl<T: PartialOrd> PartialOrd for Reverse<T> {
    through!(PartialOrd, Self, |a, b| b.0, a.0;
        partial_cmp Option<Ordering>; lt bool; le bool; gt bool; ge bool;);
}

impl<T: Ord> Ord for Reverse<T> {
    through!(Ord, Self, |a, b| b.0, a.0; cmp Ordering;);
}

/// For a type with one value.
macro_rules! all_equal {
    ($(<$param:ident>)? for $ty:ty) => {
        impl $(<$param: ?Sized>)? PartialEq for $ty {
            fn eq(&self, _: &Self) -> bool {
                true
            }
        }

        impl $(<$param: ?Sized>)? Eq for $ty {}

        impl $(<$param: ?Sized>)? PartialOrd for $ty {
            fn partial_cmp(&self, _: &Self) -> Option<Ordering> {
                Some(Ordering::Equal)
            }
        }

        impl $(<$param: ?Sized>)? Ord for $ty {
            fn cmp(&self, _: &Self) -> Ordering {
                Ordering::Equal
            }
        }
    };
}

all_equal!(for ());
all_equal!(<T> for PhantomData<T>);
