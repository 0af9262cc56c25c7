//! The gradient of max pooling. Each input gathers from the windows whose greatest value it was.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Axis {
        pub input: i32,
        pub output: i32,
        pub window: i32,
        pub stride: i32,
        pub padding: i32,
    }

    impl Axis {
        /// The windows that cover a place.
        fn covering(&self, at: i32) -> core::ops::Range<i32> {
            let padded = at + self.padding;
            let first =
                if padded < self.window { 0 } else { (padded - self.window) / self.stride + 1 };
            first..(padded / self.stride + 1).min(self.output)
        }
    }

    #[kernel]
    pub fn max_pool_backward(
        rows: Axis,
        columns: Axis,
        winners: &[u8],
        upstream: &[f32],
        grads: &mut [f32],
    ) {
        let i = thread::index() as i32;
        if i >= grads.len() as i32 {
            return;
        }
        let (x, y, plane) =
            (i % columns.input, i / columns.input % rows.input, i / columns.input / rows.input);
        let mut sum = 0.0;
        for v in rows.covering(y) {
            for u in columns.covering(x) {
                let at = ((plane * rows.output + v) * columns.output + u) as usize;
                let (dy, dx) =
                    (y + rows.padding - v * rows.stride, x + columns.padding - u * columns.stride);
                if i32::from(winners[at]) == dy * columns.window + dx {
                    sum += upstream[at];
                }
            }
        }
        grads[i as usize] = sum;
    }
}

impl Plain for device::Axis {}

pub fn setup(bench: &Bench) -> Made {
    let (planes, side) = bench.size((3usize, 10usize), (1536, 112));
    let axis = device::Axis {
        input: side as i32,
        output: side as i32 / 2,
        window: 3,
        stride: 2,
        padding: 1,
    };
    let n = planes * side * side;
    let winners = bench.repeating(n / 4, |random| random.below(9) as u8)?;
    let (upstream, mut grads) = (bench.signed(n / 4)?, bench.zeros(n)?);
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        max_pool_backward(axis, axis, &winners, &upstream, &mut grads),
        [n],
        Exact
    )
}
