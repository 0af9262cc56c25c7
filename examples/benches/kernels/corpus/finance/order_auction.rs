//! Clears each instrument's call auction: bins its orders by price, and finds the price that trades most.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8))]
    pub struct Order {
        pub quantity: u32,
        pub tick: i16,
        pub is_buy: u8,
        pub is_cancelled: u8,
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Clearing {
        pub volume: u32,
        pub imbalance: u32,
        pub level: u32,
    }

    impl Clearing {
        fn merit(&self) -> (u32, u32, u32) {
            (self.volume, !self.imbalance, !self.level)
        }
    }

    /// A block has an instrument, and a thread a level of its price.
    #[kernel(block = 256)]
    pub fn order_auction(starts: &[u32], orders: &[Order], clearings: &mut [Clearing]) {
        let book = shared::<[[u32; 256]; 2]>();
        let (instrument, t) = (block::idx().x as usize, thread::idx().x as usize);
        let own = &orders[starts[instrument] as usize..starts[instrument + 1] as usize];
        for order in own.iter().skip(t).step_by(256).filter(|order| order.is_cancelled == 0) {
            let level = (order.tick.clamp(-128, 127) + 128) as usize;
            atomic::add(&mut book[usize::from(order.is_buy != 0)][level], order.quantity);
        }
        block::sync();
        let (asks, bids) = (book[0][t], book[1][t]);
        let supply = block::prefix_sum(asks) + asks;
        let demand = block::sum(bids) - block::prefix_sum(bids);
        let here = Clearing {
            volume: supply.min(demand),
            imbalance: supply.abs_diff(demand),
            level: t as u32,
        };
        let best = block::reduce(here, |a, b| if b.merit() > a.merit() { b } else { a });
        if t == 0 {
            clearings[instrument] = best;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (instruments, least) = bench.size((3usize, 200usize), (24_000, 1000));
    let (starts, len) = bench.offsets(instruments, |random| least + random.below(2 * least))?;
    let orders = bench.repeating(len, |random| device::Order {
        quantity: 1 + random.below(1000) as u32,
        tick: (80.0 * (random.signed() + random.signed())) as i16,
        is_buy: random.below(2) as u8,
        is_cancelled: u8::from(random.below(5) == 0),
    })?;
    let mut clearings = bench.zeros(instruments)?;
    pair!(bench, grid(instruments, 256), order_auction(&starts, &orders, &mut clearings), [], Exact)
}
