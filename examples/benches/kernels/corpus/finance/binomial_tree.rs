//! The prices of American puts, by backward induction on a binomial tree. A block has an option.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[kernel]
    pub fn binomial_tree(steps: u32, rate: f32, options: &[F32x4], prices: &mut [f32]) {
        let nodes = steps as usize + 1;
        let (payoffs, rest) = dynamic_shared::<f32>().split_at_mut(2 * nodes);
        let (mut values, mut next) = rest.split_at_mut(nodes);
        let (t, threads) = (thread::idx().x as usize, block::dim().x as usize);
        let [spot, strike, years, volatility] = options[block::idx().x as usize].to_array();
        let dt = years / steps as f32;
        let jump = volatility * dt.sqrt();
        let (up, growth) = (jump.exp(), (rate * dt).exp());
        let p = (growth - 1.0 / up) / (up - 1.0 / up);
        let (rise, fall) = (p / growth, (1.0 - p) / growth);
        for k in (t..2 * nodes).step_by(threads) {
            payoffs[k] = (strike - spot * (jump * (k as f32 - steps as f32)).exp()).max(0.0);
        }
        block::sync();
        for j in (t..nodes).step_by(threads) {
            values[j] = payoffs[2 * j];
        }
        for level in (0..steps as usize).rev() {
            block::sync();
            for j in (t..=level).step_by(threads) {
                let held = rise.mul_add(values[j + 1], fall * values[j]);
                next[j] = held.max(payoffs[2 * j + steps as usize - level]);
            }
            core::mem::swap(&mut values, &mut next);
        }
        if t == 0 {
            prices[block::idx().x as usize] = values[0];
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, steps, threads) = bench.size((3usize, 40u32, 32), (4096, 512, 128));
    let options = bench.input(n, |random| {
        let ranges = [(80.0, 120.0), (80.0, 120.0), (0.5, 2.0), (0.2, 0.5)];
        F32x4::from_array(ranges.map(|(low, high)| random.between(low, high)))
    })?;
    let mut prices = bench.zeros(n)?;
    pair!(
        bench,
        grid(n, threads).shared_bytes(16 * (steps + 1)),
        binomial_tree(steps, 0.04f32, &options, &mut prices),
        [],
        Within(3e-3)
    )
}
