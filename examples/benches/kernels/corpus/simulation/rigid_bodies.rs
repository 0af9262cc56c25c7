//! Steps spinning boxes that bounce off a floor, written with glam.

use cudarun::glam::{Quat, Vec3, Vec4};

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::glam::{Mat3, Quat, Vec3, Vec4, Vec4Swizzles};
    use cudarun::prelude::*;

    const GRAVITY: Vec3 = Vec3::new(0.0, -9.8, 0.0);
    const RESTITUTION: f32 = 0.4;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Body {
        pub orientation: Quat,
        pub position: Vec3,
        pub velocity: Vec3,
        pub spin: Vec3,
        pub half_size: Vec3,
    }

    /// `floor` has a plane's normal, and then its offset. Each box has a mass of 1.
    #[kernel(block = 128)]
    pub fn rigid_bodies(bodies: &[Body], floor: &[Vec4], stepped: &mut [Body], dt: f32) {
        for (i, out) in grid::each(stepped) {
            let mut body = bodies[i];
            body.velocity += GRAVITY * dt;
            let (rotation, normal) = (Mat3::from_quat(body.orientation), floor[0].xyz());
            let corner = rotation * body.half_size.copysign(-(rotation.transpose() * normal));
            let depth = floor[0].w - normal.dot(body.position + corner);
            let approach = normal.dot(body.velocity + body.spin.cross(corner));
            if depth > 0.0 && approach < 0.0 {
                let squares = body.half_size * body.half_size;
                let inertia = (Vec3::splat(squares.element_sum()) - squares) * (1.0 / 3.0);
                let lever = corner.cross(normal);
                let turn = rotation * (rotation.transpose() * lever / inertia);
                let impulse = -(1.0 + RESTITUTION) * approach / (1.0 + lever.dot(turn));
                body.velocity += impulse * normal;
                body.spin += impulse * turn;
                body.position += depth * normal;
            }
            body.position += body.velocity * dt;
            let step = Quat::from_vec4((body.spin * (0.5 * dt)).extend(1.0));
            body.orientation = (step * body.orientation).normalize();
            *out = body;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(300usize, 4 << 20);
    let bodies = bench.repeating(n, |random| {
        let [axis, position, velocity, spin, size] =
            [(); 5].map(|()| Vec3::from([(); 3].map(|()| random.signed())));
        let orientation = Quat::from_scaled_axis(axis);
        device::Body { orientation, position, velocity, spin, half_size: size * 0.2 + 0.5 }
    })?;
    let floor = bench.input(1, |_| Vec4::new(0.0, 0.8, 0.6, -0.5))?;
    let (mut stepped, dt) = (bench.zeros(n)?, 0.01f32);
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        rigid_bodies(&bodies, &floor, &mut stepped, dt),
        [n],
        Mostly(1e-5)
    )
}
