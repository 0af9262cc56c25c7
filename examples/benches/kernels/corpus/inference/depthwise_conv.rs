//! A three by three depthwise convolution with ReLU6, in `f16`, with eight channels to a thread.

use cudarun::half::f16;
use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::f16;
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Channels(pub [f16; 8]);

    #[kernel(block = 256)]
    pub fn depthwise_conv(
        side: u32,
        groups: u32,
        input: &[Channels],
        filters: &[Channels],
        bias: &[Channels],
        output: &mut [Channels],
    ) {
        let i = thread::index() as u32;
        if i >= output.len() as u32 {
            return;
        }
        let (group, pixel) = (i % groups, i / groups);
        let (x, y, image) = (pixel % side, pixel / side % side, pixel / side / side);
        let mut sums = bias[group as usize].0.map(f32::from);
        for tap in 0..9 {
            let (u, v) = ((x + tap % 3).wrapping_sub(1), (y + tap / 3).wrapping_sub(1));
            if u < side && v < side {
                let Channels(values) =
                    input[(((image * side + v) * side + u) * groups + group) as usize];
                let Channels(weights) = filters[(tap * groups + group) as usize];
                for c in 0..8 {
                    sums[c] = values[c].to_f32().mul_add(weights[c].to_f32(), sums[c]);
                }
            }
        }
        output[i as usize] = Channels(sums.map(|sum| f16::from_f32(sum.clamp(0.0, 6.0))));
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (images, side, groups) = bench.size((2usize, 5usize, 3usize), (64, 56, 18));
    let n = images * side * side * groups;
    let channels =
        |random: &mut Random| device::Channels([(); 8].map(|()| f16::from_f32(random.signed())));
    let (input, filters, bias) = (
        bench.repeating(n, channels)?,
        bench.input(9 * groups, channels)?,
        bench.input(groups, channels)?,
    );
    let mut output = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        depthwise_conv(side as u32, groups as u32, &input, &filters, &bias, &mut output),
        [n],
        Within(1e-3)
    )
}
