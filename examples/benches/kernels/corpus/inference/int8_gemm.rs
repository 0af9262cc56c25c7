//! A product of `i8` matrices in tiles of 64 by 64, requantised. Both have their rows along `k`.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, Default, DeviceCopy)]
    #[repr(C, align(4))]
    pub struct Quad(pub [i8; 4]);

    impl Quad {
        fn dot(self, other: Self) -> i32 {
            self.0.iter().zip(other.0).map(|(&a, b)| i32::from(a) * i32::from(b)).sum()
        }
    }

    #[kernel(block = (16, 16))]
    pub fn int8_gemm(n: usize, quads: usize, scale: f32, a: &[Quad], b: &[Quad], c: &mut [i8]) {
        let a_tile = shared::<[[Quad; 17]; 64]>();
        let b_tile = shared::<[[Quad; 17]; 64]>();
        let (tx, ty) = (thread::idx().x as usize, thread::idx().y as usize);
        let (row, col) = (block::idx().y as usize * 64, block::idx().x as usize * 64);
        let mut sums = [[0i32; 4]; 4];
        for start in (0..quads).step_by(16) {
            for r in (ty..64).step_by(16) {
                a_tile[r][tx] = a[(row + r) * quads + start + tx];
                b_tile[r][tx] = b[(col + r) * quads + start + tx];
            }
            block::sync();
            for k in 0..16 {
                for (i, line) in sums.iter_mut().enumerate() {
                    for (j, sum) in line.iter_mut().enumerate() {
                        *sum += a_tile[ty + 16 * i][k].dot(b_tile[tx + 16 * j][k]);
                    }
                }
            }
            block::sync();
        }
        for i in 0..4 {
            for j in 0..4 {
                c[(row + ty + 16 * i) * n + col + tx + 16 * j] =
                    (sums[i][j] as f32 * scale).round_ties_even() as i8;
            }
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, quads) = bench.size((64usize, 32usize), (2048, 512));
    let quad = |random: &mut Random| {
        device::Quad((random.bits() as u32).to_le_bytes().map(|byte| byte as i8))
    };
    let (a, b, mut c) =
        (bench.repeating(n * quads, quad)?, bench.repeating(n * quads, quad)?, bench.zeros(n * n)?);
    pair!(
        bench,
        grid((n / 64, n / 64), (16, 16)),
        int8_gemm(n, quads, 5e-4f32, &a, &b, &mut c),
        [],
        Exact
    )
}
