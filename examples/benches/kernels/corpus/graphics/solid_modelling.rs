//! Evaluates a program of shapes and set operations at each voxel, with a stack of signed distances.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Instruction {
        pub code: u32,
        pub centre: [f32; 3],
        pub size: [f32; 3],
        pub radius: f32,
    }

    pub const SPHERE: u32 = 0;
    pub const CUBOID: u32 = 1;
    pub const TORUS: u32 = 2;
    pub const BLEND: u32 = 3;
    pub const CARVE: u32 = 4;

    #[derive(Default)]
    struct Stack {
        values: [f32; 8],
        len: usize,
    }

    impl Stack {
        fn push(&mut self, value: f32) {
            self.values[self.len] = value;
            self.len += 1;
        }

        fn pop(&mut self) -> f32 {
            self.len -= 1;
            self.values[self.len]
        }
    }

    fn length<const N: usize>(v: [f32; N]) -> f32 {
        v.iter().map(|c| c * c).sum::<f32>().sqrt()
    }

    #[kernel]
    pub fn solid_modelling(side: usize, program: &[Instruction], distances: &mut [f32]) {
        let i = thread::index();
        if i >= distances.len() {
            return;
        }
        let voxel =
            [i % side, i / side % side, i / (side * side)].map(|c| (c as f32 + 0.5) / side as f32);
        let mut stack = Stack::default();
        for step in program {
            let p: [f32; 3] = core::array::from_fn(|k| voxel[k] - step.centre[k]);
            let distance = match step.code {
                SPHERE => length(p) - step.radius,
                CUBOID => {
                    let q: [f32; 3] = core::array::from_fn(|k| p[k].abs() - step.size[k]);
                    length(q.map(|c| c.max(0.0))) + q[0].max(q[1]).max(q[2]).min(0.0)
                }
                TORUS => length([length([p[0], p[2]]) - step.size[0], p[1]]) - step.radius,
                BLEND => {
                    let (a, b) = (stack.pop(), stack.pop());
                    let h = (step.radius - (a - b).abs()).max(0.0) / step.radius;
                    a.min(b) - 0.25 * h * h * step.radius
                }
                CARVE => (-stack.pop()).max(stack.pop()),
                _ => continue,
            };
            stack.push(distance);
        }
        distances[i] = stack.pop();
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (side, steps) = bench.size((6usize, 13usize), (192, 41));
    // After the first shape, each four steps join two more shapes and add them to it.
    let program = bench.table(steps, |at, random| device::Instruction {
        code: match at % 4 {
            3 => *random.pick(&[device::BLEND, device::CARVE]),
            0 if at > 0 => device::BLEND,
            _ => *random.pick(&[device::SPHERE, device::CUBOID, device::TORUS]),
        },
        centre: [(); 3].map(|()| random.between(0.2, 0.8)),
        size: [(); 3].map(|()| random.between(0.05, 0.2)),
        radius: random.between(0.02, 0.15),
    })?;
    let n = side.pow(3);
    let mut distances = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        solid_modelling(side, &program, &mut distances),
        [steps, n],
        Within(1e-4)
    )
}
