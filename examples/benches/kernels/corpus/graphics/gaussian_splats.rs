//! Blends each tile's sorted Gaussians from front to back, in batches that pass through shared memory.

use cudarun::half::f16;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::device::approx;
    use cudarun::half::f16;
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Splat {
        pub centre: [f32; 2],
        pub conic: [f32; 3],
        pub opacity: f32,
        pub colour: [f16; 4],
    }

    #[kernel(block = (16, 16), min_blocks = 4)]
    pub fn gaussian_splats(starts: &[u32], order: &[u32], splats: &[Splat], image: &mut [F32x4]) {
        let batch = shared::<[Splat; 256]>();
        let (own, tile) =
            (thread::idx(), (block::idx().y * grid::dim().x + block::idx().x) as usize);
        let t = (own.y * 16 + own.x) as usize;
        let (mut colour, mut clear, mut is_done) = ([0.0f32; 3], 1.0f32, false);
        for ids in order[starts[tile] as usize..starts[tile + 1] as usize].chunks(256) {
            if block::all(is_done) {
                break;
            }
            if let Some(&id) = ids.get(t) {
                batch[t] = splats[id as usize];
            }
            block::sync();
            for splat in &batch[..ids.len()] {
                if is_done {
                    break;
                }
                let (dx, dy) = (splat.centre[0] - own.x as f32, splat.centre[1] - own.y as f32);
                let [a, b, c] = splat.conic;
                let power = (c * dy).mul_add(dy, a.mul_add(dx, b * dy) * dx);
                let alpha = (splat.opacity * approx::exp(-power)).min(0.99);
                if alpha >= 1.0 / 255.0 {
                    for (sum, level) in colour.iter_mut().zip(splat.colour) {
                        *sum = level.to_f32().mul_add(alpha * clear, *sum);
                    }
                    clear *= 1.0 - alpha;
                    is_done = clear < 1e-4;
                }
            }
        }
        let at = (block::idx().y * 16 + own.y) * grid::dim().x * 16 + block::idx().x * 16 + own.x;
        image[at as usize] = F32x4::new(colour[0], colour[1], colour[2], 1.0 - clear);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (across, down, most, count) = bench.size((2usize, 1usize, 20, 50), (120, 68, 600, 1 << 18));
    let (starts, len) = bench.offsets(across * down, |random| most / 4 + random.below(most))?;
    let order = bench.repeating(len, |random| random.below(count) as u32)?;
    let splats = bench.repeating(count, |random| device::Splat {
        centre: [(); 2].map(|()| random.between(-4.0, 20.0)),
        conic: [random.between(0.02, 0.2), 0.02 * random.signed(), random.between(0.02, 0.2)],
        opacity: random.between(0.1, 1.0),
        colour: [(); 4].map(|()| f16::from_f32(random.between(0.0, 1.0))),
    })?;
    let mut image = bench.zeros(across * down * 256)?;
    pair!(
        bench,
        grid((across, down), (16, 16)),
        gaussian_splats(&starts, &order, &splats, &mut image),
        [],
        Mostly(1e-3)
    )
}
