//! Finds the first polygon that holds each point, by counting the edges that a ray crosses.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn contains(ring: &[F32x2], p: F32x2) -> bool {
        let crosses = |edge: &&[F32x2]| {
            let (a, b) = (edge[0], edge[1]);
            (a.y > p.y) != (b.y > p.y) && p.x < (b.x - a.x) * (p.y - a.y) / (b.y - a.y) + a.x
        };
        ring.windows(2).filter(crosses).count() % 2 == 1
    }

    /// Each ring ends with its first vertex.
    #[kernel(block = 256)]
    pub fn point_in_polygon(
        points: &[F32x2],
        starts: &[u32],
        vertices: &[F32x2],
        owners: &mut [i32],
    ) {
        let i = thread::index();
        if i >= points.len() {
            return;
        }
        let point = points[i];
        let found = starts
            .windows(2)
            .position(|range| contains(&vertices[range[0] as usize..range[1] as usize], point));
        owners[i] = found.map_or(-1, |polygon| polygon as i32);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, polygons) = bench.size((200usize, 4), (1 << 20, 16));
    let (mut starts, mut vertices, mut random) = (vec![0], Vec::new(), Random(7));
    for _ in 0..polygons {
        let (centre, sides) = (F32x2::new(random.signed(), random.signed()), 8 + random.below(24));
        let first = vertices.len();
        for k in 0..sides {
            let (sin, cos) = (k as f32 / sides as f32 * std::f32::consts::TAU).sin_cos();
            vertices.push(centre + F32x2::new(cos, sin) * random.between(0.2, 0.4));
        }
        vertices.push(vertices[first]);
        starts.push(vertices.len() as u32);
    }
    let (starts, vertices) = (bench.gpu.upload(&starts)?, bench.gpu.upload(&vertices)?);
    let points = bench.repeating(n, |random| F32x2::new(random.signed(), random.signed()))?;
    let mut owners = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        point_in_polygon(&points, &starts, &vertices, &mut owners),
        [n, polygons],
        Exact
    )
}
