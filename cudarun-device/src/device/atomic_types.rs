//! The types that have atomics, and the instructions that each uses.

use std::ops::{BitAnd, BitOr, BitXor};

use super::Number;
use crate::intrinsics::{self, acquire, relaxed_compare_and_swap, relaxed_load};

/// What [`atomic`](super::atomic) works on: the floats, and the integers of 32 and 64 bits.
#[diagnostic::on_unimplemented(
    message = "a GPU has no atomics for `{Self}`",
    label = "use a float, or an integer of 32 or 64 bits"
)]
pub trait Atomic: Number {
    #[doc(hidden)]
    fn atomic_fetch(at: &mut Self) -> Self;

    /// What was there, and whether its bits were those expected.
    #[doc(hidden)]
    fn atomic_compare_exchange(at: &mut Self, expected: Self, new: Self) -> (Self, bool);

    #[doc(hidden)]
    fn atomic_fetch_add(at: &mut Self, value: Self) -> Self {
        intrinsics::atomic_add(at, value)
    }

    #[doc(hidden)]
    fn atomic_fetch_min(at: &mut Self, value: Self) -> Self;

    #[doc(hidden)]
    fn atomic_fetch_max(at: &mut Self, value: Self) -> Self;

    #[doc(hidden)]
    fn atomic_fetch_replace(at: &mut Self, value: Self) -> Self;

    #[doc(hidden)]
    fn atomic_put(at: &mut Self, value: Self) {
        Self::atomic_fetch_replace(at, value);
    }
}

/// What the atomics on bits work on: the integers of 32 and 64 bits.
pub trait AtomicInt:
    Atomic + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl AtomicInt for $ty {}

        impl Atomic for $ty {
            #[inline]
            fn atomic_fetch(at: &mut Self) -> Self {
                intrinsics::atomic_load(at)
            }

            #[inline]
            fn atomic_compare_exchange(at: &mut Self, expected: Self, new: Self) -> (Self, bool) {
                let old = intrinsics::atomic_compare_and_swap(at, new, expected);
                (old, old == expected)
            }

            #[inline]
            fn atomic_fetch_min(at: &mut Self, value: Self) -> Self {
                intrinsics::atomic_min(at, value)
            }

            #[inline]
            fn atomic_fetch_max(at: &mut Self, value: Self) -> Self {
                intrinsics::atomic_max(at, value)
            }

            #[inline]
            fn atomic_fetch_replace(at: &mut Self, value: Self) -> Self {
                intrinsics::atomic_swap(at, value)
            }
        }
    )*};
}

integers!(i32 i64 isize u32 u64 usize);

/// Atomics that no instruction does, each as a loop that orders nothing. Only a caller that uses the result pays
/// for the order.
macro_rules! retried {
    ($bits:ident $load:ident $exchange:ident $acquire:ident; $($name:ident $change:expr;)*) => {$(
        #[inline]
        fn $name(at: &mut Self, value: Self) -> Self {
            let at = intrinsics::as_bits::<Self, $bits>(at);
            let mut old = $load(at);
            loop {
                let new: Self = $change(Self::from_bits(old), value);
                // Most values are no new least or greatest, and then need not queue to write.
                let found = if new.to_bits() == old { old } else { $exchange(at, new.to_bits(), old) };
                if found == old {
                    return Self::from_bits($acquire(old));
                }
                old = found;
            }
        }
    )*};
}

/// Apart from adding, a float is changed as the integer with its bits.
macro_rules! floats {
    ($ty:ident, $bits:ident) => {
        impl Atomic for $ty {
            #[inline]
            fn atomic_fetch(at: &mut Self) -> Self {
                Self::from_bits($bits::atomic_fetch(intrinsics::as_bits(at)))
            }

            #[inline]
            fn atomic_compare_exchange(at: &mut Self, expected: Self, new: Self) -> (Self, bool) {
                let (expected, new) = (expected.to_bits(), new.to_bits());
                let (old, is_stored) =
                    $bits::atomic_compare_exchange(intrinsics::as_bits(at), expected, new);
                (Self::from_bits(old), is_stored)
            }

            #[inline]
            fn atomic_fetch_replace(at: &mut Self, value: Self) -> Self {
                Self::from_bits(intrinsics::atomic_swap(intrinsics::as_bits(at), value.to_bits()))
            }

            retried! { $bits relaxed_load relaxed_compare_and_swap acquire;
                atomic_fetch_min $ty::min;
                atomic_fetch_max $ty::max;
            }
        }
    };
}

floats!(f32, u32);
floats!(f64, u64);

#[cfg(feature = "half")]
mod halves {
    use half::{bf16, f16};

    use super::intrinsics::{compare_and_swap_half as exchange, store_half};
    use super::{Atomic, intrinsics};

    macro_rules! halves {
        ($ty:ident, $add:ident) => {
            impl Atomic for $ty {
                #[inline]
                fn atomic_fetch(at: &mut Self) -> Self {
                    Self::from_bits(acquire(load(intrinsics::as_bits(at))))
                }

                #[inline]
                fn atomic_compare_exchange(at: &mut Self, old: Self, new: Self) -> (Self, bool) {
                    let found =
                        acquire(exchange(intrinsics::as_bits(at), new.to_bits(), old.to_bits()));
                    (Self::from_bits(found), found == old.to_bits())
                }

                #[inline]
                fn atomic_fetch_add(at: &mut Self, value: Self) -> Self {
                    Self::from_bits(intrinsics::$add(intrinsics::as_bits(at), value.to_bits()))
                }

                retried! { u16 load exchange acquire;
                    atomic_fetch_min $ty::min;
                    atomic_fetch_max $ty::max;
                    atomic_fetch_replace replacement;
                }

                #[inline]
                fn atomic_put(at: &mut Self, value: Self) {
                    store_half(intrinsics::as_bits(at), value.to_bits());
                }
            }
        };
    }

    halves!(f16, atomic_add_f16);
    halves!(bf16, atomic_add_bf16);

    fn replacement<T>(_old: T, new: T) -> T {
        new
    }

    fn acquire(old: u16) -> u16 {
        intrinsics::acquire(u32::from(old)) as u16
    }

    fn load(at: &mut u16) -> u16 {
        exchange(at, 0, 0)
    }
}
