//! The strength of the edges in an image of bytes, with clamped borders.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[kernel]
    pub fn sobel(width: u32, height: u32, image: &[u8], edges: &mut [u8]) {
        let x = block::idx().x * block::dim().x + thread::idx().x;
        let y = block::idx().y * block::dim().y + thread::idx().y;
        if x >= width || y >= height {
            return;
        }
        let pixel = |dx: i32, dy: i32| {
            let u = (x as i32 + dx).clamp(0, width as i32 - 1) as u32;
            let v = (y as i32 + dy).clamp(0, height as i32 - 1) as u32;
            image[(v * width + u) as usize] as i32
        };
        let gx = pixel(1, -1) + 2 * pixel(1, 0) + pixel(1, 1)
            - pixel(-1, -1)
            - 2 * pixel(-1, 0)
            - pixel(-1, 1);
        let gy = pixel(-1, 1) + 2 * pixel(0, 1) + pixel(1, 1)
            - pixel(-1, -1)
            - 2 * pixel(0, -1)
            - pixel(1, -1);
        edges[(y * width + x) as usize] = ((gx.abs() + gy.abs()) / 2).min(255) as u8;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height) = bench.size((45usize, 11usize), (7680, 4320));
    let image = bench.repeating(width * height, |random| random.bits() as u8)?;
    let mut edges = bench.zeros(width * height)?;
    pair!(
        bench,
        grid((width.div_ceil(32), height.div_ceil(8)), (32, 8)),
        sobel(width as u32, height as u32, &image, &mut edges),
        [],
        Exact
    )
}
