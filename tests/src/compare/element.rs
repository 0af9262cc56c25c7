//! The values that a program is given.

use std::fmt::Debug;

use cudarun::DeviceCopy;
use half::{bf16, f16};

use crate::random::Random;

pub trait Element: DeviceCopy + Copy + Debug {
    /// Mostly a small number, and else an extreme or any bits.
    fn sample(random: &mut Random) -> Self;

    /// Whether the bits are equal, or both are NaN.
    fn agrees(self, other: Self) -> bool;
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Element for $ty {
            fn sample(random: &mut Random) -> Self {
                match random.below(8) {
                    0 => *random.pick(&[Self::MIN, Self::MAX, Self::MAX / 2 + 1, !0]),
                    1 | 2 => random.bits() as Self,
                    3 => (random.bits() >> random.below(64)) as Self,
                    _ => (random.below(24) as Self).wrapping_sub(4),
                }
            }

            fn agrees(self, other: Self) -> bool {
                self == other
            }
        }
    )*};
}

macro_rules! floats {
    ($($ty:ty: $from_f32:expr),*) => {$(
        impl Element for $ty {
            fn sample(random: &mut Random) -> Self {
                let edges = [Self::MAX, Self::MIN_POSITIVE, Self::from_bits(1), Self::INFINITY, Self::NAN];
                let size = match random.below(10) {
                    0 => *random.pick(&edges),
                    1 => Self::from_bits(random.bits() as _),
                    2 => $from_f32((random.bits() >> random.below(64)) as f32),
                    3..6 => $from_f32(random.below(1000) as f32) / $from_f32(70.0),
                    _ => $from_f32(random.below(24) as f32 / 2.0),
                };
                if random.below(3) == 0 { -size } else { size }
            }

            fn agrees(self, other: Self) -> bool {
                self.to_bits() == other.to_bits() || self.is_nan() && other.is_nan()
            }
        }
    )*};
}

integers!(u8, i8, u16, i16, u32, i32, u64, i64, usize, isize);
floats!(f32: std::convert::identity::<f32>, f64: <f64 as From<f32>>::from, f16: f16::from_f32, bf16: bf16::from_f32);

impl<T: Element, const N: usize> Element for [T; N] {
    fn sample(random: &mut Random) -> Self {
        std::array::from_fn(|_| T::sample(random))
    }

    fn agrees(self, other: Self) -> bool {
        self.into_iter().zip(other).all(|(one, other)| one.agrees(other))
    }
}

/// Makes an [`Element`] of a struct with these fields. Its padding may differ.
#[macro_export]
macro_rules! record_element {
    ($record:path: $($field:ident),*) => {
        impl $crate::compare::Element for $record {
            fn sample(random: &mut $crate::random::Random) -> Self {
                Self { $($field: $crate::compare::Element::sample(random)),* }
            }

            fn agrees(self, other: Self) -> bool {
                $(self.$field.agrees(other.$field))&&*
            }
        }
    };
}
