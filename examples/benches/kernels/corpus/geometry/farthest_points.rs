//! Samples each cloud by taking again and again the point that is farthest from those taken. A block has a cloud.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const EACH: usize = 8;
    const POINTS: usize = 256 * EACH;

    #[kernel(block = 256)]
    pub fn farthest_points(samples: usize, clouds: &[[f32; 3]], chosen: &mut [u32]) {
        let (cloud, t) = (block::idx().x as usize, thread::idx().x as usize);
        let points = &clouds[cloud * POINTS..(cloud + 1) * POINTS];
        let own: [[f32; 3]; EACH] = core::array::from_fn(|k| points[k * 256 + t]);
        let mut distances = [f32::MAX; EACH];
        let farther = |a: (f32, u32), b: (f32, u32)| {
            if b.0 > a.0 || (b.0 == a.0 && b.1 < a.1) { b } else { a }
        };
        let mut last = 0;
        for sample in 0..samples {
            let newest = points[last as usize];
            let mut best = (-1.0, 0);
            for (k, (point, distance)) in own.iter().zip(&mut distances).enumerate() {
                let square: f32 = point.iter().zip(newest).map(|(a, b)| (a - b) * (a - b)).sum();
                *distance = distance.min(square);
                if *distance > best.0 {
                    best = (*distance, (k * 256 + t) as u32);
                }
            }
            last = block::reduce(best, farther).1;
            if t == 0 {
                chosen[cloud * samples + sample] = last;
            }
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (count, samples) = bench.size((2usize, 5usize), (1024, 256));
    // Whole coordinates keep the distances exact.
    let clouds =
        bench.repeating(count * 2048, |random| [(); 3].map(|()| random.below(1024) as f32))?;
    let mut chosen = bench.zeros(count * samples)?;
    pair!(bench, grid(count, 256), farthest_points(samples, &clouds, &mut chosen), [], Exact)
}
