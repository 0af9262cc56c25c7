//! Each block's sum of price times quantity, in decimals of 128 bits, and its count of rows that are not null.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[kernel(block = 256)]
    pub fn decimal_sum(
        limit: i64,
        prices: &[i128],
        quantities: &[i64],
        validity: &[u8],
        sums: &mut [i128],
        counts: &mut [u32],
    ) {
        let value = |row: usize| {
            (validity[row / 8] >> (row % 8) & 1 == 1).then(|| (prices[row], quantities[row]))
        };
        let own = (thread::index()..prices.len())
            .step_by(grid::threads())
            .filter_map(value)
            .filter(|(price, _)| price.abs() < i128::from(limit) * 1_000_000)
            .fold((0i128, 0u32), |(sum, count), (price, quantity)| {
                (sum + price * i128::from(quantity), count + 1)
            });
        let (sum, count) = block::reduce(own, |a, b| (a.0 + b.0, a.1 + b.1));
        if thread::idx().x == 0 {
            sums[block::idx().x as usize] = sum;
            counts[block::idx().x as usize] = count;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, blocks) = bench.size((1500usize, 2usize), (1 << 24, 1056));
    let prices = bench.repeating(n, |random| i128::from(random.bits() as i64) * 100)?;
    let quantities = bench.repeating(n, |random| random.below(2000) as i64 - 100)?;
    let validity = bench
        .repeating(n.div_ceil(8), |random| (random.bits() | random.bits() | random.bits()) as u8)?;
    let (mut sums, mut counts) = (bench.zeros(blocks)?, bench.zeros(blocks)?);
    pair!(
        bench,
        grid(blocks, 256),
        decimal_sum(
            800_000_000_000_000i64,
            &prices,
            &quantities,
            &validity,
            &mut sums,
            &mut counts
        ),
        [n],
        Exact
    )
}
