//! Six second-order recursive filters in a row, on interleaved channels of 16-bit samples.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const SECTIONS: usize = 6;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Section {
        pub b: [f32; 3],
        pub a: [f32; 2],
    }

    #[derive(Clone, Copy, Default)]
    struct Delay(f32, f32);

    impl Section {
        fn run(&self, delay: &mut Delay, x: f32) -> f32 {
            let y = self.b[0].mul_add(x, delay.0);
            delay.0 = self.b[1].mul_add(x, (-self.a[0]).mul_add(y, delay.1));
            delay.1 = self.b[2].mul_add(x, -self.a[1] * y);
            y
        }
    }

    #[kernel(block = 128)]
    pub fn biquad_cascade(
        channels: usize,
        sections: [Section; SECTIONS],
        input: &[i16],
        output: &mut [i16],
    ) {
        let channel = thread::index();
        if channel >= channels {
            return;
        }
        let mut delays = [Delay::default(); SECTIONS];
        for (from, to) in input.chunks_exact(channels).zip(output.chunks_exact_mut(channels)) {
            let x = f32::from(from[channel]);
            let y = sections
                .iter()
                .zip(&mut delays)
                .fold(x, |x, (section, delay)| section.run(delay, x));
            to[channel] = y.round_ties_even() as i16;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (channels, frames) = bench.size((70usize, 20), (1 << 17, 320));
    let sections: [_; 6] =
        std::array::from_fn(|k| device::Section { b: [0.4, 0.3, 0.2], a: [-0.1 * k as f32, 0.25] });
    let input = bench.repeating(channels * frames, |random| random.bits() as i16)?;
    let mut output = bench.zeros(channels * frames)?;
    pair!(
        bench,
        grid(channels.div_ceil(128), 128),
        biquad_cascade(channels, sections, &input, &mut output),
        [frames],
        Exact
    )
}
