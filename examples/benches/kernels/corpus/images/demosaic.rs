//! Fills in the colours of a Bayer sensor's 12-bit pixels, by Malvar's five by five filters.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    enum Site {
        Red,
        GreenAmongRed,
        GreenAmongBlue,
        Blue,
    }

    fn mirror(c: i32, size: i32) -> i32 {
        if c >= size { 2 * size - 2 - c } else { c.abs() }
    }

    #[kernel(block = (32, 8))]
    pub fn demosaic(width: i32, height: i32, raw: &[u16], image: &mut [U8x4]) {
        let x = (block::idx().x * 32 + thread::idx().x) as i32;
        let y = (block::idx().y * 8 + thread::idx().y) as i32;
        if x >= width || y >= height {
            return;
        }
        let pixel = |dx: i32, dy: i32| {
            i32::from(raw[(mirror(y + dy, height) * width + mirror(x + dx, width)) as usize])
        };
        let both = |dx: i32, dy: i32| pixel(dx, dy) + pixel(-dx, -dy);
        let (centre, corners) = (pixel(0, 0), both(1, 1) + both(1, -1));
        let (across, down) = ([both(1, 0), both(2, 0)], [both(0, 1), both(0, 2)]);
        let green = 8 * centre + 4 * (across[0] + down[0]) - 2 * (across[1] + down[1]);
        let opposite = 12 * centre + 4 * corners - 3 * (across[1] + down[1]);
        let beside = |along: [i32; 2], other: [i32; 2]| {
            10 * centre + 8 * along[0] - 2 * (along[1] + corners) + other[1]
        };
        let site = match (x % 2, y % 2) {
            (0, 0) => Site::Red,
            (_, 0) => Site::GreenAmongRed,
            (0, _) => Site::GreenAmongBlue,
            _ => Site::Blue,
        };
        let colour = match site {
            Site::Red => [16 * centre, green, opposite],
            Site::GreenAmongRed => [beside(across, down), 16 * centre, beside(down, across)],
            Site::GreenAmongBlue => [beside(down, across), 16 * centre, beside(across, down)],
            Site::Blue => [opposite, green, 16 * centre],
        };
        let [r, g, b] = colour.map(|level| ((level + 128) >> 8).clamp(0, 255) as u8);
        image[(y * width + x) as usize] = U8x4::new(r, g, b, 255);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height) = bench.size((38usize, 10usize), (8256, 5504));
    let raw = bench.repeating(width * height, |random| random.below(4096) as u16)?;
    let mut image = bench.zeros(width * height)?;
    pair!(
        bench,
        grid((width.div_ceil(32), height.div_ceil(8)), (32, 8)),
        demosaic(width as i32, height as i32, &raw, &mut image),
        [],
        Exact
    )
}
