//! Finds targets in a map of range and speed: local peaks that stand above the noise on their louder side.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const GUARD: usize = 2;
    const TRAINING: usize = 16;
    const REACH: usize = GUARD + TRAINING;

    /// A block has 256 cells of a row, which wraps round. A peak gets its ratio to the noise in decibels.
    #[kernel(block = 256)]
    pub fn radar_peaks(
        cells: usize,
        threshold: f32,
        echoes: &[F32x2],
        peaks: &mut [f32],
        counts: &mut [u32],
    ) {
        let power = shared::<[f32; 256 + 2 * REACH]>();
        let (row, first, t) =
            (block::idx().y as usize, block::idx().x as usize * 256, thread::idx().x as usize);
        for k in (t..power.len()).step_by(256) {
            let echo = echoes[row * cells + (first + k + cells - REACH) % cells];
            power[k] = echo.x * echo.x + echo.y * echo.y;
        }
        block::sync();
        let window = &power[t..=t + 2 * REACH];
        let (before, rest) = window.split_at(TRAINING);
        let (near, after) = rest.split_at(2 * GUARD + 1);
        let noise = before.iter().sum::<f32>().max(after.iter().sum()) / TRAINING as f32;
        let own = near[GUARD];
        let is_target = own > threshold * noise && near.iter().all(|&other| other <= own);
        peaks[row * cells + first + t] = if is_target { 10.0 * (own / noise).log10() } else { 0.0 };
        let found = block::count(is_target);
        if t == 0 && found > 0 {
            atomic::add(&mut counts[row], found);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (rows, cells) = bench.size((2usize, 512usize), (8192, 4096));
    // Samples are whole numbers, as a converter gives them.
    let echoes = bench.repeating(rows * cells, |random| {
        let size = if random.below(100) == 0 { 500.0 } else { 40.0 };
        F32x2::new((size * random.signed()).round(), (size * random.signed()).round())
    })?;
    let (mut peaks, mut counts) = (bench.zeros(rows * cells)?, bench.zeros(rows)?);
    pair!(
        bench,
        grid((cells / 256, rows), 256),
        radar_peaks(cells, 8.0f32, &echoes, &mut peaks, &mut counts),
        [],
        Within(1e-5)
    )
}
