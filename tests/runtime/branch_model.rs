//! Random graphs, against the same steps in order on the host. The emulator runs each replay in another order.

use std::ops::Range;

use cudarun::Result;
use cudarun::prelude::*;
use cudarun_tests::random::Random;

use crate::branches::edges;
use crate::branches::steps::mix;

const BUFFERS: usize = 5;
const LEN: usize = 12;

enum Action {
    Fill(u32),
    Copy,
    Mix,
    /// Two of `Mix`, through a buffer that is made in the capture.
    Relay,
}

struct Step {
    action: Action,
    from: (usize, Range<usize>),
    to: (usize, Range<usize>),
}

impl Step {
    fn draw(random: &mut Random) -> Self {
        let (len, from) = (*random.pick(&[1, 2, 3, 6, LEN]), random.below(BUFFERS));
        let to = (from + 1 + random.below(BUFFERS - 1)) % BUFFERS;
        let [from, to] = [from, to].map(|buffer| {
            let start = random.below(LEN - len + 1);
            (buffer, start..start + len)
        });
        let action = match random.below(8) {
            0 => Action::Fill(random.bits() as u32 | 16),
            1 => Action::Copy,
            2 => Action::Relay,
            _ => Action::Mix,
        };
        Self { action, from, to }
    }

    fn queue(&self, s: &Stream, buffers: &mut [Buffer<u32>]) -> Result<()> {
        let [from, to] = buffers.get_disjoint_mut([self.from.0, self.to.0]).unwrap();
        let (from, mut to) = (from.slice(self.from.1.clone()), to.slice_mut(self.to.1.clone()));
        match self.action {
            Action::Fill(value) => s.fill(&mut to, value),
            Action::Copy => s.copy(&from, &mut to),
            Action::Mix => mix(s.grid(1, 32), &from, &mut to),
            Action::Relay => {
                let mut middle = s.filled(from.len(), 1)?;
                mix(s.grid(1, 32), &from, &mut middle)?;
                mix(s.grid(1, 32), &middle, &mut to)
            }
        }
    }

    fn model(&self, buffers: &mut [Vec<u32>]) {
        let mix = |from: u32, to: u32| to.wrapping_mul(31).wrapping_add(from) | 16;
        for (from, to) in self.from.1.clone().zip(self.to.1.clone()) {
            let (from, to) = (buffers[self.from.0][from], &mut buffers[self.to.0][to]);
            *to = match self.action {
                Action::Fill(value) => value,
                Action::Copy => from,
                Action::Mix => mix(from, *to),
                Action::Relay => mix(mix(from, 1), *to),
            };
        }
    }
}

#[test]
fn a_replay_gives_what_its_steps_do_in_order() -> Result<()> {
    let (gpu, mut forks) = (Gpu::auto()?, 0);
    for seed in 0..40 {
        let random = &mut Random(seed);
        let mut model = vec![vec![0; LEN]; BUFFERS];
        model.iter_mut().flatten().for_each(|value| *value = random.bits() as u32 | 16);
        let mut buffers = model.iter().map(|it| gpu.upload(it)).collect::<Result<Vec<_>>>()?;
        let mut graph = gpu.capture(|_| Ok(()))?;
        for _ in 0..2 {
            let steps: Vec<_> = (0..2 + seed).map(|_| Step::draw(random)).collect();
            graph.update(|s| steps.iter().try_for_each(|step| step.queue(s, &mut buffers)))?;
            forks += edges(&graph).iter().filter(|(from, to)| from + 1 < *to).count();
            for _ in 0..4 {
                graph.launch()?;
                steps.iter().for_each(|step| step.model(&mut model));
                let results = buffers.iter().map(|it| it.to_vec()).collect::<Result<Vec<_>>>()?;
                assert_eq!(results, model, "seed {seed}:\n{}", graph.to_dot());
            }
        }
    }
    assert!(forks > 1000, "{forks}");
    Ok(())
}
