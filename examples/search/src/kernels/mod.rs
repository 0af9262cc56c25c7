//! All that the GPU does. Matrices hold `f16`, and every sum is in `f32`.
//!
//! A batch's sentences follow each other with no padding, and each matrix has a row for each of their tokens.

mod by_rows;
mod by_tiles;

pub use by_rows::rows;
pub use by_tiles::tiles;
use cudarun::prelude::*;

/// What the kernels take. The host passes a struct that holds buffers as its twin, such as `NormArgs`.
#[kernels]
pub mod types {
    use cudarun::half::f16;
    use cudarun::prelude::*;

    /// A word or a piece of one. Its sentence has the rows `start..end`.
    #[derive(Clone, Copy, Debug, DeviceCopy)]
    #[repr(C)]
    pub struct Token {
        pub id: u32,
        pub start: u32,
        pub end: u32,
    }

    /// linear(x) = x * transposed weight + bias
    #[derive(Clone, Copy)]
    pub struct Linear<'a> {
        pub weight: Shaped<'a, f16, 2>,
        pub bias: &'a [f32],
    }

    /// A layer norm gives each row a mean of 0 and a variance of 1, and then scales and shifts each column.
    #[derive(Clone, Copy)]
    pub struct Norm<'a> {
        pub scale: &'a [f32],
        pub shift: &'a [f32],
        pub epsilon: f32,
    }

    impl Norm<'_> {
        /// A row's mean, and the factor that gives it a variance of 1, from its sum and that of its squares.
        pub fn moments(self, sum: f32, squares: f32, width: f32) -> (f32, f32) {
            let mean = sum / width;
            let variance = (squares / width - mean * mean).max(0.0);
            (mean, (variance + self.epsilon).rsqrt())
        }
    }
}
