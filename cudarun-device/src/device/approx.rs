//! The hardware's approximate `f32` functions, for one call. Each takes one to five instructions, and `erf` eight.
//!
//! They treat subnormals as zero, and the manual's page on math gives each one's error. The option `fast_math`
//! uses most of them throughout a kernel. On the host they are the exact functions.
//!
//! ```
//! # extern crate cudarun_device as cudarun;
//! use cudarun::device::approx;
//!
//! fn sigmoid(x: f32) -> f32 {
//!     approx::recip(1.0 + approx::exp(-x))
//! }
//! assert_eq!(sigmoid(0.0), 0.5);
//! ```

#[cfg(kernel)]
use crate::math::fast as functions;

#[cfg(not(kernel))]
mod functions {
    macro_rules! methods {
        ($($name:ident)*) => {$(
            pub fn $name(x: f32) -> f32 {
                x.$name()
            }
        )*};
    }

    methods!(exp exp2 ln log2 log10 sin cos tan recip sqrt);

    pub fn rough_tanh(x: f32) -> f32 {
        x.tanh()
    }

    pub fn erf(x: f32) -> f32 {
        crate::device::Float::erf(x)
    }

    pub fn powf(x: f32, y: f32) -> f32 {
        x.powf(y)
    }

    pub fn div(x: f32, y: f32) -> f32 {
        x / y
    }

    pub fn rsqrt(x: f32) -> f32 {
        crate::device::Float::rsqrt(x)
    }
}

/// `e^x`
#[doc(alias = "__expf")]
#[must_use]
pub fn exp(x: f32) -> f32 {
    functions::exp(x)
}

/// `2^x`
#[doc(alias = "exp2f")]
#[must_use]
pub fn exp2(x: f32) -> f32 {
    functions::exp2(x)
}

/// The natural logarithm.
#[doc(alias = "__logf")]
#[must_use]
pub fn ln(x: f32) -> f32 {
    functions::ln(x)
}

/// The logarithm to base 2.
#[doc(alias = "__log2f")]
#[must_use]
pub fn log2(x: f32) -> f32 {
    functions::log2(x)
}

/// The logarithm to base 10.
#[doc(alias = "__log10f")]
#[must_use]
pub fn log10(x: f32) -> f32 {
    functions::log10(x)
}

/// The sine. It is best within a turn of zero.
#[doc(alias = "__sinf")]
#[must_use]
pub fn sin(x: f32) -> f32 {
    functions::sin(x)
}

/// The cosine. It is best within a turn of zero.
#[doc(alias = "__cosf")]
#[must_use]
pub fn cos(x: f32) -> f32 {
    functions::cos(x)
}

/// The sine and the cosine.
#[doc(alias = "__sincosf")]
#[must_use]
pub fn sin_cos(x: f32) -> (f32, f32) {
    (sin(x), cos(x))
}

/// The tangent, as `sin / cos`.
#[doc(alias = "__tanf")]
#[must_use]
pub fn tan(x: f32) -> f32 {
    functions::tan(x)
}

/// The hyperbolic tangent, to 11 bits.
#[doc(alias = "__tanhf")]
#[must_use]
pub fn tanh(x: f32) -> f32 {
    functions::rough_tanh(x)
}

/// The error function, to within 1.5e-6. That suits GELU, which adds it to 1.
#[must_use]
pub fn erf(x: f32) -> f32 {
    functions::erf(x)
}

/// `x^y`, as `exp2(y * log2(x))`. So in a kernel it is NaN for a negative `x`, and for `0^0`.
#[doc(alias = "__powf")]
#[must_use]
pub fn powf(x: f32, y: f32) -> f32 {
    functions::powf(x, y)
}

/// `x / y`, as `x * recip(y)`.
#[doc(alias = "__fdividef")]
#[must_use]
pub fn div(x: f32, y: f32) -> f32 {
    functions::div(x, y)
}

/// `1 / x`. In a kernel it is zero for an `x` beyond 2^126.
#[doc(alias = "rcp.approx")]
#[must_use]
pub fn recip(x: f32) -> f32 {
    functions::recip(x)
}

/// The square root.
#[doc(alias = "sqrt.approx")]
#[must_use]
pub fn sqrt(x: f32) -> f32 {
    functions::sqrt(x)
}

/// `1 / sqrt(x)`
#[doc(alias = "rsqrtf")]
#[must_use]
pub fn rsqrt(x: f32) -> f32 {
    functions::rsqrt(x)
}
