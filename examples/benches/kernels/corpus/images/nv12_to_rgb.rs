//! Turns a video frame into packed RGB. A thread has the two by two pixels that share their colour.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn to_rgb(luma: u8, u: i32, v: i32) -> [u8; 3] {
        let y = 298 * (i32::from(luma) - 16) + 128;
        [y + 459 * v, y - 55 * u - 136 * v, y + 541 * u]
            .map(|level| (level >> 8).clamp(0, 255) as u8)
    }

    #[kernel]
    pub fn nv12_to_rgb(width: usize, height: usize, pitch: usize, frame: &[u8], rgb: &mut [u8]) {
        let x = 2 * thread::index();
        let y = 2 * (block::idx().y * block::dim().y + thread::idx().y) as usize;
        if x >= width || y >= height {
            return;
        }
        let (luma, chroma) = frame.split_at(pitch * height);
        let colour = &chroma[y / 2 * pitch + x..];
        let (u, v) = (i32::from(colour[0]) - 128, i32::from(colour[1]) - 128);
        for row in y..y + 2 {
            for column in x..x + 2 {
                let at = 3 * (row * width + column);
                rgb[at..at + 3].copy_from_slice(&to_rgb(luma[row * pitch + column], u, v));
            }
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height, pitch) = bench.size((70usize, 18usize, 96usize), (7680, 4320, 8192));
    let frame = bench.repeating(pitch * height * 3 / 2, |random| random.bits() as u8)?;
    let mut rgb = bench.zeros(3 * width * height)?;
    pair!(
        bench,
        grid((width.div_ceil(64), height.div_ceil(16)), (32, 8)),
        nv12_to_rgb(width, height, pitch, &frame, &mut rgb),
        [],
        Exact
    )
}
