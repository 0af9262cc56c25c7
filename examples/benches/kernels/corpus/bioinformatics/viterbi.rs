//! The likeliest states of a hidden Markov model along each sequence, with a walk back through the choices.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const STATES: usize = 8;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Model {
        /// Logarithms, by the state entered and then the state left.
        pub transitions: [[f32; STATES]; STATES],
    }

    fn best(scores: impl Iterator<Item = f32>) -> (usize, f32) {
        scores.enumerate().reduce(|a, b| if b.1 > a.1 { b } else { a }).unwrap()
    }

    #[kernel(block = 128)]
    pub fn viterbi(
        model: Model,
        count: usize,
        length: usize,
        emissions: &[[f32; STATES]],
        symbols: &[u8],
        choices: &mut [u32],
        path: &mut [u8],
    ) {
        let sequence = thread::index();
        if sequence >= count {
            return;
        }
        let mut scores = [0.0f32; STATES];
        for t in 0..length {
            let emission = &emissions[symbols[t * count + sequence] as usize];
            let (old, mut packed) = (scores, 0);
            for (state, ways) in model.transitions.iter().enumerate() {
                let (from, score) = best(old.iter().zip(ways).map(|(score, way)| score + way));
                scores[state] = score + emission[state];
                packed |= (from as u32) << (4 * state);
            }
            choices[t * count + sequence] = packed;
        }
        let mut state = best(scores.into_iter()).0 as u32;
        for t in (0..length).rev() {
            path[t * count + sequence] = state as u8;
            state = choices[t * count + sequence] >> (4 * state) & 15;
        }
    }
}

impl Plain for device::Model {}

pub fn setup(bench: &Bench) -> Made {
    let (count, length) = bench.size((40usize, 12usize), (1 << 17, 128));
    let logarithms = |random: &mut Random| [(); 8].map(|()| random.between(-4.0, 0.0));
    let mut random = Random(4);
    let model = device::Model { transitions: [(); 8].map(|()| logarithms(&mut random)) };
    let (emissions, symbols) = (
        bench.input(20, logarithms)?,
        bench.repeating(count * length, |random| random.below(20) as u8)?,
    );
    let (mut choices, mut path) = (bench.zeros(count * length)?, bench.zeros(count * length)?);
    pair!(
        bench,
        grid(count.div_ceil(128), 128),
        viterbi(model, count, length, &emissions, &symbols, &mut choices, &mut path),
        [],
        Exact
    )
}
