//! Spreads each material point's mass and affine momentum over 27 nodes of a grid, by quadratic splines.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Point {
        pub position: [f32; 3],
        pub volume: f32,
        pub velocity: [f32; 3],
        pub affine: [[f32; 3]; 3],
    }

    fn spline(f: f32) -> [f32; 3] {
        [0.5 * (1.5 - f).powi(2), 0.75 - (f - 1.0).powi(2), 0.5 * (f - 0.5).powi(2)]
    }

    /// A node has its momentum, and then its mass. No point is near a wall.
    #[kernel(block = 128)]
    pub fn material_points(side: usize, stiffness: f32, points: &[Point], nodes: &mut [[f32; 4]]) {
        let Some(&point) = points.get(thread::index()) else { return };
        let base = point.position.map(|c| (c - 0.5) as usize);
        let within: [f32; 3] = core::array::from_fn(|k| point.position[k] - base[k] as f32);
        let [along_x, along_y, along_z] = within.map(spline);
        let mut affine = point.affine;
        for k in 0..3 {
            affine[k][k] -= stiffness * (point.volume - 1.0);
        }
        for (z, wz) in along_z.iter().enumerate() {
            for (y, wy) in along_y.iter().enumerate() {
                for (x, wx) in along_x.iter().enumerate() {
                    let arm = [x as f32 - within[0], y as f32 - within[1], z as f32 - within[2]];
                    let weight = wz * wy * wx;
                    let node =
                        &mut nodes[((base[2] + z) * side + base[1] + y) * side + base[0] + x];
                    for (k, row) in affine.iter().enumerate() {
                        let turn: f32 = row.iter().zip(arm).map(|(a, d)| a * d).sum();
                        atomic::add(&mut node[k], weight * (point.velocity[k] + turn));
                    }
                    atomic::add(&mut node[3], weight);
                }
            }
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (side, n) = bench.size((6usize, 100usize), (96, 1 << 19));
    let vector = |random: &mut Random| [(); 3].map(|()| random.signed());
    let points = bench.repeating(n, |random| device::Point {
        position: [(); 3].map(|()| random.between(1.0, side as f32 - 2.0)),
        volume: random.between(0.9, 1.1),
        velocity: vector(random),
        affine: [(); 3].map(|()| vector(random)),
    })?;
    let mut nodes = bench.zeros(side.pow(3))?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        material_points(side, 4.0f32, &points, &mut nodes),
        [n],
        Within(1e-3)
    )
}
