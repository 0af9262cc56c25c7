//! Users' crates, built with Cargo.

mod cli;
mod compilers;
mod editions;
mod hostile;
mod macros;
mod names;
#[cfg(unix)]
mod outside_headers;
mod prepared;
mod promises;
mod ptx;
#[cfg(unix)]
mod rebuilds;
mod report;
mod vulkan;

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use cudarun_tests::project::{Outcome, Project, copy_folder};

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// The crate in `released/format-1`, which prints 43, with its prepared kernels.
fn released(name: &str) -> Project {
    let project = Project::with_build(SCRATCH, name, "");
    copy_folder("released/format-1".as_ref(), &project.root);
    project
}

/// The same crate without them.
fn unprepared(name: &str) -> Project {
    let project = released(name);
    std::fs::remove_dir_all(project.root.join("kernels/answer.cu.prepared")).unwrap();
    project
}

/// `cargo cudarun`, in `project`.
fn cudarun(project: &Project, arguments: &[&str]) -> Command {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        // As a dependency of such a crate, it shares the macros' build with the other tests.
        let builder = Project::with_build(SCRATCH, "builder", "");
        builder.edit("Cargo.toml", "cudarun = { ", "cudarun = { features = [\"cli\"], ");
        builder.write("src/lib.rs", "");
        let mut build = builder.cargo("build --package builder --package cudarun");
        Outcome::of(&mut build).succeeded();
        builder.target.join("debug/cargo-cudarun")
    });
    let mut command = project.command(&*PROGRAM);
    command.arg("cudarun").args(arguments);
    command
}
