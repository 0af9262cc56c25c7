//! What the crate `half` is to a kernel. As in the real one, each operation is done on `f32` and rounded.

#![allow(missing_docs, non_camel_case_types)]

mod traits;

use core::cmp::Ordering;

use crate::intrinsics;

pub mod prelude {
    pub use super::{bf16, f16};
}

/// The constants of its own type are given as bits.
macro_rules! half {
    ($ty:ident, $round:ident, $widen:ident, $infinity:literal;
        $($size:ident: $integer:ident = $value:literal)*; $($constant:ident = $bits:literal)*) => {
        #[derive(Clone, Copy, Debug, Default)]
        #[repr(transparent)]
        pub struct $ty(u16);

        impl $ty {
            $(pub const $constant: Self = Self($bits);)*
            $(pub const $size: $integer = $value;)*
            pub const RADIX: u32 = 2;
            pub const MIN_10_EXP: i32 = if Self::MAX_EXP == 16 { -4 } else { -37 };
            pub const MIN_EXP: i32 = 3 - Self::MAX_EXP;
            pub const MIN_POSITIVE_SUBNORMAL: Self = Self(1);
            pub const MAX_SUBNORMAL: Self = Self(Self::MIN_POSITIVE.0 - 1);
            pub const ZERO: Self = Self(0);
            pub const NEG_ZERO: Self = Self(0x8000);
            pub const NEG_ONE: Self = Self(Self::ONE.0 | 0x8000);
            pub const MAX: Self = Self($infinity - 1);
            pub const MIN: Self = Self(Self::MAX.0 | 0x8000);
            pub const INFINITY: Self = Self($infinity);
            pub const NEG_INFINITY: Self = Self($infinity | 0x8000);

            pub fn from_bits(bits: u16) -> Self {
                Self(bits)
            }

            pub fn to_bits(self) -> u16 {
                self.0
            }

            pub fn from_le_bytes(bytes: [u8; 2]) -> Self {
                Self(u16::from_le_bytes(bytes))
            }

            pub fn to_le_bytes(self) -> [u8; 2] {
                self.0.to_le_bytes()
            }

            pub fn from_be_bytes(bytes: [u8; 2]) -> Self {
                Self(u16::from_be_bytes(bytes))
            }

            pub fn to_be_bytes(self) -> [u8; 2] {
                self.0.to_be_bytes()
            }

            pub fn from_ne_bytes(bytes: [u8; 2]) -> Self {
                Self::from_le_bytes(bytes)
            }

            pub fn to_ne_bytes(self) -> [u8; 2] {
                self.to_le_bytes()
            }

            pub fn to_f32(self) -> f32 {
                intrinsics::$widen(self.0)
            }

            pub fn from_f32(value: f32) -> Self {
                Self(intrinsics::$round(value))
            }

            pub fn from_f32_const(value: f32) -> Self {
                Self::from_f32(value)
            }

            pub fn to_f32_const(self) -> f32 {
                self.to_f32()
            }

            pub fn to_f64(self) -> f64 {
                self.to_f32() as f64
            }

            pub fn to_f64_const(self) -> f64 {
                self.to_f64()
            }

            pub fn is_nan(self) -> bool {
                self.0 & 0x7fff > $infinity
            }

            pub fn is_infinite(self) -> bool {
                self.0 & 0x7fff == $infinity
            }

            pub fn is_finite(self) -> bool {
                self.0 & 0x7fff < $infinity
            }

            pub fn is_normal(self) -> bool {
                self.is_finite() & (self.0 & $infinity != 0)
            }

            pub fn is_sign_negative(self) -> bool {
                self.0 >= 0x8000
            }

            pub fn is_sign_positive(self) -> bool {
                self.0 < 0x8000
            }

            pub fn copysign(self, sign: Self) -> Self {
                Self(self.0 & 0x7fff | sign.0 & 0x8000)
            }

            pub fn signum(self) -> Self {
                if self.is_nan() { self } else { Self::ONE.copysign(self) }
            }

            pub fn max(self, other: Self) -> Self {
                if self.to_f32().is_nan() | (other > self) { other } else { self }
            }

            pub fn min(self, other: Self) -> Self {
                if self.to_f32().is_nan() | (other < self) { other } else { self }
            }

            pub fn total_cmp(&self, other: &Self) -> Ordering {
                let key = |x: &Self| x.0 ^ if x.is_sign_negative() { 0xffff } else { 0x8000 };
                key(self).cmp(&key(other))
            }

            pub fn clamp(self, least: Self, greatest: Self) -> Self {
                assert!(least <= greatest, "assertion failed: min <= max");
                let raised = if self < least { least } else { self };
                if raised > greatest { greatest } else { raised }
            }
        }
    };
}

half! { f16, to_f16, from_f16, 0x7c00;
    DIGITS: u32 = 3 MANTISSA_DIGITS: u32 = 11 MAX_10_EXP: i32 = 4 MAX_EXP: i32 = 16;
    E = 0x4170 EPSILON = 0x1400 FRAC_1_PI = 0x3518 FRAC_1_SQRT_2 = 0x39a8 FRAC_2_PI = 0x3918
    FRAC_2_SQRT_PI = 0x3c83 FRAC_PI_2 = 0x3e48 FRAC_PI_3 = 0x3c30 FRAC_PI_4 = 0x3a48
    FRAC_PI_6 = 0x3830 FRAC_PI_8 = 0x3648 LN_10 = 0x409b LN_2 = 0x398c LOG10_2 = 0x34d1
    LOG10_E = 0x36f3 LOG2_10 = 0x42a5 LOG2_E = 0x3dc5 MIN_POSITIVE = 0x0400 NAN = 0x7e00
    ONE = 0x3c00 PI = 0x4248 SQRT_2 = 0x3da8
}
half! { bf16, to_bf16, from_bf16, 0x7f80;
    DIGITS: u32 = 2 MANTISSA_DIGITS: u32 = 8 MAX_10_EXP: i32 = 38 MAX_EXP: i32 = 128;
    E = 0x402e EPSILON = 0x3c00 FRAC_1_PI = 0x3ea3 FRAC_1_SQRT_2 = 0x3f35 FRAC_2_PI = 0x3f23
    FRAC_2_SQRT_PI = 0x3f90 FRAC_PI_2 = 0x3fc9 FRAC_PI_3 = 0x3f86 FRAC_PI_4 = 0x3f49
    FRAC_PI_6 = 0x3f06 FRAC_PI_8 = 0x3ec9 LN_10 = 0x4013 LN_2 = 0x3f31 LOG10_2 = 0x3e9a
    LOG10_E = 0x3ede LOG2_10 = 0x4055 LOG2_E = 0x3fb9 MIN_POSITIVE = 0x0080 NAN = 0x7fc0
    ONE = 0x3f80 PI = 0x4049 SQRT_2 = 0x3fb5
}

impl f16 {
    /// The real result depends on the processor. This is what an x86 gives.
    pub fn from_f64(value: f64) -> f16 {
        f16::from_f32(value as f32)
    }
}

impl bf16 {
    /// The real one drops the low 32 bits. The rest are rounded to odd here, so that they are rounded but once.
    pub fn from_f64(value: f64) -> bf16 {
        let kept = if value.is_nan() { value } else { f64::from_bits(value.to_bits() >> 32 << 32) };
        let near = kept as f32;
        let inner = near.to_bits() - ((near as f64).abs() > kept.abs()) as u32;
        bf16::from_f32(f32::from_bits(inner | (near as f64 != kept) as u32))
    }
}
