//! Atomics. On the host nothing else can reach what a `&mut` points at, so they are plain changes.

use std::mem::replace;

use crate::device::{AtomicInt, Number};

pub fn atomic_load<T: Number>(at: &mut T) -> T {
    *at
}

pub fn atomic_swap<T: Number>(at: &mut T, value: T) -> T {
    replace(at, value)
}

pub fn atomic_compare_and_swap<T: Number>(at: &mut T, new: T, expected: T) -> T {
    replace(at, if *at == expected { new } else { *at })
}

pub fn atomic_add<T: Number>(at: &mut T, value: T) -> T {
    replace(at, T::number_wrapping_add(*at, value))
}

pub fn atomic_min<T: Number>(at: &mut T, value: T) -> T {
    replace(at, T::number_min(*at, value))
}

pub fn atomic_max<T: Number>(at: &mut T, value: T) -> T {
    replace(at, T::number_max(*at, value))
}

pub fn atomic_and<T: AtomicInt>(at: &mut T, value: T) -> T {
    replace(at, *at & value)
}

pub fn atomic_or<T: AtomicInt>(at: &mut T, value: T) -> T {
    replace(at, *at | value)
}

pub fn atomic_xor<T: AtomicInt>(at: &mut T, value: T) -> T {
    replace(at, *at ^ value)
}

/// As [`atomic_load`], but it orders nothing.
pub fn relaxed_load<T: Number>(at: &mut T) -> T {
    atomic_load(at)
}

/// As [`atomic_compare_and_swap`], but it orders nothing.
pub fn relaxed_compare_and_swap<T: Number>(at: &mut T, new: T, expected: T) -> T {
    atomic_compare_and_swap(at, new, expected)
}

/// The same for 16 bits.
pub fn compare_and_swap_half(at: &mut u16, new: u16, expected: u16) -> u16 {
    atomic_compare_and_swap(at, new, expected)
}

pub fn store_half(at: &mut u16, value: u16) {
    *at = value;
}

/// Gives back what an atomic that orders nothing has read. If the result is used, it orders after all.
pub fn acquire<T: Number>(old: T) -> T {
    old
}
