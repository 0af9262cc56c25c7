//! Projects each light probe's cube map of shared-exponent texels onto nine spherical harmonics.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const SIDE: usize = 32;
    const TEXELS: usize = 6 * SIDE * SIDE;

    fn unpack(texel: u32) -> [f32; 3] {
        let scale = f32::from_bits(((texel >> 27) + 103) << 23);
        [0, 9, 18].map(|shift: u32| (texel >> shift & 511) as f32 * scale)
    }

    fn direction(face: usize, u: f32, v: f32) -> [f32; 3] {
        match face {
            0 => [1.0, -v, -u],
            1 => [-1.0, -v, u],
            2 => [u, 1.0, v],
            3 => [u, -1.0, -v],
            4 => [u, -v, 1.0],
            _ => [-u, -v, -1.0],
        }
    }

    fn basis([x, y, z]: [f32; 3]) -> [f32; 9] {
        [
            0.282_095,
            0.488_603 * y,
            0.488_603 * z,
            0.488_603 * x,
            1.092_548 * x * y,
            1.092_548 * y * z,
            0.315_392 * (3.0 * z * z - 1.0),
            1.092_548 * x * z,
            0.546_274 * (x * x - y * y),
        ]
    }

    /// A warp has a probe.
    #[kernel(block = 128)]
    pub fn probe_harmonics(cubes: &[u32], harmonics: &mut [[[f32; 3]; 9]]) {
        let (probe, lane) = (thread::index() / 32, warp::lane() as usize);
        let Some(cube) = cubes.chunks_exact(TEXELS).nth(probe) else { return };
        let mut sums = [[0.0f32; 3]; 9];
        for (at, &texel) in cube.iter().enumerate().skip(lane).step_by(32) {
            let [u, v] =
                [at % SIDE, at / SIDE % SIDE].map(|c| (2 * c + 1) as f32 / SIDE as f32 - 1.0);
            let inverse = (1.0 + u * u + v * v).rsqrt();
            let solid_angle = inverse * inverse * inverse * (4.0 / (SIDE * SIDE) as f32);
            let light = unpack(texel).map(|level| level * solid_angle);
            let weights = basis(direction(at / (SIDE * SIDE), u, v).map(|c| c * inverse));
            for (sum, weight) in sums.iter_mut().zip(weights) {
                for (part, level) in sum.iter_mut().zip(light) {
                    *part += weight * level;
                }
            }
        }
        let totals = sums.map(|sum| sum.map(warp::sum));
        if lane == 0 {
            harmonics[probe] = totals;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let probes = bench.size(2usize, 8192);
    let cubes = bench.repeating(probes * 6144, |random| {
        random.bits() as u32 >> 5 | (13 + random.below(5) as u32) << 27
    })?;
    let mut harmonics = bench.zeros(probes)?;
    pair!(
        bench,
        grid(probes.div_ceil(4), 128),
        probe_harmonics(&cubes, &mut harmonics),
        [probes],
        Within(1e-4)
    )
}
