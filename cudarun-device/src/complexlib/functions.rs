//! The functions of complex floats. Each gives its principal value, and the sign of a zero picks the side of a cut.

use core::f64::consts::{LN_2, LN_10};

use super::Complex;
use crate::device::Float;

fn is_negative<T: Float>(x: T) -> bool {
    T::ONE.copysign(x) < T::ZERO
}

fn number<T: Float>(value: f64) -> T {
    T::from_f64(value)
}

impl<T: Float> Complex<T> {
    pub fn is_nan(self) -> bool {
        self.re.is_nan() | self.im.is_nan()
    }

    pub fn is_finite(self) -> bool {
        self.re.is_finite() & self.im.is_finite()
    }

    pub fn is_infinite(self) -> bool {
        !(self.is_nan() | self.is_finite())
    }

    pub fn is_normal(self) -> bool {
        self.is_finite() & (self.re.abs().min(self.im.abs()) >= T::MIN_POSITIVE)
    }

    pub fn norm(self) -> T {
        self.re.hypot(self.im)
    }

    pub fn arg(self) -> T {
        self.im.atan2(self.re)
    }

    pub fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }

    pub fn cis(angle: T) -> Self {
        Self::new(angle.cos(), angle.sin())
    }

    pub fn from_polar(radius: T, angle: T) -> Self {
        Self::cis(angle) * radius
    }

    pub fn finv(self) -> Self {
        let norm = self.norm();
        self.conj() / norm / norm
    }

    pub fn fdiv(self, divisor: Self) -> Self {
        self * divisor.finv()
    }

    pub fn exp(self) -> Self {
        let (is_real, has_angle) = (self.im == T::ZERO, self.im.is_finite());
        if self.re == T::NEG_INFINITY && !has_angle {
            Self::ZERO
        } else if self.re == T::INFINITY && !has_angle {
            Self::new(self.re, T::NAN)
        } else if is_real && (self.re == T::INFINITY || self.re.is_nan()) {
            self
        } else {
            Self::from_polar(self.re.exp(), self.im)
        }
    }

    pub fn exp2(self) -> Self {
        Self::from_polar(self.re.exp2(), self.im * number::<T>(LN_2))
    }

    pub fn expf(self, base: T) -> Self {
        Self::from_polar(base.powf(self.re), self.im * base.ln())
    }

    pub fn ln(self) -> Self {
        Self::new(self.norm().ln(), self.arg())
    }

    pub fn log(self, base: T) -> Self {
        self.ln() / base.ln()
    }

    pub fn log2(self) -> Self {
        self.ln() / number::<T>(LN_2)
    }

    pub fn log10(self) -> Self {
        self.ln() / number::<T>(LN_10)
    }

    pub fn powf(self, exponent: T) -> Self {
        let power = Self::from_polar(self.norm().powf(exponent), self.arg() * exponent);
        if exponent == T::ZERO { Self::ONE } else { power }
    }

    pub fn powc(self, exponent: Self) -> Self {
        if exponent == Self::ZERO { Self::ONE } else { (exponent * self.ln()).exp() }
    }

    /// On the axes it needs no angle, and so is exact where it can be.
    pub fn sqrt(self) -> Self {
        let (Self { re, im }, two) = (self, number::<T>(2.0));
        let (along, across) = if im == T::ZERO {
            let root = re.abs().sqrt();
            if is_negative(re) { (T::ZERO, root) } else { (root, T::ZERO) }
        } else if re == T::ZERO {
            let root = (im.abs() / two).sqrt();
            (root, root)
        } else {
            return Self::from_polar(self.norm().sqrt(), self.arg() / two);
        };
        Self::new(along, across.copysign(im))
    }

    pub fn cbrt(self) -> Self {
        let (Self { re, im }, two, three) = (self, number::<T>(2.0), number::<T>(3.0));
        let (along, across) = if im == T::ZERO {
            let root = re.abs().cbrt();
            if is_negative(re) { (root / two, root / two * three.sqrt()) } else { (root, T::ZERO) }
        } else if re == T::ZERO {
            let half = im.abs().cbrt() / two;
            (half * three.sqrt(), half)
        } else {
            return Self::from_polar(self.norm().cbrt(), self.arg() / three);
        };
        Self::new(along, across.copysign(im))
    }

    /// The mirror image in the diagonal, which turns a circular function into a hyperbolic one.
    fn swapped(self) -> Self {
        Self::new(self.im, self.re)
    }

    pub fn sinh(self) -> Self {
        Self::new(self.re.sinh() * self.im.cos(), self.re.cosh() * self.im.sin())
    }

    pub fn cosh(self) -> Self {
        Self::new(self.re.cosh() * self.im.cos(), self.re.sinh() * self.im.sin())
    }

    pub fn tanh(self) -> Self {
        let Self { re, im } = self + self;
        Self::new(re.sinh(), im.sin()) / (re.cosh() + im.cos())
    }

    pub fn sin(self) -> Self {
        self.swapped().sinh().swapped()
    }

    pub fn cos(self) -> Self {
        self.swapped().cosh().conj()
    }

    pub fn tan(self) -> Self {
        self.swapped().tanh().swapped()
    }

    pub fn asin(self) -> Self {
        -Self::I * (Self::I * self + (Self::ONE - self * self).sqrt()).ln()
    }

    pub fn acos(self) -> Self {
        -Self::I * (self + Self::I * (Self::ONE - self * self).sqrt()).ln()
    }

    /// `ln(1 + z) - ln(1 - z)`
    fn log_ratio(self) -> Self {
        (Self::ONE + self).ln() - (Self::ONE - self).ln()
    }

    pub fn atan(self) -> Self {
        let is_pole = self.re == T::ZERO && self.im.abs() == T::ONE;
        let value = (Self::I * self).log_ratio() / (Self::I + Self::I);
        if is_pole { Self::new(T::ZERO, self.im * T::INFINITY) } else { value }
    }

    pub fn asinh(self) -> Self {
        (self + (self * self + Self::ONE).sqrt()).ln()
    }

    pub fn acosh(self) -> Self {
        let two = Self::ONE + Self::ONE;
        let root_of_half = |z: Self| (z / two).sqrt();
        two * (root_of_half(self + Self::ONE) + root_of_half(self - Self::ONE)).ln()
    }

    pub fn atanh(self) -> Self {
        let is_pole = self.im == T::ZERO && self.re.abs() == T::ONE;
        let value = self.log_ratio() / (Self::ONE + Self::ONE);
        if is_pole { Self::new(self.re * T::INFINITY, T::ZERO) } else { value }
    }
}
