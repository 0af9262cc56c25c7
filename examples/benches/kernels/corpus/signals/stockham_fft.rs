//! Fourier transforms of 1,024 points, by radix-4 Stockham passes. A block has one.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use core::ops::{Add, Mul, Sub};
    use cudarun::prelude::*;

    const N: usize = 1024;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8))]
    pub struct Complex {
        pub re: f32,
        pub im: f32,
    }

    impl Add for Complex {
        type Output = Self;

        fn add(self, o: Self) -> Self {
            Self { re: self.re + o.re, im: self.im + o.im }
        }
    }

    impl Sub for Complex {
        type Output = Self;

        fn sub(self, o: Self) -> Self {
            Self { re: self.re - o.re, im: self.im - o.im }
        }
    }

    impl Mul for Complex {
        type Output = Self;

        fn mul(self, o: Self) -> Self {
            Self {
                re: self.re.mul_add(o.re, -self.im * o.im),
                im: self.re.mul_add(o.im, self.im * o.re),
            }
        }
    }

    fn butterfly([a, b, c, d]: [Complex; 4]) -> [Complex; 4] {
        let turned = Complex { re: b.im - d.im, im: d.re - b.re };
        [(a + c) + (b + d), (a - c) + turned, (a + c) - (b + d), (a - c) - turned]
    }

    #[kernel(block = 256)]
    pub fn stockham_fft(twiddles: &[Complex], input: &[Complex], output: &mut [Complex]) {
        let tile = shared::<[Complex; N]>();
        let (t, base) = (thread::idx().x as usize, block::idx().x as usize * N);
        let mut v = [0, 1, 2, 3].map(|r| input[base + t + r * N / 4]);
        let mut span = 1;
        while span < N {
            let k = t % span;
            for r in 1..4 {
                v[r] = v[r] * twiddles[r * k * (N / 4 / span)];
            }
            for (r, value) in butterfly(v).into_iter().enumerate() {
                tile[(t - k) * 4 + k + r * span] = value;
            }
            block::sync();
            v = core::array::from_fn(|r| tile[t + r * N / 4]);
            block::sync();
            span *= 4;
        }
        for r in 0..4 {
            output[base + t + r * N / 4] = v[r];
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let count = bench.size(2usize, 10_240);
    let twiddles = bench.table(1024, |k, _| {
        let (im, re) = (-std::f32::consts::TAU * k as f32 / 1024.0).sin_cos();
        device::Complex { re, im }
    })?;
    let input = bench.repeating(count * 1024, |random| device::Complex {
        re: random.signed(),
        im: random.signed(),
    })?;
    let mut output = bench.zeros(count * 1024)?;
    pair!(bench, grid(count, 256), stockham_fft(&twiddles, &input, &mut output), [], Within(1e-5))
}
