//! The median of each pixel's three by three neighbourhood, by a sorting network, for 16-bit images.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const NETWORK: [(usize, usize); 19] = [
        (1, 2),
        (4, 5),
        (7, 8),
        (0, 1),
        (3, 4),
        (6, 7),
        (1, 2),
        (4, 5),
        (7, 8),
        (0, 3),
        (5, 8),
        (4, 7),
        (3, 6),
        (1, 4),
        (2, 5),
        (4, 7),
        (4, 2),
        (6, 4),
        (4, 2),
    ];

    #[kernel(block = (32, 8))]
    pub fn median_filter(width: usize, height: usize, image: &[u16], out: &mut [u16]) {
        let x = thread::index();
        let y = (block::idx().y * block::dim().y + thread::idx().y) as usize;
        if x >= width || y >= height {
            return;
        }
        let columns = [x.saturating_sub(1), x, (x + 1).min(width - 1)];
        let rows = [y.saturating_sub(1), y, (y + 1).min(height - 1)];
        let mut window: [u16; 9] =
            core::array::from_fn(|k| image[rows[k / 3] * width + columns[k % 3]]);
        for (a, b) in NETWORK {
            if window[a] > window[b] {
                window.swap(a, b);
            }
        }
        out[y * width + x] = window[4];
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height) = bench.size((37usize, 10usize), (6000, 4000));
    let image = bench.repeating(width * height, |random| random.bits() as u16)?;
    let mut out = bench.zeros(width * height)?;
    pair!(
        bench,
        grid((width.div_ceil(32), height.div_ceil(8)), (32, 8)),
        median_filter(width, height, &image, &mut out),
        [],
        Exact
    )
}
