//! Resizes an RGBA image, with bilinear weights in fixed point.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(4))]
    pub struct Rgba(pub [u8; 4]);

    /// The two places around `at`, and the second's weight out of 256. `step` has 16 bits of fraction.
    fn neighbours(at: u32, step: u32, size: u32) -> (usize, usize, u32) {
        let position = (at * step + step / 2).saturating_sub(1 << 15);
        let first = position >> 16;
        (first as usize, (first + 1).min(size - 1) as usize, position >> 8 & 255)
    }

    #[kernel(block = (32, 8))]
    pub fn resize_bilinear(
        from: [u32; 2],
        to: [u32; 2],
        steps: [u32; 2],
        source: &[Rgba],
        target: &mut [Rgba],
    ) {
        let (x, y) = (block::idx().x * 32 + thread::idx().x, block::idx().y * 8 + thread::idx().y);
        if x < to[0] && y < to[1] {
            let (left, right, u) = neighbours(x, steps[0], from[0]);
            let (top, bottom, v) = neighbours(y, steps[1], from[1]);
            let taps = [
                (top, left, (256 - u) * (256 - v)),
                (top, right, u * (256 - v)),
                (bottom, left, (256 - u) * v),
                (bottom, right, u * v),
            ];
            let mut sums = [1u32 << 15; 4];
            for (row, column, weight) in taps {
                let pixel = source[row * from[0] as usize + column];
                for (sum, channel) in sums.iter_mut().zip(pixel.0) {
                    *sum += weight * channel as u32;
                }
            }
            target[(y * to[0] + x) as usize] = Rgba(sums.map(|sum| (sum >> 16) as u8));
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (from, to) = bench.size(([23u32, 9], [40u32, 13]), ([3840, 2160], [6144, 3456]));
    let steps = [0, 1].map(|axis| (from[axis] << 16) / to[axis]);
    let source = bench.repeating((from[0] * from[1]) as usize, |random| {
        device::Rgba((random.bits() as u32).to_le_bytes())
    })?;
    let mut target = bench.zeros((to[0] * to[1]) as usize)?;
    pair!(
        bench,
        grid((to[0].div_ceil(32), to[1].div_ceil(8)), (32, 8)),
        resize_bilinear(from, to, steps, &source, &mut target),
        [],
        Exact
    )
}
