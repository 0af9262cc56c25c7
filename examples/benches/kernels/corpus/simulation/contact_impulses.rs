//! Sequential impulses, with friction, for rigid bodies in the plane that touch the ground at four points.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Contact {
        pub arm: [f32; 2],
        pub normal: [f32; 2],
    }

    /// A constraint on the two speeds and the spin, of a body of unit mass and inertia.
    struct Row {
        axis: [f32; 3],
        mass: f32,
        impulse: f32,
    }

    impl Row {
        fn new([x, y]: [f32; 2], [u, v]: [f32; 2]) -> Self {
            let lever = x.mul_add(v, -y * u);
            Self { axis: [u, v, lever], mass: 1.0 / lever.mul_add(lever, 1.0), impulse: 0.0 }
        }

        fn relax(&mut self, velocity: &mut [f32; 3], low: f32, high: f32) {
            let speed =
                self.axis.iter().zip(velocity.iter()).fold(0.0, |sum, (a, v)| a.mul_add(*v, sum));
            let impulse = (-speed).mul_add(self.mass, self.impulse).max(low).min(high);
            let change = impulse - core::mem::replace(&mut self.impulse, impulse);
            for (v, a) in velocity.iter_mut().zip(self.axis) {
                *v = a.mul_add(change, *v);
            }
        }
    }

    #[kernel]
    pub fn contact_impulses(
        rounds: u32,
        friction: f32,
        contacts: &[[Contact; 4]],
        before: &[[f32; 3]],
        after: &mut [[f32; 3]],
    ) {
        let i = thread::index();
        let Some(touching) = contacts.get(i) else { return };
        let mut rows = touching.map(|Contact { arm, normal }| {
            (Row::new(arm, normal), Row::new(arm, [normal[1], -normal[0]]))
        });
        let mut velocity = before[i];
        for _ in 0..rounds {
            for (push, slide) in &mut rows {
                push.relax(&mut velocity, 0.0, f32::INFINITY);
                let limit = friction * push.impulse;
                slide.relax(&mut velocity, -limit, limit);
            }
        }
        after[i] = velocity;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(40usize, 1 << 22);
    let contacts = bench.repeating(n, |random| {
        [(); 4].map(|()| {
            let (sin, cos) = random.between(-0.3, 0.3).sin_cos();
            device::Contact {
                arm: [random.signed(), random.between(-1.0, -0.5)],
                normal: [sin, cos],
            }
        })
    })?;
    let before = bench.repeating(n, |random| [(); 3].map(|()| random.signed()))?;
    let mut after = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        contact_impulses(16u32, 0.4f32, &contacts, &before, &mut after),
        [n],
        Within(1e-3)
    )
}
