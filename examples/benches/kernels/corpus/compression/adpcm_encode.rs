//! Encodes interleaved channels of sound to four bits a sample, by adaptive differences. A thread has a channel.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const ADJUSTMENTS: [i8; 8] = [-1, -1, -1, -1, 2, 4, 6, 8];

    #[derive(Default)]
    struct Encoder {
        predicted: i16,
        index: usize,
    }

    impl Encoder {
        fn encode(&mut self, sample: i16, steps: &[u16]) -> u32 {
            let mut step = i32::from(steps[self.index]);
            let difference = i32::from(sample) - i32::from(self.predicted);
            let (mut left, mut change, mut code) = (difference.abs(), step >> 3, 0);
            for bit in [4, 2, 1] {
                if left >= step {
                    code |= bit;
                    left -= step;
                    change += step;
                }
                step >>= 1;
            }
            let next = i32::from(self.predicted) + if difference < 0 { -change } else { change };
            self.predicted = next.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
            let index = self.index as i32 + i32::from(ADJUSTMENTS[code as usize]);
            self.index = index.clamp(0, 88) as usize;
            if difference < 0 { code | 8 } else { code }
        }
    }

    #[kernel]
    pub fn adpcm_encode(channels: usize, steps: &[u16], samples: &[i16], words: &mut [u32]) {
        let channel = thread::index();
        if channel >= channels {
            return;
        }
        let mut encoder = Encoder::default();
        for (frame, word) in words.iter_mut().skip(channel).step_by(channels).enumerate() {
            *word = (0..8).fold(0, |packed, k| {
                packed
                    | encoder.encode(samples[(frame * 8 + k) * channels + channel], steps)
                        << (4 * k)
            });
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (channels, frames) = bench.size((40usize, 5usize), (1 << 18, 48));
    let steps =
        bench.table(89, |index, _| (7.46 * 1.1f64.powi(index as i32)).min(32_767.0) as u16)?;
    let samples =
        bench.repeating(channels * frames * 8, |random| (9000.0 * random.signed()) as i16)?;
    let mut words = bench.zeros(channels * frames)?;
    pair!(
        bench,
        grid(channels.div_ceil(128), 128),
        adpcm_encode(channels, &steps, &samples, &mut words),
        [frames],
        Exact
    )
}
