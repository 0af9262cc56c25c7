//! Filters rows by date, and sums their revenue and count by group, first in shared memory.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const GROUPS: usize = 175;

    #[kernel(block = 256)]
    pub fn group_by(
        from: i32,
        to: i32,
        dates: &[i32],
        nations: &[u8],
        years: &[u8],
        prices: &[i64],
        discounts: &[u8],
        revenues: &mut [u64],
        counts: &mut [u32],
    ) {
        let own_revenues = shared::<[u64; GROUPS]>();
        let own_counts = shared::<[u32; GROUPS]>();
        let rows = (thread::index()..dates.len()).step_by(grid::threads());
        for row in rows.filter(|&row| (from..to).contains(&dates[row])) {
            let group = usize::from(nations[row]) * 7 + usize::from(years[row]);
            let revenue = prices[row] * (100 - i64::from(discounts[row])) / 100;
            atomic::add(&mut own_revenues[group], revenue as u64);
            atomic::add(&mut own_counts[group], 1);
        }
        block::sync();
        let group = thread::idx().x as usize;
        if group < GROUPS && own_counts[group] > 0 {
            atomic::add(&mut revenues[group], own_revenues[group]);
            atomic::add(&mut counts[group], own_counts[group]);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, blocks) = bench.size((1500usize, 2), (1 << 25, 1056));
    let dates = bench.repeating(n, |random| random.below(2500) as i32)?;
    let bytes = |limit| bench.repeating(n, |random| random.below(limit) as u8);
    let (nations, years, discounts) = (bytes(25)?, bytes(7)?, bytes(11)?);
    let prices = bench.repeating(n, |random| random.below(10_000_000) as i64)?;
    let (mut revenues, mut counts) = (bench.zeros(175)?, bench.zeros(175)?);
    pair!(
        bench,
        grid(blocks, 256),
        group_by(
            500i32,
            1500i32,
            &dates,
            &nations,
            &years,
            &prices,
            &discounts,
            &mut revenues,
            &mut counts
        ),
        [n],
        Exact
    )
}
