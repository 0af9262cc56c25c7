//! The exponentials of many four by four matrices of `f64`, by scaling, Taylor's series and squaring.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Matrix(pub [[f64; 4]; 4]);

    impl Matrix {
        fn from_fn(entry: impl Fn(usize, usize) -> f64) -> Self {
            Self(core::array::from_fn(|r| core::array::from_fn(|c| entry(r, c))))
        }

        fn norm(&self) -> f64 {
            self.0.iter().map(|row| row.iter().map(|x| x.abs()).sum::<f64>()).fold(0.0, f64::max)
        }
    }

    impl core::ops::Mul for Matrix {
        type Output = Self;

        fn mul(self, other: Self) -> Self {
            Self::from_fn(|r, c| (0..4).map(|k| self.0[r][k] * other.0[k][c]).sum())
        }
    }

    #[kernel(block = 128)]
    pub fn matrix_exponential(matrices: &[Matrix], exponentials: &mut [Matrix]) {
        let Some(matrix) = matrices.get(thread::index()) else { return };
        let (norm, mut scale, mut squarings) = (matrix.norm(), 1.0, 0);
        while norm * scale > 0.5 {
            scale *= 0.5;
            squarings += 1;
        }
        let identity = |r: usize, c: usize| if r == c { 1.0 } else { 0.0 };
        let mut sum = Matrix::from_fn(identity);
        for order in (1..=12).rev() {
            let (product, factor) = (*matrix * sum, scale / order as f64);
            sum = Matrix::from_fn(|r, c| identity(r, c) + factor * product.0[r][c]);
        }
        exponentials[thread::index()] = (0..squarings).fold(sum, |power, _| power * power);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(70usize, 1 << 21);
    let matrices = bench.repeating(n, |random| {
        let size = random.between(0.1, 3.0);
        device::Matrix([(); 4].map(|()| [(); 4].map(|()| f64::from(size * random.signed()))))
    })?;
    let mut exponentials = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        matrix_exponential(&matrices, &mut exponentials),
        [n],
        Within(1e-11)
    )
}
