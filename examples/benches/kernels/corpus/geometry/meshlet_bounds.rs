//! The box and the sphere around each cluster of a mesh's vertices. Half a warp has a cluster.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Bounds {
        pub low: [f32; 3],
        pub high: [f32; 3],
    }

    impl Bounds {
        const EMPTY: Self = Self { low: [f32::MAX; 3], high: [f32::MIN; 3] };

        fn union(mut self, other: Self) -> Self {
            for axis in 0..3 {
                self.low[axis] = self.low[axis].min(other.low[axis]);
                self.high[axis] = self.high[axis].max(other.high[axis]);
            }
            self
        }
    }

    #[kernel(block = 128)]
    pub fn meshlet_bounds(
        starts: &[u32],
        indices: &[u32],
        vertices: &[[f32; 3]],
        boxes: &mut [Bounds],
        spheres: &mut [F32x4],
    ) {
        let (team, meshlet) = (warp::part::<16>(), thread::index() / 16);
        let own = (starts[meshlet] + team.lane()..starts[meshlet + 1]).step_by(16);
        let points = own.map(|at| vertices[indices[at as usize] as usize]);
        let bounds =
            points.clone().map(|p| Bounds { low: p, high: p }).fold(Bounds::EMPTY, Bounds::union);
        let bounds = team.reduce(bounds, Bounds::union);
        let [x, y, z] = core::array::from_fn(|axis| 0.5 * (bounds.low[axis] + bounds.high[axis]));
        let squares = points.map(|p| (p[0] - x).powi(2) + (p[1] - y).powi(2) + (p[2] - z).powi(2));
        let radius = team.max(squares.fold(0.0, f32::max)).sqrt();
        if team.lane() == 0 {
            boxes[meshlet] = bounds;
            spheres[meshlet] = F32x4::new(x, y, z, radius);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, count) = bench.size((16usize, 200usize), (1 << 18, 1 << 20));
    let (starts, len) = bench.offsets(n, |random| 24 + random.below(41))?;
    let mut near = 0;
    let indices = bench.repeating(len, |random| {
        near += 1;
        ((near + random.below(64)) % count) as u32
    })?;
    let vertices = bench.repeating(count, |random| [(); 3].map(|()| random.signed()))?;
    let (mut boxes, mut spheres) = (bench.zeros(n)?, bench.zeros(n)?);
    pair!(
        bench,
        grid(n / 8, 128),
        meshlet_bounds(&starts, &indices, &vertices, &mut boxes, &mut spheres),
        [],
        Within(1e-6)
    )
}
