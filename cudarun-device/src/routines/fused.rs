//! `mul_add`, in integers. It has no branch, since the devices that need it for every operand run both sides of one.

use super::format::{Double, Single};
use crate::intrinsics::select;

/// Lower than the exponent of any digit.
const NO_EXPONENT: i32 = -9999;

macro_rules! fused {
    ($name:ident, $ty:ident, $format:ident, $bits:ident, $wide:ident, $signed:ident) => {
        pub fn $name(a: $ty, b: $ty, c: $ty) -> $ty {
            let (x, y, z) = ($format::size(a), $format::size(b), $format::size(c));
            let (x_digits, x_k) = $format::unpack(x);
            let (y_digits, y_k) = $format::unpack(y);
            let (z_digits, z_k) = $format::unpack(z);
            let (sign, z_sign) = ($format::sign(a) ^ $format::sign(b), $format::sign(c));
            let (greater, is_zero) = (x.max(y), x.min(y) == 0);

            // Both terms start two bits below the top, which leaves room for a carry and a sign.
            let product = x_digits as $wide * y_digits as $wide;
            let lift = (product | 1).leading_zeros() - 2;
            let (product, k) = (product << lift, x_k + y_k - lift as i32);
            let room = $wide::BITS - 3 - $format::FRACTION_BITS;
            let addend = (z_digits as $wide) << room;
            let (k, z_k) = (select(is_zero, NO_EXPONENT, k), z_k - room as i32);
            let leads = k >= z_k;
            let (large, small) = (select(leads, product, addend), select(leads, addend, product));
            let gap = (k.abs_diff(z_k)).min($wide::BITS - 1);
            let small = (small >> gap | (small >> gap << gap != small) as $wide) as $signed;
            let sum = large as $signed + select(sign == z_sign, small, -small);

            let lift = (sum.unsigned_abs() | 1).leading_zeros() - 1;
            let whole = sum.unsigned_abs() << lift;
            let digits = (whole >> $bits::BITS) as $bits | (whole as $bits != 0) as $bits;
            let size = $format::round(digits, k.max(z_k) - lift as i32 + $bits::BITS as i32);
            let rounded = size | select(leads, sign, z_sign) ^ select(sum < 0, $format::SIGN, 0);
            let finite = $ty::from_bits(select(digits == 0, sign & z_sign, rounded));

            let endless = $ty::from_bits(select(is_zero, $ty::NAN.to_bits(), greater) | sign) + c;
            select(greater >= $format::INFINITY, endless, select(z >= $format::INFINITY, c, finite))
        }
    };
}

fused!(fma_f32, f32, Single, u32, u64, i64);
fused!(fma_f64, f64, Double, u64, u128, i128);
