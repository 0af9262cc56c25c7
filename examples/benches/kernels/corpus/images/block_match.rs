//! Motion search: the shift of each eight by eight block with the least sum of absolute differences.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const SIZE: usize = 8;
    const SHIFTS: usize = 16;
    const AREA: usize = SIZE + SHIFTS;

    /// `previous` has a margin of 16 on its right and below. A thread tries one shift.
    #[kernel(block = (SHIFTS, SHIFTS))]
    pub fn block_match(width: usize, current: &[u8], previous: &[u8], motions: &mut [u32]) {
        let (patch, area) = (shared::<[[u8; SIZE]; SIZE]>(), shared::<[[u8; AREA]; AREA]>());
        let (dx, dy) = (thread::idx().x as usize, thread::idx().y as usize);
        let (left, top, t) =
            (block::idx().x as usize * SIZE, block::idx().y as usize * SIZE, dy * SHIFTS + dx);
        if dx < SIZE && dy < SIZE {
            patch[dy][dx] = current[(top + dy) * width + left + dx];
        }
        for k in (t..AREA * AREA).step_by(SHIFTS * SHIFTS) {
            area[k / AREA][k % AREA] =
                previous[(top + k / AREA) * (width + SHIFTS) + left + k % AREA];
        }
        block::sync();
        let mut cost = 0;
        for (ours, theirs) in patch.iter().zip(&area[dy..]) {
            cost +=
                ours.iter().zip(&theirs[dx..]).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>();
        }
        let best = block::min(cost << 8 | t as u32);
        if t == 0 {
            motions[(block::idx().y * grid::dim().x + block::idx().x) as usize] = best;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height) = bench.size((16usize, 8usize), (3840, 2160));
    let current = bench.repeating(width * height, |random| random.bits() as u8)?;
    let previous = bench.repeating((width + 16) * (height + 16), |random| random.bits() as u8)?;
    let mut motions = bench.zeros(width * height / 64)?;
    pair!(
        bench,
        grid((width / 8, height / 8), (16, 16)),
        block_match(width, &current, &previous, &mut motions),
        [],
        Exact
    )
}
