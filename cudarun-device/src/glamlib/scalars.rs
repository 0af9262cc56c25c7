//! What glam adds to `f32` and `f64`.

pub trait FloatExt: Sized {
    fn lerp(self, end: Self, t: Self) -> Self;
    fn lerp_monotonic(self, end: Self, t: Self) -> Self;
    fn inverse_lerp(start: Self, end: Self, value: Self) -> Self;
    fn remap(self, start: Self, end: Self, new_start: Self, new_end: Self) -> Self;
    fn smoothstep(self, start: Self, end: Self) -> Self;
    fn step(self, value: Self) -> Self;
    fn saturate(self) -> Self;
    fn fract_gl(self) -> Self;
    fn move_towards(self, target: Self, distance: Self) -> Self;
}

macro_rules! extensions {
    ($($ty:ident)*) => {$(
        impl FloatExt for $ty {
            fn lerp(self, end: $ty, t: $ty) -> $ty {
                (1.0 - t) * self + t * end
            }

            fn lerp_monotonic(self, end: $ty, t: $ty) -> $ty {
                t * (end - self) + self
            }

            fn inverse_lerp(start: $ty, end: $ty, value: $ty) -> $ty {
                (value - start) / (end - start)
            }

            fn remap(self, start: $ty, end: $ty, new_start: $ty, new_end: $ty) -> $ty {
                FloatExt::lerp(new_start, new_end, $ty::inverse_lerp(start, end, self))
            }

            fn smoothstep(self, start: $ty, end: $ty) -> $ty {
                let t = $ty::inverse_lerp(start, end, self).saturate();
                (3.0 - 2.0 * t) * (t * t)
            }

            fn step(self, value: $ty) -> $ty {
                if self > value { 0.0 } else { 1.0 }
            }

            fn saturate(self) -> $ty {
                self.clamp(0.0, 1.0)
            }

            fn fract_gl(self) -> $ty {
                self - self.floor()
            }

            fn move_towards(self, target: $ty, distance: $ty) -> $ty {
                let gap = target - self;
                if gap.abs() <= distance { target } else { self + distance * gap.signum() }
            }
        }
    )*};
}

extensions!(f32 f64);

/// The angle with a cosine that rounding may have taken past 1.
pub(super) trait Cosine {
    fn to_angle(cosine: Self) -> Self;
}

impl Cosine for f32 {
    /// Formula 4.4.46 of Abramowitz and Stegun, as in the real crate.
    #[allow(clippy::approx_constant)]
    fn to_angle(cosine: f32) -> f32 {
        let x = cosine.abs().clamp(0.0, 1.0);
        let sum = -0.0012624911 * x + 0.00667009;
        let sum = (sum * x - 0.017088126) * x + 0.03089188;
        let sum = (sum * x - 0.050174303) * x + 0.08897899;
        let acute = ((sum * x - 0.2145988) * x + 1.5707963) * (1.0 - x).sqrt();
        if cosine >= 0.0 { acute } else { core::f32::consts::PI - acute }
    }
}

impl Cosine for f64 {
    fn to_angle(cosine: f64) -> f64 {
        cosine.clamp(-1.0, 1.0).acos()
    }
}
