//! No pass may change a random kernel's output or its first panic, or let an access out of its buffer.
//!
//! `CUDARUN_SEEDS=1000..9000` tries other kernels.

use std::collections::BTreeSet;
use std::ops::Range;

use cudarun::{EmulatorOptions, Gpu};
use cudarun_ptxgen::rust::backend::PASSES;
use cudarun_tests::random::Random;
use cudarun_tests::toolkit::assemble;

use crate::expressions::edge;
use crate::run::{Compiled, Inputs, Outcome};
use crate::statements::kernel;

pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("CUDARUN_SEEDS") else { return usual };
    let (start, end) = text.split_once("..").expect("a range");
    start.parse().unwrap()..end.parse().unwrap()
}

fn emulator(step_limit: u64) -> Gpu {
    EmulatorOptions::new().step_limit(step_limit).race_check(false).cores(1).open().unwrap()
}

fn inputs(random: &mut Random) -> Inputs {
    let [x, y] = [(); 2].map(|()| {
        let longest = *random.pick(&[12, 60, 300, 300]);
        (0..=random.below(longest)).map(|_| random.below(10) as u32).collect()
    });
    let scalars =
        [(); 4].map(|()| if random.below(6) == 0 { edge(random) } else { random.below(10) as u64 });
    Inputs { x, y, scalars }
}

#[test]
fn passes_keep_outputs_and_panics() {
    let (mut outputs, mut panics, mut mattered) = (0, 0, BTreeSet::new());
    let (mut brief, patient) = (emulator(20_000), emulator(1_000_000));
    for seed in seeds(0..500) {
        let (function, mut random) = (kernel(seed), Random(!seed));
        let one = PASSES[seed as usize % PASSES.len()];
        let some: Vec<_> = PASSES.iter().copied().filter(|_| random.below(3) == 0).collect();
        let plain = Compiled::new(&function, PASSES);
        let variants =
            [vec![], vec![one], some].map(|without| (Compiled::new(&function, &without), without));
        if variants[0].0.text != variants[1].0.text {
            mattered.insert(one);
        }
        for _ in 0..6 {
            let inputs = inputs(&mut random);
            let expected = match plain.run(&brief, &inputs) {
                Ok(outcome) => outcome,
                Err(error) => {
                    assert!(error.to_string().contains("step limit"), "seed {seed}: {error}");
                    brief = emulator(20_000);
                    continue;
                }
            };
            *(if matches!(expected, Outcome::Output(_)) { &mut outputs } else { &mut panics }) += 1;
            for (compiled, without) in &variants {
                let found = compiled.run(&patient, &inputs);
                let is_cured = |pass: &&&str| {
                    let without = [without, &[**pass][..]].concat();
                    Compiled::new(&function, &without)
                        .run(&patient, &inputs)
                        .is_ok_and(|it| it == expected)
                };
                assert!(
                    found.as_ref().is_ok_and(|found| *found == expected),
                    "{function}\n{}\n{inputs:?}\nseed {seed} without {without:?}\ngave {found:?}\nand not {expected:?}\nleaving out one of these cures it: {:?}",
                    compiled.text,
                    PASSES.iter().filter(is_cured).collect::<Vec<_>>(),
                );
            }
        }
    }
    println!("{outputs} outputs and {panics} panics agree; these passes mattered: {mattered:?}");
    assert!(outputs * 5 > panics && panics * 5 > outputs, "{outputs} outputs, {panics} panics");
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_assembles_random_kernels() {
    for seed in seeds(0..40) {
        assemble(&Compiled::new(&kernel(seed), if seed % 4 == 0 { PASSES } else { &[] }).text);
    }
}
