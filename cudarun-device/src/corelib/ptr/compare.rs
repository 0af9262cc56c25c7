//! Pointers are ordered by their addresses. A kernel orders only thin ones.

use core::cmp::Ordering;

use super::NonNull;
use crate::corelib::cmp::{Eq, Ord, PartialEq, PartialOrd};
use crate::intrinsics::{precedes, thin};

macro_rules! by_address {
    ($($ty:ty, |$it:ident| $pointer:expr;)*) => {$(
        impl<T: ?Sized> PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                let pointer = |$it: Self| $pointer;
                super::eq::<T>(pointer(*self), pointer(*other))
            }
        }

        impl<T: ?Sized> Eq for $ty {}

        impl<T> PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(Ord::cmp(self, other))
            }

            fn lt(&self, other: &Self) -> bool {
                let pointer = |$it: Self| thin::<T>($pointer);
                precedes(pointer(*self), pointer(*other))
            }

            fn le(&self, other: &Self) -> bool {
                !PartialOrd::lt(other, self)
            }

            fn gt(&self, other: &Self) -> bool {
                PartialOrd::lt(other, self)
            }

            fn ge(&self, other: &Self) -> bool {
                !PartialOrd::lt(self, other)
            }
        }

        impl<T> Ord for $ty {
            fn cmp(&self, other: &Self) -> Ordering {
                Ord::cmp(&PartialOrd::lt(other, self), &PartialOrd::lt(self, other))
            }
        }
    )*};
}

by_address! {
    *const T, |it| it;
    *mut T, |it| it;
    NonNull<T>, |it| it.as_ptr();
}
