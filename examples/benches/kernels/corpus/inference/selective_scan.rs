//! The recurrence of a selective state-space layer, with its gate. A thread has a channel and its 16 states.

use cudarun::half::bf16;
use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::bf16;
    use cudarun::prelude::*;

    const STATES: usize = 16;

    fn softplus(x: f32) -> f32 {
        if x > 20.0 { x } else { x.exp().ln_1p() }
    }

    #[kernel(block = 128)]
    pub fn selective_scan(
        steps: usize,
        decay: &[[f32; STATES]],
        b: &[[f32; STATES]],
        c: &[[f32; STATES]],
        x: &[bf16],
        delta: &[bf16],
        gate: &[bf16],
        y: &mut [bf16],
    ) {
        let (channel, sequence) =
            (thread::idx().x as usize + block::idx().x as usize * 128, block::idx().y as usize);
        let Some(&rates) = decay.get(channel) else { return };
        let mut state = [0.0f32; STATES];
        for token in sequence * steps..(sequence + 1) * steps {
            let at = token * decay.len() + channel;
            let (input, dt, z) = (x[at].to_f32(), softplus(delta[at].to_f32()), gate[at].to_f32());
            for ((h, rate), b) in state.iter_mut().zip(rates).zip(&b[token]) {
                *h = (dt * rate).exp2() * *h + dt * input * b;
            }
            let output: f32 = state.iter().zip(&c[token]).map(|(h, c)| h * c).sum();
            y[at] = bf16::from_f32((output + input) * z / (1.0 + (-z).exp()));
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (sequences, steps, channels) = bench.size((2usize, 5usize, 40usize), (32, 256, 4096));
    let states = |random: &mut Random| [(); 16].map(|()| random.signed());
    let decay = bench.input(channels, |random| [(); 16].map(|()| random.between(-4.0, -0.1)))?;
    let (b, c) = (bench.input(sequences * steps, states)?, bench.input(sequences * steps, states)?);
    let len = sequences * steps * channels;
    let values = || bench.repeating(len, |random| bf16::from_f32(2.0 * random.signed()));
    let (x, delta, gate, mut y) = (values()?, values()?, values()?, bench.zeros(len)?);
    pair!(
        bench,
        grid((channels.div_ceil(128), sequences), 128),
        selective_scan(steps, &decay, &b, &c, &x, &delta, &gate, &mut y),
        [channels],
        Within(1e-2)
    )
}
