//! The 8-bit floats of the Open Compute Project, as in CUDA's `cuda_fp8.h`.

#![allow(unsafe_code)]

use std::cmp::Ordering;
use std::ops::Neg;

#[cfg(feature = "half")]
use half::{bf16, f16};

#[cfg(not(kernel))]
use crate::data::{Form, Layout};
use crate::intrinsics;

macro_rules! host_only {
    ($ty:ident: $($format:ident)*) => {$(
        #[cfg(not(kernel))]
        impl std::fmt::$format for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::$format::fmt(&self.to_f32(), f)
            }
        }
    )*};
}

macro_rules! widens {
    ($ty:ident, $wide:ident, $to:ident) => {
        impl From<$ty> for $wide {
            #[inline]
            fn from(value: $ty) -> $wide {
                value.$to()
            }
        }
    };
}

/// The literals are bits.
macro_rules! byte_float {
    ($ty:ident, $round:ident, $widen:ident, $max:literal, $one:literal, $epsilon:literal, $least:literal, $nan:literal) => {
        impl $ty {
            /// 0
            pub const ZERO: Self = Self(0);
            /// 1
            pub const ONE: Self = Self($one);
            /// The greatest finite value.
            pub const MAX: Self = Self($max);
            /// The least finite value.
            pub const MIN: Self = Self($max | 0x80);
            /// The distance from 1 to the next value.
            pub const EPSILON: Self = Self($epsilon);
            /// The least positive value that is not subnormal.
            pub const MIN_POSITIVE: Self = Self($least);
            /// Not a number.
            pub const NAN: Self = Self(0x7f);

            /// The value with these bits.
            #[inline]
            pub const fn from_bits(bits: u8) -> Self {
                Self(bits)
            }

            /// Its bits.
            #[inline]
            pub const fn to_bits(self) -> u8 {
                self.0
            }

            /// The nearest finite value, with ties to even, as CUDA's `__NV_SATFINITE` gives. So all that is
            /// greater than [`MAX`](Self::MAX) becomes that, an infinity too. A NaN becomes [`NAN`](Self::NAN).
            #[inline]
            pub fn from_f32(value: f32) -> Self {
                Self(intrinsics::$round(value))
            }

            /// The same value.
            #[inline]
            pub fn to_f32(self) -> f32 {
                intrinsics::from_f16(intrinsics::$widen(self.0))
            }

            /// The same value.
            #[inline]
            pub fn to_f64(self) -> f64 {
                self.to_f32() as f64
            }

            /// It rounds as [`from_f32`](Self::from_f32) does.
            #[cfg(feature = "half")]
            #[inline]
            pub fn from_f16(value: f16) -> Self {
                Self::from_f32(value.to_f32())
            }

            /// The same value.
            #[cfg(feature = "half")]
            #[inline]
            pub fn to_f16(self) -> f16 {
                f16::from_bits(intrinsics::$widen(self.0))
            }

            /// It rounds as [`from_f32`](Self::from_f32) does.
            #[cfg(feature = "half")]
            #[inline]
            pub fn from_bf16(value: bf16) -> Self {
                Self::from_f32(value.to_f32())
            }

            /// The same value.
            #[cfg(feature = "half")]
            #[inline]
            pub fn to_bf16(self) -> bf16 {
                bf16::from_f32(self.to_f32())
            }

            /// As [`f32::abs`].
            #[inline]
            #[must_use]
            pub const fn abs(self) -> Self {
                Self(self.0 & 0x7f)
            }

            /// As [`f32::is_nan`].
            #[inline]
            pub const fn is_nan(self) -> bool {
                self.0 & 0x7f >= $nan
            }

            /// As [`f32::is_finite`].
            #[inline]
            pub const fn is_finite(self) -> bool {
                self.0 & 0x7f <= $max
            }

            /// As [`f32::is_sign_negative`].
            #[inline]
            pub const fn is_sign_negative(self) -> bool {
                self.0 >= 0x80
            }
        }

        impl Neg for $ty {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                Self(self.0 ^ 0x80)
            }
        }

        impl PartialEq for $ty {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        impl PartialOrd for $ty {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.to_f32().partial_cmp(&other.to_f32())
            }
        }

        // SAFETY: it is one byte, and any bits are a value.
        #[cfg(not(kernel))]
        #[diagnostic::do_not_recommend]
        unsafe impl crate::DeviceCopy for $ty {
            const LAYOUT: &'static Layout = &Layout::of::<Self>(stringify!($ty), Form::Opaque);
        }

        widens!($ty, f32, to_f32);
        widens!($ty, f64, to_f64);
        host_only!($ty: Debug Display LowerExp UpperExp);
    };
}

/// An 8-bit float with 4 bits of exponent and 3 of fraction. It reaches 448, and has no infinity.
///
/// It is for storing weights and activations, so it has no arithmetic: compute in `f32`. From sm_89 on, a GPU
/// converts two in one instruction. Older GPUs and the host get the same bits in more steps.
///
/// ```
/// use cudarun_device::device::F8E4M3;
///
/// assert_eq!(F8E4M3::from_f32(0.3).to_f32(), 0.3125);
/// assert_eq!(F8E4M3::from_f32(1e6), F8E4M3::MAX);
/// ```
#[doc(alias = "__nv_fp8_e4m3", alias = "fp8")]
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct F8E4M3(u8);

/// An 8-bit float with 5 bits of exponent and 2 of fraction. It reaches 57344, and is otherwise like [`F8E4M3`].
#[doc(alias = "__nv_fp8_e5m2")]
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct F8E5M2(u8);

byte_float!(F8E4M3, to_e4m3, from_e4m3, 0x7e, 0x38, 0x20, 0x08, 0x7f);
byte_float!(F8E5M2, to_e5m2, from_e5m2, 0x7b, 0x3c, 0x34, 0x04, 0x7d);

impl F8E5M2 {
    /// Infinity. No conversion gives it.
    pub const INFINITY: Self = Self(0x7c);
    /// Negative infinity.
    pub const NEG_INFINITY: Self = Self(0xfc);
}
