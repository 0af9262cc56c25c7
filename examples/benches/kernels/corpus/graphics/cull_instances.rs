//! Tests each instance's box against the frustum and a pyramid of depths, and picks its level of detail.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Instance {
        pub centre: [f32; 3],
        pub levels: u32,
        pub extent: [f32; 3],
        pub first_mesh: u32,
    }

    /// The box's least and greatest corner on the screen, unless it reaches behind the eye.
    fn project(camera: &[[f32; 4]; 4], instance: &Instance) -> Option<([f32; 3], [f32; 3])> {
        let (mut low, mut high) = ([f32::MAX; 3], [f32::MIN; 3]);
        for corner in 0..8 {
            let p: [f32; 3] = core::array::from_fn(|k| {
                let sign = if corner >> k & 1 == 1 { 1.0 } else { -1.0 };
                instance.centre[k] + sign * instance.extent[k]
            });
            let clip = camera.map(|row| row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3]);
            if clip[3] < 0.1 {
                return None;
            }
            let inverse = clip[3].recip();
            for k in 0..3 {
                low[k] = low[k].min(clip[k] * inverse);
                high[k] = high[k].max(clip[k] * inverse);
            }
        }
        Some((low, high))
    }

    /// The pyramid starts with its single texel, and `top` is its finest level. A hidden instance gets -1.
    #[kernel]
    pub fn cull_instances(
        camera: [[f32; 4]; 4],
        top: u32,
        pyramid: &[f32],
        instances: &[Instance],
        meshes: &mut [i32],
    ) {
        let i = thread::index();
        let Some(instance) = instances.get(i) else { return };
        meshes[i] = match project(&camera, instance) {
            None => instance.first_mesh as i32,
            Some((low, high)) if (0..2).any(|k| high[k] < 0.0 || low[k] > 1.0) => -1,
            Some((low, high)) => {
                let side = 1u32 << top;
                let texel = |c: f32| ((c * side as f32) as u32).min(side - 1);
                let (xs, ys) = ([low[0], high[0]].map(texel), [low[1], high[1]].map(texel));
                let shift = (xs[1] - xs[0]).max(ys[1] - ys[0]).max(1).next_power_of_two().ilog2();
                let level = top - shift;
                let start = ((1 << (2 * level)) - 1) / 3;
                let mut farthest = 0.0f32;
                for y in ys {
                    for x in xs {
                        farthest = farthest
                            .max(pyramid[(start + (y >> shift << level) + (x >> shift)) as usize]);
                    }
                }
                if low[2] > farthest {
                    -1
                } else {
                    (instance.first_mesh + (level / 2).min(instance.levels - 1)) as i32
                }
            }
        };
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (top, n) = bench.size((6u32, 300usize), (10, 1 << 23));
    let camera = [
        [0.5f32, 0.0, 0.5, 0.0],
        [0.0, 0.8, 0.5, 0.0],
        [0.0, 0.0, 1.0, -1.0],
        [0.0, 0.0, 1.0, 0.0],
    ];
    let pyramid = bench.repeating((4 << (2 * top)) / 3, |random| random.between(0.9, 1.0))?;
    let instances = bench.repeating(n, |random| device::Instance {
        centre: [60.0 * random.signed(), 30.0 * random.signed(), random.between(-2.0, 100.0)],
        levels: 1 + random.below(5) as u32,
        extent: [(); 3].map(|()| random.between(0.1, 2.0)),
        first_mesh: random.below(1000) as u32,
    })?;
    let mut meshes = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        cull_instances(camera, top, &pyramid, &instances, &mut meshes),
        [n],
        Mostly(0.0)
    )
}
