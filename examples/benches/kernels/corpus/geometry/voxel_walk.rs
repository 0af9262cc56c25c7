//! Counts the occupied voxels that each segment crosses in a bitmap, stepping from face to face.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[kernel(block = 128)]
    pub fn voxel_walk(side: i32, occupied: &[u32], segments: &[[[f32; 3]; 2]], counts: &mut [u32]) {
        let i = thread::index();
        if i >= segments.len() {
            return;
        }
        let [from, to] = segments[i];
        let mut cell = from.map(|c| c as i32);
        let (mut step, mut next, mut stride) = ([0; 3], [0.0; 3], [0.0; 3]);
        for axis in 0..3 {
            let span = to[axis] - from[axis];
            step[axis] = if span > 0.0 { 1 } else { -1 };
            stride[axis] = 1.0 / span.abs();
            let face = (cell[axis] + i32::from(span > 0.0)) as f32;
            next[axis] = (face - from[axis]).abs() / span.abs();
        }
        let mut count = 0;
        loop {
            let voxel = ((cell[2] * side + cell[1]) * side + cell[0]) as usize;
            count += occupied[voxel / 32] >> (voxel % 32) & 1;
            let mut advance = |axis: usize| {
                let has_face_left = next[axis] < 1.0;
                cell[axis] += step[axis];
                has_face_left && (0..side).contains(&cell[axis])
            };
            let goes_on;
            if next[0] < next[1] && next[0] < next[2] {
                goes_on = advance(0);
                next[0] += stride[0];
            } else if next[1] < next[2] {
                goes_on = advance(1);
                next[1] += stride[1];
            } else {
                goes_on = advance(2);
                next[2] += stride[2];
            }
            if !goes_on {
                break;
            }
        }
        counts[i] = count;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (side, n) = bench.size((16usize, 100usize), (128, 1 << 20));
    let occupied = bench.input(side.pow(3) / 32, |random| random.bits() as u32)?;
    let segments = bench.repeating(n, |random| {
        [(); 2].map(|()| [(); 3].map(|()| random.between(0.1, side as f32 - 0.1)))
    })?;
    let mut counts = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        voxel_walk(side as i32, &occupied, &segments, &mut counts),
        [n],
        Exact
    )
}
