//! Moves each vertex and its normal by a blend of four bones' matrices.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Vertex {
        pub position: [f32; 3],
        pub bones: [u8; 4],
        pub normal: [f32; 3],
        pub weights: [u8; 4],
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Posed {
        pub position: [f32; 3],
        /// Ten signed bits for each axis.
        pub normal: u32,
    }

    fn rotate(row: F32x4, [x, y, z]: [f32; 3]) -> f32 {
        row.x * x + row.y * y + row.z * z
    }

    #[kernel(block = 256)]
    pub fn skinning(bones: &[[F32x4; 3]], vertices: &[Vertex], posed: &mut [Posed]) {
        let i = thread::index();
        if i >= vertices.len() {
            return;
        }
        let vertex = vertices[i];
        let mut blend = [F32x4::default(); 3];
        for (bone, weight) in
            vertex.bones.into_iter().zip(vertex.weights).filter(|&(_, weight)| weight != 0)
        {
            for (sum, row) in blend.iter_mut().zip(&bones[bone as usize]) {
                *sum += *row * (weight as f32 * (1.0 / 255.0));
            }
        }
        let normal = blend.map(|row| rotate(row, vertex.normal));
        let scale = 511.0 * normal.iter().map(|c| c * c).sum::<f32>().rsqrt();
        posed[i] = Posed {
            position: blend.map(|row| rotate(row, vertex.position) + row.w),
            normal: normal
                .iter()
                .rev()
                .fold(0, |bits, c| bits << 10 | ((c * scale) as i32 & 1023) as u32),
        };
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(300usize, 5 << 20);
    let bones = bench.input(64, |random| {
        [(); 3].map(|()| F32x4::from_array([(); 4].map(|()| random.signed())))
    })?;
    let vertices = bench.repeating(n, |random| {
        let [position, normal] = [(); 2].map(|()| [(); 3].map(|()| random.signed()));
        let (first, second, third) =
            (random.below(4) as u8, random.below(100) as u8, random.below(3) as u8 * 20);
        let weights = [255 - second - third, second, third, 0];
        device::Vertex { position, bones: [first, first + 7, first + 20, 0], normal, weights }
    })?;
    let mut posed = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        skinning(&bones, &vertices, &mut posed),
        [n],
        Mostly(1e-5)
    )
}
