//! The input transform of a Winograd convolution, on padded six by six tiles. A thread has a tile of a channel.

use cudarun::half::f16;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::f16;
    use cudarun::prelude::*;

    fn transform(d: [f32; 6]) -> [f32; 6] {
        [
            4.0 * d[0] - 5.0 * d[2] + d[4],
            d[3] + d[4] - 4.0 * (d[1] + d[2]),
            d[4] - d[3] + 4.0 * (d[1] - d[2]),
            d[4] - d[2] + 2.0 * (d[3] - d[1]),
            d[4] - d[2] - 2.0 * (d[3] - d[1]),
            4.0 * d[1] - 5.0 * d[3] + d[5],
        ]
    }

    /// The images are square, with their channels last.
    #[kernel(block = 128)]
    pub fn winograd_input(side: usize, channels: usize, images: &[f16], tiles: &mut [f16]) {
        let (i, plane) = (thread::index(), tiles.len() / 36);
        if i >= plane {
            return;
        }
        let (across, channel, tile) = (side / 4, i % channels, i / channels);
        let (left, top, image) =
            (tile % across * 4, tile / across % across * 4, tile / (across * across));
        let inside = |padded: usize| padded.checked_sub(1).filter(|&c| c < side);
        let rows: [[f32; 6]; 6] = core::array::from_fn(|r| {
            transform(core::array::from_fn(|c| match (inside(top + r), inside(left + c)) {
                (Some(y), Some(x)) => {
                    images[((image * side + y) * side + x) * channels + channel].to_f32()
                }
                _ => 0.0,
            }))
        });
        for c in 0..6 {
            for (r, value) in transform(rows.map(|row| row[c])).into_iter().enumerate() {
                tiles[(r * 6 + c) * plane + i] = f16::from_f32(value);
            }
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (count, side, channels) = bench.size((2usize, 12usize, 10usize), (128, 56, 128));
    let images =
        bench.repeating(count * side * side * channels, |random| f16::from_f32(random.signed()))?;
    let plane = count * side * side / 16 * channels;
    let mut tiles = bench.zeros(36 * plane)?;
    pair!(
        bench,
        grid(plane.div_ceil(128), 128),
        winograd_input(side, channels, &images, &mut tiles),
        [plane],
        Within(2e-3)
    )
}
