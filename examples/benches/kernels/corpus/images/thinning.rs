//! One pass of Zhang and Suen's thinning, which wears shapes down to their skeletons.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const RING: [(i32, i32); 8] =
        [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];

    #[kernel(block = (32, 8))]
    pub fn thinning(width: i32, height: i32, pass: u32, image: &[u8], thinned: &mut [u8]) {
        let x = (block::idx().x * 32 + thread::idx().x) as i32;
        let y = (block::idx().y * 8 + thread::idx().y) as i32;
        if x >= width || y >= height {
            return;
        }
        let is_set = |x: i32, y: i32| {
            (0..width).contains(&x)
                && (0..height).contains(&y)
                && image[(y * width + x) as usize] != 0
        };
        let stays = is_set(x, y) && {
            let ring = RING.map(|(dx, dy)| is_set(x + dx, y + dy));
            let count = ring.iter().filter(|&&set| set).count();
            let rises = (0..8).filter(|&k| !ring[k] && ring[(k + 1) % 8]).count();
            let [north, _, east, _, south, _, west, _] = ring;
            let is_inner = if pass == 0 {
                east && south && (north || west)
            } else {
                north && west && (east || south)
            };
            is_inner || rises != 1 || !(2..=6).contains(&count)
        };
        thinned[(y * width + x) as usize] = u8::from(stays);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height) = bench.size((37usize, 11usize), (8000, 6000));
    let image = bench.repeating(width * height, |random| u8::from(random.below(3) > 0))?;
    let mut thinned = bench.zeros(width * height)?;
    pair!(
        bench,
        grid((width.div_ceil(32), height.div_ceil(8)), (32, 8)),
        thinning(width as i32, height as i32, 1u32, &image, &mut thinned),
        [],
        Exact
    )
}
