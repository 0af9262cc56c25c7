//! Users' crates, built with Cargo.

mod cli;
mod compilers;
mod hostile;
mod prepared;
mod ptx;
#[cfg(unix)]
mod rebuilds;

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use cudarun_tests::project::{Outcome, Project, copy_folder, workspace};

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
        let builder = Project::new(SCRATCH, "builder", "");
        let mut build = builder
            .cargo("build --package cudarun --features cli --config profile.dev.debug=false");
        Outcome::of(build.current_dir(workspace())).succeeded();
        builder.target.join("debug/cargo-cudarun")
    });
    let mut command = project.command(&*PROGRAM);
    command.arg("cudarun").args(arguments);
    command
}
