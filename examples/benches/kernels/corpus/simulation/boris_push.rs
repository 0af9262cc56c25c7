//! Moves relativistic charges through fields on a periodic grid, by Boris's rotation.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Particle {
        pub position: [f32; 3],
        pub charge: f32,
        pub momentum: [f32; 3],
        pub id: u32,
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8))]
    pub struct Fields {
        pub electric: [f32; 3],
        pub magnetic: [f32; 3],
    }

    fn along(start: [f32; 3], direction: [f32; 3], by: f32) -> [f32; 3] {
        core::array::from_fn(|k| direction[k].mul_add(by, start[k]))
    }

    fn cross(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
        [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
    }

    fn one_plus_square(v: [f32; 3]) -> f32 {
        v.iter().fold(1.0, |sum, c| c.mul_add(*c, sum))
    }

    /// `side` is a power of two.
    #[kernel(block = 256, max_registers = 64)]
    pub fn boris_push(side: u32, dt: f32, fields: &[Fields], particles: &mut [Particle]) {
        let Some(particle) = particles.get_mut(thread::index()) else { return };
        let (mut electric, mut magnetic) = ([0.0; 3], [0.0; 3]);
        for corner in 0..8u32 {
            let (mut node, mut weight) = (0, 1.0);
            for (axis, c) in particle.position.iter().enumerate().rev() {
                let is_far = corner >> axis & 1;
                node = node * side + ((*c as u32 + is_far) & (side - 1));
                weight *= if is_far == 1 { c.fract() } else { 1.0 - c.fract() };
            }
            electric = along(electric, fields[node as usize].electric, weight);
            magnetic = along(magnetic, fields[node as usize].magnetic, weight);
        }
        let kick = 0.5 * dt * particle.charge;
        let u = along(particle.momentum, electric, kick);
        let turn = magnetic.map(|b| b * kick * one_plus_square(u).rsqrt());
        let u = along(u, cross(along(u, cross(u, turn), 1.0), turn), 2.0 / one_plus_square(turn));
        particle.momentum = along(u, electric, kick);
        let moved = along(
            particle.position,
            particle.momentum,
            dt * one_plus_square(particle.momentum).rsqrt(),
        );
        particle.position = moved.map(|c| c - side as f32 * (c / side as f32).floor());
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (side, n) = bench.size((4usize, 300usize), (16, 3 << 20));
    let vector = |random: &mut Random| [(); 3].map(|()| random.signed());
    let fields = bench.input(side.pow(3), |random| device::Fields {
        electric: vector(random),
        magnetic: vector(random),
    })?;
    let mut particles = bench.repeating(n, |random| device::Particle {
        position: [(); 3].map(|()| random.between(0.0, side as f32)),
        charge: *random.pick(&[-1.0, 1.0]),
        momentum: vector(random),
        id: random.bits() as u32,
    })?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        boris_push(side as u32, 0.1f32, &fields, &mut particles),
        [n],
        Mostly(1e-5)
    )
}
