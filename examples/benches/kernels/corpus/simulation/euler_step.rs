//! A finite-volume step of a compressible gas in two dimensions, with HLL fluxes.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const GAMMA: f32 = 1.4;

    #[derive(Clone, Copy)]
    enum Axis {
        X,
        Y,
    }

    /// A state's parts are its density, its two momenta and its energy.
    struct Wave {
        flux: F32x4,
        speed: f32,
        sound: f32,
    }

    fn wave(u: F32x4, axis: Axis) -> Wave {
        let inverse = 1.0 / u.x;
        let pressure = (GAMMA - 1.0) * (u.w - 0.5 * (u.y * u.y + u.z * u.z) * inverse);
        let (speed, push) = match axis {
            Axis::X => (u.y * inverse, F32x4::new(0.0, 1.0, 0.0, u.y * inverse)),
            Axis::Y => (u.z * inverse, F32x4::new(0.0, 0.0, 1.0, u.z * inverse)),
        };
        Wave {
            flux: u * speed + push * pressure,
            speed,
            sound: (GAMMA * pressure * inverse).sqrt(),
        }
    }

    fn flux(left: F32x4, right: F32x4, axis: Axis) -> F32x4 {
        let (a, b) = (wave(left, axis), wave(right, axis));
        let (slow, fast) = (
            (a.speed - a.sound).min(b.speed - b.sound),
            (a.speed + a.sound).max(b.speed + b.sound),
        );
        if slow >= 0.0 {
            a.flux
        } else if fast <= 0.0 {
            b.flux
        } else {
            (a.flux * fast - b.flux * slow + (right - left) * (slow * fast)) * (1.0 / (fast - slow))
        }
    }

    #[kernel(block = (32, 8))]
    pub fn euler_step(nx: usize, ny: usize, ratio: f32, u: &[F32x4], next: &mut [F32x4]) {
        let (i, j) = (thread::index() + 1, (block::idx().y * 8 + thread::idx().y) as usize + 1);
        if i + 1 < nx && j + 1 < ny {
            let at = j * nx + i;
            let across = flux(u[at], u[at + 1], Axis::X) - flux(u[at - 1], u[at], Axis::X);
            let down = flux(u[at], u[at + nx], Axis::Y) - flux(u[at - nx], u[at], Axis::Y);
            next[at] = u[at] - (across + down) * ratio;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (nx, ny) = bench.size((36usize, 11usize), (3072, 2048));
    let u = bench.repeating(nx * ny, |random| {
        F32x4::new(
            random.between(1.0, 2.0),
            random.signed(),
            random.signed(),
            random.between(3.0, 4.0),
        )
    })?;
    let mut next = bench.zeros(nx * ny)?;
    pair!(
        bench,
        grid((nx.div_ceil(32), ny.div_ceil(8)), (32, 8)),
        euler_step(nx, ny, 0.1f32, &u, &mut next),
        [],
        Within(1e-5)
    )
}
