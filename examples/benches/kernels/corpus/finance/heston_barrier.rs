//! Simulates an up-and-out call under Heston's volatility. Each block sums its payoffs and their squares.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::device::approx;
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Market {
        pub drift: f32,
        pub reversion: f32,
        pub usual_variance: f32,
        pub shake: f32,
        pub correlation: f32,
        pub dt: f32,
        pub log_barrier: f32,
    }

    struct Xoshiro([u32; 4]);

    impl Xoshiro {
        fn unit(&mut self) -> f32 {
            let [a, b, c, d] = self.0;
            self.0 = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 9), (d ^ b).rotate_left(11)];
            ((a.wrapping_add(d) >> 8) + 1) as f32 / 16_777_216.0
        }

        fn normals(&mut self) -> (f32, f32) {
            let radius = approx::sqrt((-2.0 * approx::ln(self.unit())).abs());
            let (sin, cos) = approx::sin_cos(core::f32::consts::TAU * self.unit());
            (radius * cos, radius * sin)
        }
    }

    #[kernel(block = 256)]
    pub fn heston_barrier(market: Market, steps: u32, seeds: &[U32x4], moments: &mut [F32x2]) {
        let Market { drift, reversion, usual_variance, shake, correlation, dt, log_barrier } =
            market;
        let mut random = Xoshiro(seeds[thread::index()].to_array());
        let independent = (1.0 - correlation * correlation).sqrt();
        let (mut log_price, mut variance, mut highest) = (0.0f32, usual_variance, 0.0f32);
        #[unroll(4)]
        for _ in 0..steps {
            let (z, w) = random.normals();
            let positive = variance.max(0.0);
            let spread = approx::sqrt(positive * dt);
            log_price = spread.mul_add(z, positive.mul_add(-0.5, drift).mul_add(dt, log_price));
            variance = (reversion * dt).mul_add(usual_variance - positive, variance);
            variance = (shake * spread).mul_add(correlation.mul_add(z, independent * w), variance);
            highest = highest.max(log_price);
        }
        let payoff =
            if highest < log_barrier { (approx::exp(log_price) - 1.0).max(0.0) } else { 0.0 };
        let (sum, squares) =
            block::reduce((payoff, payoff * payoff), |a, b| (a.0 + b.0, a.1 + b.1));
        if thread::idx().x == 0 {
            moments[block::idx().x as usize] = F32x2::new(sum, squares);
        }
    }
}

impl Plain for device::Market {}

pub fn setup(bench: &Bench) -> Made {
    let (blocks, steps) = bench.size((1usize, 10u32), (4096, 126));
    let market = device::Market {
        drift: 0.03,
        reversion: 2.0,
        usual_variance: 0.06,
        shake: 0.2,
        correlation: -0.6,
        dt: 1.0 / steps as f32,
        log_barrier: 0.4,
    };
    let seeds = bench.repeating(blocks * 256, |random| {
        U32x4::from_array([(); 4].map(|()| random.bits() as u32))
    })?;
    let mut moments = bench.zeros(blocks)?;
    pair!(
        bench,
        grid(blocks, 256),
        heston_barrier(market, steps, &seeds, &mut moments),
        [],
        Mostly(1e-3)
    )
}
