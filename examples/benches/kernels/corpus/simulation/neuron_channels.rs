//! Integrates Hodgkin and Huxley's neurons by exponential steps, and counts their spikes.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Neuron {
        pub voltage: f32,
        pub m: f32,
        pub h: f32,
        pub n: f32,
    }

    /// `x / (exp(x) - 1)`, without its pole.
    fn ramp(x: f32) -> f32 {
        if x.abs() < 1e-4 { 1.0 - x / 2.0 } else { x / x.exp_m1() }
    }

    fn relax(gate: &mut f32, opening: f32, closing: f32, dt: f32) {
        let rest = opening / (opening + closing);
        *gate = rest + (*gate - rest) * (-dt * (opening + closing)).exp();
    }

    impl Neuron {
        /// Says whether a spike began.
        fn step(&mut self, current: f32, dt: f32) -> bool {
            let v = self.voltage;
            relax(&mut self.m, ramp(-0.1 * (v + 40.0)), 4.0 * (-(v + 65.0) / 18.0).exp(), dt);
            relax(
                &mut self.h,
                0.07 * (-0.05 * (v + 65.0)).exp(),
                1.0 / (1.0 + (-0.1 * (v + 35.0)).exp()),
                dt,
            );
            relax(
                &mut self.n,
                0.1 * ramp(-0.1 * (v + 55.0)),
                0.125 * (-0.0125 * (v + 65.0)).exp(),
                dt,
            );
            let (sodium, potassium) = (120.0 * self.m.powi(3) * self.h, 36.0 * self.n.powi(4));
            let drive = current + 50.0 * sodium - 77.0 * potassium - 16.3;
            self.voltage = (v + dt * drive) / (1.0 + dt * (sodium + potassium + 0.3));
            v < 0.0 && self.voltage >= 0.0
        }
    }

    #[kernel]
    pub fn neuron_channels(
        steps: u32,
        dt: f32,
        currents: &[f32],
        neurons: &mut [Neuron],
        spikes: &mut [u32],
    ) {
        let i = thread::index();
        if let Some(neuron) = neurons.get_mut(i) {
            let current = currents[i];
            for _ in 0..steps {
                if neuron.step(current, dt) {
                    spikes[i] += 1;
                }
            }
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(70usize, 1 << 20);
    let currents = bench.repeating(n, |random| random.between(0.0, 20.0))?;
    let mut neurons = bench.repeating(n, |random| device::Neuron {
        voltage: random.between(-70.0, -40.0),
        m: random.between(0.05, 0.3),
        h: 0.6,
        n: 0.32,
    })?;
    let mut spikes = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        neuron_channels(40u32, 0.025f32, &currents, &mut neurons, &mut spikes),
        [n],
        Mostly(1e-3)
    )
}
