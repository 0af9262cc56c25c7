//! Each bond's yield and duration, by Newton's method on its discounted cash flows.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Bond {
        pub price: f64,
        pub coupon: f64,
        pub periods: u16,
        pub per_year: u16,
        pub accrued: f32,
    }

    impl Bond {
        /// Its value at a yield for each period, and the sum of its flows' values times their times.
        fn value(&self, rate: f64) -> (f64, f64) {
            let (step, payment) = (1.0 / (1.0 + rate), self.coupon / f64::from(self.per_year));
            let mut discount = (1.0 + rate).powf(self.accrued.into());
            let (mut value, mut weighted) = (0.0, 0.0);
            for period in 1..=self.periods {
                discount *= step;
                let flow =
                    if period == self.periods { payment + 100.0 } else { payment } * discount;
                value += flow;
                weighted = flow.mul_add(f64::from(period) - f64::from(self.accrued), weighted);
            }
            (value, weighted)
        }
    }

    #[kernel]
    pub fn bond_yield(bonds: &[Bond], results: &mut [F64x2]) {
        let i = thread::index();
        let Some(bond) = bonds.get(i) else { return };
        let (mut rate, mut tries) = (0.02, 0);
        results[i] = loop {
            let (value, weighted) = bond.value(rate);
            let change = (value - bond.price) * (1.0 + rate) / weighted;
            rate += change;
            tries += 1;
            if change.abs() < 1e-12 || tries == 30 {
                let per_year = f64::from(bond.per_year);
                break F64x2::new(rate * per_year, weighted / value / per_year);
            }
        };
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(70usize, 1 << 20);
    let bonds = bench.repeating(n, |random| device::Bond {
        price: random.between(85.0, 115.0).into(),
        coupon: random.between(2.0, 8.0).into(),
        periods: 8 + random.below(40) as u16,
        per_year: 1 << random.below(3),
        accrued: random.between(0.0, 1.0),
    })?;
    let mut results = bench.zeros(n)?;
    pair!(bench, grid(n.div_ceil(128), 128), bond_yield(&bonds, &mut results), [n], Within(1e-9))
}
