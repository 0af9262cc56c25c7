//! Exact instructions on numbers. Those on bits take a `u32`, a `u64` or a `u128`.

use crate::device::{Float, Number};

/// Whether the kernel has `fast_math`.
pub fn is_fast() -> bool {
    false
}

/// Whether the code is being made for this architecture or a later one: 80 for `sm_80`. It takes a constant. A
/// kernel that asks gets an image for each answer.
pub fn has_sm(_sm: u32) -> bool {
    false
}

/// The condition, where the compiler can show that it holds, and otherwise `false`.
pub fn is_proved(condition: bool) -> bool {
    condition
}

/// One of two numbers, or of two short tuples of them, with no branch.
pub fn select<T>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}

pub fn min<T: Number>(a: T, b: T) -> T {
    T::number_min(a, b)
}

pub fn max<T: Number>(a: T, b: T) -> T {
    T::number_max(a, b)
}

/// Of unsigned integers.
pub fn add_saturating<T: Number>(a: T, b: T) -> T {
    if a > T::MAX - b { T::MAX } else { a + b }
}

/// The upper half of the product.
pub fn mul_high(a: u64, b: u64) -> u64 {
    ((u128::from(a) * u128::from(b)) >> 64) as u64
}

pub fn count_ones<T: Into<u128>>(x: T) -> u32 {
    x.into().count_ones()
}

pub fn leading_zeros<T: Into<u128>>(x: T) -> u32 {
    x.into().leading_zeros() - (128 - 8 * size_of::<T>() as u32)
}

pub fn reverse_bits<T: Into<u128> + TryFrom<u128>>(x: T) -> T {
    let reversed = x.into().reverse_bits() >> (128 - 8 * size_of::<T>());
    T::try_from(reversed).unwrap_or_else(|_| unreachable!("it has as many bits as `x`"))
}

/// Between a float and the integer of its size.
pub fn bitcast<T: Number, U: Number>(mut x: T) -> U {
    *super::as_bits(&mut x)
}

macro_rules! as_float_methods {
    ($($name:ident)*) => {$(
        pub fn $name<T: Float>(x: T) -> T {
            x.$name()
        }
    )*};
}

as_float_methods!(abs sqrt floor ceil trunc);

pub fn round_ties_even<T: Float>(x: T) -> T {
    T::from_f64(x.to_f64().round_ties_even())
}

pub fn fma<T: Float>(a: T, b: T, c: T) -> T {
    a.mul_add(b, c)
}

pub fn dp4a_u32(a: u32, b: u32, accumulator: u32) -> u32 {
    let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    accumulator.wrapping_add(pairs.map(|(a, b)| u32::from(a) * u32::from(b)).sum())
}

pub fn dp4a_i32(a: i32, b: i32, accumulator: i32) -> i32 {
    let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    accumulator.wrapping_add(pairs.map(|(a, b)| i32::from(a as i8) * i32::from(b as i8)).sum())
}
