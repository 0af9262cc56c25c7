//! The hardware's approximations. On the host each is off by up to its documented error, by an amount that
//! depends only on its operand, so that tests of `math` meet the worst GPU that the manual allows.

use crate::device::Float;

pub fn exp2_approx(x: f32) -> f32 {
    // With its rounding this is 2 ULP at worst. Whole powers are exact.
    host::single(x, f64::exp2, if x.fract() == 0.0 { 0.0 } else { 1.5 * 2f64.powi(-24) })
}

pub fn log2_approx(x: f32) -> f32 {
    host::single(x, f64::log2, 2f64.powi(-22)) + (2f64.powi(-22) * host::noise(x.into())) as f32
}

pub fn sin_approx(x: f32) -> f32 {
    host::single(x, f64::sin, 0.0) + (2f64.powi(-21) * host::noise(x.into())) as f32
}

pub fn cos_approx(x: f32) -> f32 {
    host::single(x, f64::cos, 0.0) + (2f64.powi(-21) * host::noise(x.into())) as f32
}

pub fn tanh_approx(x: f32) -> f32 {
    host::single(x, f64::tanh, 2f64.powi(-11))
}

pub fn reciprocal_approx<T: Float>(x: T) -> T {
    host::either(x, f64::recip, 2f64.powi(-25))
}

pub fn sqrt_approx(x: f32) -> f32 {
    host::single(x, f64::sqrt, 2f64.powi(-24))
}

pub fn rsqrt_approx<T: Float>(x: T) -> T {
    host::either(x, |x| x.sqrt().recip(), 2f64.powf(-22.9) - 2f64.powi(-24))
}

#[cfg(not(kernel))]
mod host {
    use crate::device::Float;

    /// From -1 to 1.
    pub fn noise(x: f64) -> f64 {
        let mix = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mix(mix(mix(!x.to_bits()))) as i64 as f64 / i64::MAX as f64
    }

    /// `function(x)`, with an error of up to `share` of itself before it is rounded.
    pub fn single(x: f32, function: fn(f64) -> f64, share: f64) -> f32 {
        let flush = |x: f32| if x.is_subnormal() { 0f32.copysign(x) } else { x };
        let x = flush(x).into();
        flush((function(x) * (1.0 + share * noise(x))) as f32)
    }

    /// For an `f64`, the hardware reads and writes only the upper 32 bits.
    pub fn either<T: Float>(x: T, function: fn(f64) -> f64, share: f64) -> T {
        if size_of::<T>() == 4 {
            return T::from_f32(single(x.to_f32(), function, share));
        }
        let upper = |x: f64| match x.is_subnormal() {
            true => 0f64.copysign(x),
            false => f64::from_bits(x.to_bits() >> 32 << 32),
        };
        let x = x.to_f64();
        T::from_f64(upper(function(upper(x)) * (1.0 + 2f64.powi(-21) * noise(x))))
    }
}
