//! Cases for `Complex`.

use std::array::from_fn;

use super::num_complex::{Complex, c32, c64};
use crate::trace::Trace;

pub fn complex_arithmetic(t: &mut Trace) {
    macro_rules! each {
        ($($ty:ident $part:expr;)*) => {$(
            let ([a, b], s) = (from_fn(|_| Complex::<$ty>::new($part, $part)), $part);
            let (power, sign) = (t.bits() as u32 % 6, t.bits() as i32 >> 31 | 1);
            see!(t: Complex::<$ty>::ZERO, Complex::<$ty>::ONE, Complex::<$ty>::I, Complex::<$ty>::i(), Complex::<$ty>::default());
            see!(t: -a, -&a, a == b, Complex::<$ty>::from(s), a.powu(power), a.powi(sign * power as i32));
            see!(t: s + b, s - &b, &s * b, &s / &b, s % b, a.scale(s), a.unscale(s));
            see!(t: [a, b].iter().sum::<Complex<$ty>>(), [a, b].into_iter().product::<Complex<$ty>>());
            calls!(t, a(): norm_sqr l1_norm conj inv);
            operators!(t, a b: + += - -= * *= / /= % %=);
            operators!(t, a s: + += - -= * *= / /= % %=);
        )*};
    }
    each!(f32 t.float() as f32; f64 t.float(); i32 t.bits() as i32 >> 24 | 1;);
    let (re, im) = (t.bits() as i16, t.bits() as i16);
    see!(t: c32(re, im), c64(re, im));
}

pub fn complex_functions(t: &mut Trace) {
    macro_rules! each {
        ($($ty:ident)*) => {$(
            let [a, b] = from_fn(|_| Complex::new(t.float() as $ty, t.float() as $ty));
            let s = t.float() as $ty;
            see!(t: Complex::cis(s), Complex::from_polar(s, a.re));
            calls!(t, a(): is_nan is_finite is_infinite is_normal norm arg to_polar finv exp exp2 ln log2 log10 sqrt cbrt
                sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh);
            calls!(t, a(s): expf log powf);
            calls!(t, a(b): fdiv powc);
        )*};
    }
    each!(f32 f64);
}
