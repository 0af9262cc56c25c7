//! Generalised advantage estimates and the clipped policy gradient, backwards along each environment's rollout.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Settings {
        pub discount: f32,
        pub smoothing: f32,
        pub clip: f32,
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Transition {
        pub reward: f32,
        pub value: f32,
        pub log_probability: f32,
        pub is_last: u32,
    }

    #[kernel]
    pub fn advantages(
        settings: Settings,
        final_values: &[f32],
        rollout: &[Transition],
        log_probabilities: &[f32],
        returns: &mut [f32],
        grads: &mut [f32],
    ) {
        let (environment, environments) = (thread::index(), final_values.len());
        let Some(&(mut next_value)) = final_values.get(environment) else { return };
        let Settings { discount, smoothing, clip } = settings;
        let mut advantage = 0.0;
        for at in (environment..rollout.len()).step_by(environments).rev() {
            let step = rollout[at];
            let carry = if step.is_last == 0 { discount } else { 0.0 };
            advantage =
                step.reward + carry * next_value - step.value + carry * smoothing * advantage;
            next_value = step.value;
            returns[at] = advantage + step.value;
            let ratio = (log_probabilities[at] - step.log_probability).exp();
            let is_clipped = if advantage > 0.0 { ratio > 1.0 + clip } else { ratio < 1.0 - clip };
            grads[at] = if is_clipped { 0.0 } else { -advantage * ratio };
        }
    }
}

impl Plain for device::Settings {}

pub fn setup(bench: &Bench) -> Made {
    let (environments, steps) = bench.size((40usize, 9usize), (1 << 17, 128));
    let (settings, len) =
        (device::Settings { discount: 0.99, smoothing: 0.95, clip: 0.2 }, environments * steps);
    let final_values = bench.signed(environments)?;
    let rollout = bench.repeating(len, |random| device::Transition {
        reward: random.signed(),
        value: random.signed(),
        log_probability: random.between(-1.3, -1.0),
        is_last: u32::from(random.below(30) == 0),
    })?;
    let log_probabilities = bench.repeating(len, |random| random.between(-1.4, -0.9))?;
    let (mut returns, mut grads) = (bench.zeros(len)?, bench.zeros(len)?);
    pair!(
        bench,
        grid(environments.div_ceil(128), 128),
        advantages(settings, &final_values, &rollout, &log_probabilities, &mut returns, &mut grads),
        [environments, steps],
        Mostly(1e-4)
    )
}
