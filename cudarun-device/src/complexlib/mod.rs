//! What the crate `num_complex` is to a kernel. Each result is rounded as the real one's is.

#![allow(missing_docs)]

mod functions;
mod operators;

use core::ops::Neg;

use crate::device::Number;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Complex<T> {
    pub re: T,
    pub im: T,
}

pub type Complex32 = Complex<f32>;
pub type Complex64 = Complex<f64>;

pub fn c32<T: Into<f32>>(re: T, im: T) -> Complex32 {
    Complex::new(re.into(), im.into())
}

pub fn c64<T: Into<f64>>(re: T, im: T) -> Complex64 {
    Complex::new(re.into(), im.into())
}

impl<T> Complex<T> {
    pub const fn new(re: T, im: T) -> Self {
        Self { re, im }
    }
}

impl<T: Number> Complex<T> {
    pub const ZERO: Self = Self::new(T::ZERO, T::ZERO);
    pub const ONE: Self = Self::new(T::ONE, T::ZERO);
    pub const I: Self = Self::new(T::ZERO, T::ONE);

    pub fn i() -> Self {
        Self::I
    }

    pub fn norm_sqr(&self) -> T {
        self.re * self.re + self.im * self.im
    }

    pub fn l1_norm(&self) -> T {
        let size = |part: T| if part > T::ZERO { part } else { T::ZERO - part };
        size(self.re) + size(self.im)
    }

    pub fn scale(&self, factor: T) -> Self {
        *self * factor
    }

    pub fn unscale(&self, divisor: T) -> Self {
        *self / divisor
    }

    /// By squaring. Nothing is multiplied by 1, which would turn an infinite part into a NaN.
    pub fn powu(&self, exponent: u32) -> Self {
        let (mut square, mut left, mut power, mut has_factor) = (*self, exponent, Self::ONE, false);
        while left > 0 {
            if left & 1 == 1 {
                (power, has_factor) = (if has_factor { power * square } else { square }, true);
            }
            (square, left) = (square * square, left >> 1);
        }
        power
    }
}

impl<T: Number + Neg<Output = T>> Complex<T> {
    pub fn conj(&self) -> Self {
        Self::new(self.re, -self.im)
    }

    pub fn inv(&self) -> Self {
        self.conj() / self.norm_sqr()
    }

    pub fn powi(&self, exponent: i32) -> Self {
        let base = if exponent < 0 { self.inv() } else { *self };
        base.powu(exponent.unsigned_abs())
    }
}

impl<T: Number> From<T> for Complex<T> {
    fn from(re: T) -> Self {
        Self::new(re, T::ZERO)
    }
}
