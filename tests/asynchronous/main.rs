//! The emulator's asynchronous instructions: their results against a GPU's, and the reports of their misuse.

#[path = "../emulator/answers.rs"]
mod answers;
mod assembler;
mod copies;
mod copy_reports;
mod ladder;
mod mbarrier_reports;
mod product_reports;
mod products;
mod sketch;

use answers::{Answers, assert_none};
use cudarun::{Gpu, Result};
use cudarun_tests::random::digest;
use sketch::Sketch;

const KEPT: &str = include_str!("answers.txt");

fn cases() -> Vec<(String, Sketch)> {
    [copies::cases(), products::cases()].concat()
}

fn summary(words: &[u32]) -> Vec<u64> {
    vec![digest(words.iter().copied().map(u64::from)).into()]
}

#[test]
fn each_form_gives_the_gpus_results() -> Result<()> {
    let (gpu, kept) = (Gpu::emulated()?, answers::parse(KEPT));
    let mut failures = Vec::new();
    for (name, sketch) in cases() {
        match sketch.run(&gpu) {
            Ok(found) if kept.get(&name) == Some(&summary(&found)) => {}
            Ok(_) => failures.push(name),
            Err(error) => panic!("{name}: {error}"),
        }
    }
    assert_none(&failures);
    Ok(())
}

#[test]
#[ignore = "needs an sm_90 GPU"]
fn gpu_gives_the_kept_results() -> Result<()> {
    let (gpu, emulator) = (Gpu::open(0)?, Gpu::emulated()?);
    let (mut found, mut failures) = (Answers::new(), Vec::new());
    for (name, sketch) in cases() {
        let real = sketch.run(&gpu).unwrap_or_else(|error| panic!("{name}: {error}"));
        let pairs = real.iter().zip(sketch.run(&emulator)?).enumerate();
        let wrong: Vec<_> = pairs.filter(|(_, (real, emulated))| *real != emulated).collect();
        if !wrong.is_empty() {
            let (count, first) = (wrong.len(), &wrong[..wrong.len().min(6)]);
            failures
                .push(format!("{name}: {count} words, as (index, (GPU, emulator)): {first:x?}"));
        }
        found.insert(name, summary(&real));
    }
    let kept = answers::record_or(KEPT, "answers.txt", &gpu, &found);
    assert_none(&failures);
    assert!(kept == found, "record the answers again");
    Ok(())
}
