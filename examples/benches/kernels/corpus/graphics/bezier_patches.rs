//! Tessellates bicubic patches to vertices with packed normals. A block has a patch.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Vertex {
        pub position: [f32; 3],
        pub normal: u32,
    }

    /// The Bernstein polynomials and their slopes.
    fn basis(t: f32) -> ([f32; 4], [f32; 4]) {
        let s = 1.0 - t;
        (
            [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t],
            [-3.0 * s * s, 3.0 * s * (s - 2.0 * t), 3.0 * t * (2.0 * s - t), 3.0 * t * t],
        )
    }

    fn blend(points: &[[f32; 3]; 4], weights: [f32; 4]) -> [f32; 3] {
        core::array::from_fn(|c| {
            points
                .iter()
                .zip(weights)
                .fold(0.0, |sum, (point, weight)| point[c].mul_add(weight, sum))
        })
    }

    #[kernel(block = 128)]
    pub fn bezier_patches(
        side: u32,
        points: &[[f32; 3]],
        indices: &[[u32; 16]],
        vertices: &mut [Vertex],
    ) {
        let net = shared::<[[[f32; 3]; 4]; 4]>();
        let (patch, t) = (block::idx().x as usize, thread::idx().x as usize);
        if t < 16 {
            net[t / 4][t % 4] = points[indices[patch][t] as usize];
        }
        block::sync();
        let (count, step) = (side * side, 1.0 / (side - 1) as f32);
        for i in (t as u32..count).step_by(128) {
            let ((u, du), (v, dv)) =
                (basis((i % side) as f32 * step), basis((i / side) as f32 * step));
            let curve = net.map(|row| blend(&row, u));
            let (a, b) = (blend(&net.map(|row| blend(&row, du)), v), blend(&curve, dv));
            let n = [
                a[1].mul_add(b[2], -a[2] * b[1]),
                a[2].mul_add(b[0], -a[0] * b[2]),
                a[0].mul_add(b[1], -a[1] * b[0]),
            ];
            let scale = 511.0 * n.iter().fold(1e-12f32, |sum, c| c.mul_add(*c, sum)).rsqrt();
            let [x, y, z] = n.map(|c| c.mul_add(scale, 512.5) as u32);
            vertices[patch * count as usize + i as usize] =
                Vertex { position: blend(&curve, v), normal: x | y << 10 | z << 20 };
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (patches, side) = bench.size((2usize, 13usize), (32_768, 25));
    let points = bench.input(4096, |random| [(); 3].map(|()| random.signed()))?;
    let indices =
        bench.repeating(patches, |random| [(); 16].map(|()| random.below(4096) as u32))?;
    let mut vertices = bench.zeros(patches * side * side)?;
    pair!(
        bench,
        grid(patches, 128),
        bezier_patches(side as u32, &points, &indices, &mut vertices),
        [],
        Mostly(1e-4)
    )
}
