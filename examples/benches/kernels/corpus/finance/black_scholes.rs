//! The prices and deltas of European options, in `f64`.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Contract {
        pub spot: f64,
        pub strike: f64,
        pub years: f64,
        pub volatility: f64,
    }

    fn normal_cdf(x: f64) -> f64 {
        0.5 * Float::erfc(-x * core::f64::consts::FRAC_1_SQRT_2)
    }

    #[kernel(block = 128)]
    pub fn black_scholes(
        rate: f64,
        contracts: &[Contract],
        calls: &mut [f64],
        puts: &mut [f64],
        deltas: &mut [f64],
    ) {
        let i = thread::index();
        if let Some(&Contract { spot, strike, years, volatility }) = contracts.get(i) {
            let spread = volatility * years.sqrt();
            let d1 = ((spot / strike).ln() + (rate + 0.5 * volatility.powi(2)) * years) / spread;
            let (delta, discounted) = (normal_cdf(d1), strike * (-rate * years).exp());
            let call = spot * delta - discounted * normal_cdf(d1 - spread);
            calls[i] = call;
            puts[i] = call - spot + discounted;
            deltas[i] = delta;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(200usize, 1 << 22);
    let contracts = bench.repeating(n, |random| {
        let ranges = [(50.0, 150.0), (50.0, 150.0), (0.1, 5.0), (0.1, 0.6)];
        let [spot, strike, years, volatility] =
            ranges.map(|(low, high)| random.between(low, high).into());
        device::Contract { spot, strike, years, volatility }
    })?;
    let (mut calls, mut puts, mut deltas) = (bench.zeros(n)?, bench.zeros(n)?, bench.zeros(n)?);
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        black_scholes(0.03f64, &contracts, &mut calls, &mut puts, &mut deltas),
        [n],
        Within(1e-11)
    )
}
