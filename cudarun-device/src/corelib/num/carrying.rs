//! The steps of arithmetic on big numbers, which the unsigned integers have from Rust 1.91 on.

use super::wide;
use crate::corelib::Methods;
use crate::intrinsics::mul_high;

macro_rules! steps {
    ($($ty:ident)*) => {$(
        impl Methods<$ty> {
            pub fn carrying_add(this: $ty, other: $ty, carry: bool) -> ($ty, bool) {
                let (sum, first) = this.overflowing_add(other);
                let (sum, second) = sum.overflowing_add(carry as $ty);
                (sum, first | second)
            }

            pub fn borrowing_sub(this: $ty, other: $ty, borrow: bool) -> ($ty, bool) {
                let (rest, first) = this.overflowing_sub(other);
                let (rest, second) = rest.overflowing_sub(borrow as $ty);
                (rest, first | second)
            }

            pub fn carrying_mul(this: $ty, other: $ty, carry: $ty) -> ($ty, $ty) {
                Self::carrying_mul_add(this, other, carry, 0)
            }

            pub fn carrying_mul_add(this: $ty, other: $ty, carry: $ty, add: $ty) -> ($ty, $ty) {
                if $ty::BITS <= 32 {
                    let all = this as u64 * other as u64 + (carry as u64 + add as u64);
                    return (all as $ty, all.wrapping_shr($ty::BITS) as $ty);
                }
                let high = match $ty::BITS {
                    64 => mul_high(this as u64, other as u64) as $ty,
                    _ => wide::product_high(this as u128, other as u128) as $ty,
                };
                let (low, first) = (this * other).overflowing_add(add);
                let (low, second) = low.overflowing_add(carry);
                (low, high + first as $ty + second as $ty)
            }
        }
    )*};
}

steps!(u8 u16 u32 u64 u128 usize);
