//! A step of AdamW, with master weights in `f32` and a copy in `bf16`.

use cudarun::half::bf16;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::bf16;
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Settings {
        pub rate: f32,
        pub beta1: f32,
        pub beta2: f32,
        pub correction1: f32,
        pub correction2: f32,
        pub epsilon: f32,
        pub decay: f32,
    }

    fn lerp(from: f32, to: f32, weight: f32) -> f32 {
        from + weight * (to - from)
    }

    #[kernel]
    pub fn adamw(
        s: Settings,
        grads: &[bf16],
        master: &mut [f32],
        m: &mut [f32],
        v: &mut [f32],
        params: &mut [bf16],
    ) {
        for i in (thread::index()..grads.len()).step_by(grid::threads()) {
            let grad = grads[i].to_f32();
            if !grad.is_finite() {
                continue;
            }
            m[i] = lerp(grad, m[i], s.beta1);
            v[i] = lerp(grad * grad, v[i], s.beta2);
            let step = (m[i] / s.correction1) / ((v[i] / s.correction2).sqrt() + s.epsilon);
            master[i] -= s.rate * (step + s.decay * master[i]);
            params[i] = bf16::from_f32(master[i]);
        }
    }
}

impl Plain for device::Settings {}

pub fn setup(bench: &Bench) -> Made {
    let (n, blocks) = bench.size((1000usize, 2), (1 << 23, 2112));
    let settings = device::Settings {
        rate: 1e-3,
        beta1: 0.9,
        beta2: 0.99,
        correction1: 0.6,
        correction2: 0.1,
        epsilon: 1e-8,
        decay: 0.1,
    };
    let grads = bench.repeating(n, |random| bf16::from_f32(random.signed()))?;
    let (mut master, mut m) = (bench.signed(n)?, bench.signed(n)?);
    let (mut v, mut params) =
        (bench.repeating(n, |random| random.between(0.1, 1.0))?, bench.zeros(n)?);
    pair!(
        bench,
        grid(blocks, 256),
        adamw(settings, &grads, &mut master, &mut m, &mut v, &mut params),
        [n],
        Mostly(1e-5)
    )
}
