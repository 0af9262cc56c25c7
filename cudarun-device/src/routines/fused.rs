//! `mul_add`, from other operations. It has no branch, since a device that always needs it runs both sides of one.

use super::format::{Double, Single};
use crate::intrinsics::select;

/// Lower than the exponent of any digit.
const NO_EXPONENT: i32 = -9999;

macro_rules! edges {
    ($name:ident, $ty:ident, $format:ident) => {
        /// The result for any operands, given the one for finite operands whose product is not zero.
        fn $name(a: $ty, b: $ty, c: $ty, usual: $ty) -> $ty {
            let (x, y, z) = ($format::size(a), $format::size(b), $format::size(c));
            let (greater, is_zero, sign) =
                (x.max(y), x.min(y) == 0, $format::sign(a) ^ $format::sign(b));
            let alone = select(z == 0, $ty::from_bits(sign & c.to_bits()), c);
            let endless = $ty::from_bits(select(is_zero, $ty::NAN.to_bits(), greater) | sign) + c;
            let finite = select(is_zero | (z >= $format::INFINITY), alone, usual);
            select(greater >= $format::INFINITY, endless, finite)
        }
    };
}

edges!(with_single_edges, f32, Single);
edges!(with_double_edges, f64, Double);

/// In integers, which no device flushes.
pub fn fma_f32(a: f32, b: f32, c: f32) -> f32 {
    let (x, x_k) = Single::unpack(Single::size(a));
    let (y, y_k) = Single::unpack(Single::size(b));
    let (z, z_k) = Single::unpack(Single::size(c));
    let (sign, z_sign) = (Single::sign(a) ^ Single::sign(b), Single::sign(c));

    // Both terms start two bits below the top, which leaves room for a carry and a sign.
    let product = x as u64 * y as u64;
    let lift = (product | 1).leading_zeros() - 2;
    let (product, k) = (product << lift, x_k + y_k - lift as i32);
    let (addend, z_k) = ((z as u64) << 38, z_k - 38);
    let leads = k >= z_k;
    let (large, small) = select(leads, (product, addend), (addend, product));
    let gap = k.abs_diff(z_k).min(63);
    let small = (small >> gap | (small >> gap << gap != small) as u64) as i64;
    let sum = large as i64 + select(sign == z_sign, small, -small);

    let lift = (sum.unsigned_abs() | 1).leading_zeros() - 1;
    let whole = sum.unsigned_abs() << lift;
    let digits = (whole >> 32) as u32 | (whole as u32 != 0) as u32;
    let size = Single::round(digits, k.max(z_k) - lift as i32 + 32);
    let sign = select(leads, sign, z_sign) ^ select(sum < 0, Single::SIGN, 0);
    with_single_edges(a, b, c, f32::from_bits(select(digits == 0, 0, size | sign)))
}

/// `(m, k)` such that `x` is `m * 2^k`, and `m` has a size from 1 to 2.
fn normalise(x: f64) -> (f64, i32) {
    let size = Double::size(x);
    let is_tiny = size < f64::MIN_POSITIVE.to_bits();
    // With no exponent, its digits are a whole number of least subnormals.
    let whole = f64::from_bits(size | Double::power(52).to_bits()) - Double::power(52);
    let bits = select(is_tiny, whole.to_bits(), size);
    let m = bits & !Double::INFINITY | 1f64.to_bits() | Double::sign(x);
    (f64::from_bits(m), (bits >> 52) as i32 - select(is_tiny, 1023 + 1074, 1023))
}

/// Two numbers of 26 digits whose sum is `x`.
fn split(x: f64) -> (f64, f64) {
    let high = f64::from_bits(x.to_bits().wrapping_add(1 << 26) & u64::MAX << 27);
    (high, x - high)
}

/// The rounded sum, and what it lacks.
fn sum(a: f64, b: f64) -> (f64, f64) {
    let rounded = a + b;
    let part = rounded - a;
    (rounded, (a - (rounded - part)) + (b - part))
}

/// The sum, rounded towards zero, and with its last bit set if that was inexact.
fn odd_sum(a: f64, b: f64) -> f64 {
    let (near, lack) = sum(a, b);
    let odd = near.to_bits().wrapping_sub((near.to_bits() ^ lack.to_bits()) >> 63) | 1;
    select(lack == 0.0, near, f64::from_bits(odd))
}

/// Boldo and Melquiond's method, on operands that are scaled to be far from overflow and underflow.
pub fn fma_f64(a: f64, b: f64, c: f64) -> f64 {
    let ((x, x_k), (y, y_k)) = (normalise(a), normalise(b));
    let (z, z_k) = select(Double::size(c) == 0, (c, NO_EXPONENT), normalise(c));
    // Of a term that is still smaller, only the sign counts.
    let k = (x_k + y_k).max(z_k - 200);
    let z = z * Double::power((z_k - k).max(-200));

    let ((x_high, x_low), (y_high, y_low), product) = (split(x), split(y), x * y);
    let product_low = x_high * y_high - product + x_high * y_low + x_low * y_high + x_low * y_low;
    let (high, high_low) = sum(z, product);
    let low = odd_sum(high_low, product_low);
    let near = high + low;
    let size = Double::scale(near, (high - near) + low, k);
    with_double_edges(a, b, c, f64::from_bits(select(near == 0.0, 0, size | Double::sign(near))))
}
