//! Changes to memory that many threads may make at once. Each change gives the value from before.
//!
//! They order nothing else, so publish data with [`grid::fence`](super::grid::fence). Integers wrap. An
//! `f32` that is added in a buffer takes subnormals for zero.

use std::mem::replace;

use super::{Atomic, AtomicInt};

/// Stores `change` of the value. If another thread comes between, it tries again.
pub fn update<T: Atomic>(at: &mut T, change: impl Fn(T) -> T) -> T {
    replace(at, change(*at))
}

macro_rules! changes {
    ($($(#[$doc:meta])* $name:ident<$bound:ident>: $change:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name<T: $bound>(at: &mut T, value: T) -> T {
            replace(at, $change(*at, value))
        }
    )*};
}

changes! {
    /// Adds `value`.
    #[doc(alias = "atomicAdd")]
    add<Atomic>: T::__wrapping_add;
    /// Subtracts `value`.
    sub<Atomic>: T::__wrapping_sub;
    /// Keeps the lesser.
    min<Atomic>: T::__min;
    /// Keeps the greater.
    max<Atomic>: T::__max;
    /// Keeps the bits that `value` has too.
    and<AtomicInt>: T::bitand;
    /// Sets the bits of `value`.
    or<AtomicInt>: T::bitor;
    /// Flips the bits of `value`.
    xor<AtomicInt>: T::bitxor;
}

/// Stores `value`.
#[doc(alias = "atomicExch")]
pub fn swap<T: Atomic>(at: &mut T, value: T) -> T {
    replace(at, value)
}

/// Stores `new` if the bits there are those of `expected`.
#[doc(alias = "atomicCAS")]
pub fn compare_and_swap<T: Atomic>(at: &mut T, expected: T, new: T) -> T {
    update(at, |old| if old.__has_bits_of(expected) { new } else { old })
}

/// Reads a value that other threads may be changing.
pub fn load<T: Atomic>(at: &mut T) -> T {
    *at
}

/// Writes a value that other threads may be reading.
pub fn store<T: Atomic>(at: &mut T, value: T) {
    *at = value;
}
