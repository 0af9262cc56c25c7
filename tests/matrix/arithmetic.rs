//! Every form against a GPU.

use cudarun::{Gpu, Result};
use cudarun_tests::ptx::Ptx;
use cudarun_tests::random::digest;

use crate::answers::{self, Answers, assert_none};
use crate::forms;
use crate::kernel::{self, Form, SLOT};

const KEPT: &str = include_str!("answers.txt");

fn all() -> Vec<Form> {
    forms::all().into_iter().chain(forms::of_warpgroups()).collect()
}

/// Calls `visit` with each form and a way to run it on a device, on all cores. A product gets `cases`, and a
/// form that only moves bits gets two.
fn each<T: Send>(
    cases: usize,
    visit: impl Fn(&Form, &dyn Fn(&Gpu) -> Result<Vec<u64>>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (forms, cores) = (all(), std::thread::available_parallelism().unwrap().get());
    let share = |core| {
        let mut outcomes = Vec::new();
        for forms in forms.chunks(16).skip(core).step_by(cores) {
            let ptx = Ptx::new(kernel::module(forms));
            for (index, form) in forms.iter().enumerate() {
                let is_product = form.inputs.len() > 2;
                let cases = form.cases(if is_product { cases } else { 2 });
                outcomes.push(visit(form, &|gpu| form.run(gpu, ptx, &format!("k{index}"), &cases)));
            }
        }
        outcomes
    };
    std::thread::scope(|scope| {
        let shares: Vec<_> = (0..cores).map(|core| scope.spawn(move || share(core))).collect();
        shares.into_iter().flat_map(|share| share.join().unwrap()).collect()
    })
}

fn answers_of(gpu: &Gpu) -> Result<Answers> {
    each(64, |form, run| Ok((form.name.clone(), vec![digest(run(gpu)?).into()])))
        .map(Answers::from_iter)
}

#[track_caller]
fn assert_same(found: &Answers, kept: &Answers) {
    let changed = found.keys().filter(|&name| kept.get(name) != found.get(name));
    assert_none(&changed.cloned().collect::<Vec<_>>());
    assert_eq!(all().len(), kept.len(), "two forms share a name, or an answer has no form");
}

#[test]
fn every_form_gives_the_gpus_answers() -> Result<()> {
    assert_same(&answers_of(&Gpu::emulated()?)?, &answers::parse(KEPT));
    Ok(())
}

/// The GPU, if it is of the generation whose arithmetic the emulator has.
fn hopper() -> Result<Option<Gpu>> {
    Ok(Some(Gpu::open(0)?).filter(|gpu| gpu.compute_capability() == (9, 0)))
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_gives_the_kept_answers() -> Result<()> {
    let Some(gpu) = hopper()? else { return Ok(()) };
    let found = answers_of(&gpu)?;
    assert_same(&found, &answers::record_or(KEPT, "answers.txt", &gpu, &found));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_agrees_with_the_emulator_on_many_more_matrices() -> Result<()> {
    let Some(gpu) = hopper()? else { return Ok(()) };
    let failures = each(512, |form, run| {
        let (real, emulated) = (run(&gpu)?, run(&Gpu::emulated()?)?);
        let wrong = Vec::from_iter((0..real.len()).filter(|&at| real[at] != emulated[at]));
        let describe = |&at: &usize| {
            let (case, lane, word) = (at / SLOT, at % SLOT / 8, at % 8);
            format!(
                "case {case}, lane {lane}, word {word} is {:x}, not {:x}",
                emulated[at], real[at]
            )
        };
        let first = Vec::from_iter(wrong.iter().take(3).map(describe)).join("; ");
        Ok((!wrong.is_empty()).then(|| format!("{} in {} words: {first}", form.name, wrong.len())))
    })?;
    assert_none(&failures.into_iter().flatten().collect::<Vec<_>>());
    Ok(())
}
