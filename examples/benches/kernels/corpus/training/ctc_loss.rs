//! The loss of connectionist temporal classification. A block has an utterance, and a thread a state.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const NEVER: f32 = -1e30;

    fn log_sum_exp(terms: [f32; 3]) -> f32 {
        let top = terms.into_iter().fold(NEVER, f32::max);
        top + terms.iter().map(|term| (term - top).exp()).sum::<f32>().ln()
    }

    /// Class 0 is the blank. A transcript has 1 to 63 labels.
    #[kernel(block = 128)]
    pub fn ctc_loss(
        frames: usize,
        classes: usize,
        log_probabilities: &[f32],
        starts: &[u32],
        labels: &[u16],
        losses: &mut [f32],
    ) {
        let alphas = shared::<[[f32; 128]; 2]>();
        let (utterance, s) = (block::idx().x as usize, thread::idx().x as usize);
        let transcript = &labels[starts[utterance] as usize..starts[utterance + 1] as usize];
        let states = 2 * transcript.len() + 1;
        let is_label = s % 2 == 1 && s < states;
        let class = if is_label { usize::from(transcript[s / 2]) } else { 0 };
        let can_skip = is_label && s > 1 && transcript[s / 2] != transcript[s / 2 - 1];
        let own = &log_probabilities[utterance * frames * classes..][..frames * classes];
        alphas[0][s] = if s < 2 { own[class] } else { NEVER };
        block::sync();
        for (t, frame) in own.chunks_exact(classes).enumerate().skip(1) {
            if s < states {
                let before = &alphas[(t - 1) % 2];
                let terms = [
                    before[s],
                    if s > 0 { before[s - 1] } else { NEVER },
                    if can_skip { before[s - 2] } else { NEVER },
                ];
                alphas[t % 2][s] = log_sum_exp(terms) + frame[class];
            }
            block::sync();
        }
        if s == 0 {
            let last = &alphas[(frames - 1) % 2];
            losses[utterance] = -log_sum_exp([last[states - 1], last[states - 2], NEVER]);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (utterances, frames, most) = bench.size((3usize, 20usize, 4usize), (4096, 300, 31));
    let classes = 32usize;
    let log_probabilities =
        bench.repeating(utterances * frames * classes, |random| random.between(-6.0, -2.0))?;
    let (starts, len) = bench.offsets(utterances, |random| most + random.below(most))?;
    let labels = bench.repeating(len, |random| 1 + random.below(classes - 1) as u16)?;
    let mut losses = bench.zeros(utterances)?;
    pair!(
        bench,
        grid(utterances, 128),
        ctc_loss(frames, classes, &log_probabilities, &starts, &labels, &mut losses),
        [],
        Within(1e-4)
    )
}
