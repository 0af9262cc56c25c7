//! Any result as a list of numbers.

use super::glam::*;
use super::num_complex::Complex;

pub trait Parts {
    fn parts(&self) -> Vec<f64>;
}

macro_rules! parts {
    (|$it:ident| $parts:expr; $($ty:ty)*) => {$(
        impl Parts for $ty {
            fn parts(&self) -> Vec<f64> {
                let $it = *self;
                $parts
            }
        }
    )*};
}

parts!(|it| vec![it]; f64);
parts!(|it| vec![it.into()]; f32 i8 u8 i16 u16 i32 u32);
parts!(|it| vec![((it as u64) >> 32) as f64, it as u32 as f64]; i64 u64 isize usize);
parts!(|it| vec![it as u32 as f64]; bool);
parts!(|it| it.bitmask().parts(); BVec2 BVec3 BVec3A BVec4 BVec4A);
parts!(|it| it.to_array().parts(); Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4 Quat DQuat);
parts!(|it| it.to_array().parts(); I8Vec2 U8Vec2 I8Vec4 U8Vec4 I16Vec3 U16Vec3 I64Vec2 U64Vec2 I64Vec3 U64Vec3 ISizeVec4 USizeVec4);
parts!(|it| it.to_cols_array().parts(); Mat2 Mat3 Mat3A Mat4 DMat2 DMat3 DMat4 Affine2 Affine3 Affine3A DAffine2 DAffine3);

impl<T: Parts, const N: usize> Parts for [T; N] {
    fn parts(&self) -> Vec<f64> {
        self.iter().flat_map(T::parts).collect()
    }
}

impl<T: Parts> Parts for Option<T> {
    fn parts(&self) -> Vec<f64> {
        self.iter().flat_map(T::parts).collect()
    }
}

impl<T: Parts> Parts for Complex<T> {
    fn parts(&self) -> Vec<f64> {
        [self.re.parts(), self.im.parts()].concat()
    }
}

impl<A: Parts, B: Parts> Parts for (A, B) {
    fn parts(&self) -> Vec<f64> {
        [self.0.parts(), self.1.parts()].concat()
    }
}

impl<A: Parts, B: Parts, C: Parts> Parts for (A, B, C) {
    fn parts(&self) -> Vec<f64> {
        [self.0.parts(), self.1.parts(), self.2.parts()].concat()
    }
}
