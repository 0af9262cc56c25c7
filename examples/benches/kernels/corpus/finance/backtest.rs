//! Trades on the crossing of two moving averages, with a stop loss. A thread tries one strategy on one asset.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy)]
    enum Position {
        Flat,
        Long { entry: f32 },
        Short { entry: f32 },
    }

    #[derive(Clone, Copy, Default, DeviceCopy)]
    #[repr(C)]
    pub struct Report {
        pub profit: f32,
        pub drawdown: f32,
        pub trades: u32,
    }

    #[kernel(block = 128)]
    pub fn backtest(days: usize, prices: &[f32], strategies: &[[f32; 3]], reports: &mut [Report]) {
        let (asset, s) = (block::idx().y as usize, thread::index());
        let Some(&[fast_rate, slow_rate, stop]) = strategies.get(s) else { return };
        let Some((&first, rest)) = prices[asset * days..(asset + 1) * days].split_first() else {
            return;
        };
        let (mut fast, mut slow, mut peak) = (first, first, 0.0f32);
        let (mut position, mut report) = (Position::Flat, Report::default());
        for &price in rest {
            fast = fast_rate.mul_add(price - fast, fast);
            slow = slow_rate.mul_add(price - slow, slow);
            let closed = match position {
                Position::Long { entry } if fast < slow || price < entry - stop => {
                    Some(price - entry)
                }
                Position::Short { entry } if fast > slow || price > entry + stop => {
                    Some(entry - price)
                }
                Position::Flat => {
                    position = if fast > slow {
                        Position::Long { entry: price }
                    } else {
                        Position::Short { entry: price }
                    };
                    None
                }
                _ => None,
            };
            if let Some(gain) = closed {
                position = Position::Flat;
                report.profit += gain;
                report.trades += 1;
                peak = peak.max(report.profit);
                report.drawdown = report.drawdown.max(peak - report.profit);
            }
        }
        reports[asset * strategies.len() + s] = report;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (assets, days, count) = bench.size((2usize, 60usize, 40usize), (128, 1000, 2048));
    let mut price = 1000.0;
    let prices = bench.input(assets * days, |random| {
        price += random.signed();
        price
    })?;
    let strategies = bench.input(count, |random| {
        [(0.2, 0.6), (0.02, 0.1), (0.5, 3.0)].map(|(low, high)| random.between(low, high))
    })?;
    let mut reports = bench.zeros(assets * count)?;
    pair!(
        bench,
        grid((count.div_ceil(128), assets), 128),
        backtest(days, &prices, &strategies, &mut reports),
        [count],
        Exact
    )
}
