//! The emulator's own tests.

mod answers;
mod bugs;
mod device;
mod features;
mod forms;
mod inline_ptx;
mod modules;
mod ordering;
mod panics;
mod programs;
mod races;
mod registers;
mod rendezvous;
mod shortcuts;
mod sketch;
mod unexpected_writes;
mod wide_and_dynamic;
#[expect(dead_code, reason = "the benchmark uses the rest")]
#[path = "../../examples/benches/kernels/small_runs.rs"]
mod yardstick;

use std::process::Command;

use cudarun_tests::project::Outcome;

/// Runs one test again in a child, to see what it prints under these environment variables.
fn rerun(test: &str, variables: &[(&str, &str)]) -> Outcome {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--exact", "--nocapture"]).env("CUDARUN_TEST_CHILD", "1");
    Outcome::of(command.envs(variables.iter().copied()))
}
