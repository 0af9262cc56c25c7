//! The kernels' `glam` and `num_complex` against the real ones. One text of cases is compiled with each.

// Each case is there for its spelling, and a module of cases is loaded twice on purpose.
#![allow(clippy::op_ref, clippy::duplicate_mod, clippy::single_component_path_imports)]

#[allow(dead_code)]
#[path = "../common/mod.rs"]
mod common;
#[macro_use]
mod trace;

#[path = "."]
mod ours {
    use cudarun_device::{complexlib as num_complex, glamlib as glam};

    pub mod complex;
    pub mod parts;
    pub mod transforms;
    pub mod vectors;
}

#[path = "."]
mod real {
    use {glam, num_complex};

    pub mod complex;
    pub mod parts;
    pub mod transforms;
    pub mod vectors;
}

macro_rules! tests {
    ($($module:ident: $($case:ident)*;)*) => {$($(
        #[test]
        fn $case() {
            trace::compare(ours::$module::$case, real::$module::$case);
        }
    )*)*};
}

tests! {
    vectors: float_vectors integer_vectors masks geometry conversions swizzles scalars;
    transforms: matrices rotations quaternions euler_angles affine_transforms cameras layouts;
    complex: complex_arithmetic complex_functions;
}
