//! `cargo cudarun report`.

use cudarun_tests::project::{Outcome, Project};

use crate::{SCRATCH, cudarun};

const KERNELS: &str = "use cudarun::prelude::*;

#[kernel]
pub fn tally(bins: &[u8], out: &mut [u32]) {
    let mut counts = [0; 16];
    for &bin in bins {
        counts[bin as usize] += 1;
    }
    out[counts[2] as usize] = counts[3];
}

#[kernel(max_registers = 24)]
pub unsafe fn reverse(x: &mut [u32]) {
    let all: [u32; 48] = std::array::from_fn(|i| x[i]);
    block::sync();
    #[unroll]
    for i in 0..48 {
        x[i] = all[47 - i];
    }
}

#[kernel(arch = \"sm_100\")]
pub fn newer() {}
";

/// A package with no program.
fn library(name: &str) -> Project {
    let project = Project::new(SCRATCH, name, "");
    project.write("src/lib.rs", KERNELS);
    project
}

#[track_caller]
fn assert_has(report: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(report.contains(phrase), "{phrase:?} is missing from\n{report}");
    }
}

#[test]
fn it_shows_the_lines_that_cause_local_memory_and_checks() {
    let project = library("reported");
    let run = |arguments: &[&str]| {
        let mut command = cudarun(&project, &["report", "--arch", "sm_80"]);
        Outcome::of(command.args(arguments).current_dir(project.root.join("src")))
    };
    assert_has(
        &run(&[]).succeeded(),
        &[
            "kernel `tally` in src/lib.rs, for sm_80",
            "warning: `counts` takes 64 bytes of local memory",
            "   7 |         counts[bin as usize] += 1;\n     |         ^ this index is known only at run time",
            "warning: 1 check in a loop\n    --> src/lib.rs:7:9",
            "   9 |     out[counts[2] as usize] = counts[3];\n     |     ^ tested once",
            "kernel `newer` in src/lib.rs does not run on sm_80; try `--arch sm_100`",
        ],
    );
    let one = run(&["--kernel", "rev"]).succeeded();
    assert!(one.contains("no checks") && !one.contains("tally"), "{one}");
    run(&["--kernel", "absent"]).failed_with(&["no kernel has `absent` in its name"]);
    run(&["--arch", "hopper"]).failed_with(&["`hopper` is no architecture", "Usage"]);
    run(&["lib.rs"]).failed_with(&["found no kernels in Rust"]);
}

#[test]
#[ignore = "needs ptxas"]
fn toolkit_tells_registers_and_spills() {
    let project = library("assembled");
    let report =
        Outcome::of(&mut cudarun(&project, &["report", "--kernel", "reverse"])).succeeded();
    assert_has(
        &report,
        &["  24 registers, ", "do not fit in 24 registers", "raise `max_registers`"],
    );
}
