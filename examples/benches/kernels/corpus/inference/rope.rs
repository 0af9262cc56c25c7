//! Rotary position embedding of `f16` heads, in place. A thread turns four pairs.

use cudarun::half::f16;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::f16;
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Half8 {
        pub lanes: [f16; 8],
    }

    #[kernel(block = 256)]
    pub fn rope(heads: u32, head_dim: u32, positions: &[u32], angles: &[F32x2], q: &mut [Half8]) {
        let i = thread::index() as u32;
        if i as usize >= q.len() {
            return;
        }
        let per_head = head_dim / 8;
        let (token, part) = (i / (heads * per_head), i % per_head);
        let first = positions[token as usize] * (head_dim / 2) + part * 4;
        let mut values = q[i as usize];
        for (pair, turn) in values.lanes.chunks_exact_mut(2).zip(&angles[first as usize..][..4]) {
            let (a, b) = (f32::from(pair[0]), f32::from(pair[1]));
            pair[0] = f16::from_f32(a * turn.x - b * turn.y);
            pair[1] = f16::from_f32(a * turn.y + b * turn.x);
        }
        q[i as usize] = values;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (tokens, heads) = bench.size((7usize, 3usize), (10_240, 32));
    let n = tokens * heads * 16;
    let positions = bench.input(tokens, |random| random.below(2048) as u32)?;
    let angles = bench.repeating(2048 * 64, |random| {
        let (sin, cos) = random.between(0.0, 6.0).sin_cos();
        F32x2::new(cos, sin)
    })?;
    let mut q = bench.repeating(n, |random| device::Half8 {
        lanes: [(); 8].map(|()| f16::from_f32(random.signed())),
    })?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        rope(heads as u32, 128u32, &positions, &angles, &mut q),
        [n],
        Within(2e-3)
    )
}
