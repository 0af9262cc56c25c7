//! Prepared kernels.

use std::fs;

use cudarun_tests::project::{Outcome, Project, copy_folder, workspace};

use crate::{SCRATCH, cudarun, released, unprepared};

const MANIFEST: &str = "kernels/answer.cu.prepared/manifest.txt";

fn run_with_no_compiler(project: &Project) -> Outcome {
    Outcome::of(project.cargo("run").env("CUDARUN_COMPILER", "none"))
}

#[test]
fn format_1_builds_with_no_compiler_and_keeps_the_full_check() {
    let project = released("format_1");
    assert!(run_with_no_compiler(&project).succeeded().contains("answer: 43"));
    project.edit("src/main.rs", "[u32; 2]", "[i32; 2]");
    run_with_no_compiler(&project)
        .failed_with(&["field `sides` is `unsigned int`", "kernels/answer.cu:6"]);
}

#[test]
fn a_package_builds_after_any_checkout() {
    let author = released("packaged");
    // The siblings are not in a registry, so the archive's manifest is pointed back at them.
    let patches = ["cudarun", "cudarun-ptxgen"]
        .map(|name| format!("{name} = {{ path = {:?} }}\n", workspace().join(name)));
    author.write(".cargo/config.toml", format!("[patch.crates-io]\n{}", patches.concat()));
    Outcome::of(
        author
            .cargo("package --allow-dirty --exclude-lockfile --no-verify")
            .env("CUDARUN_COMPILER", "none"),
    )
    .succeeded();

    let user = Project::with_build(SCRATCH, "unpacked", "");
    let archive = author.target.join("package/packaged-0.1.0.crate");
    let own_manifest = "--exclude=packaged-0.1.0/Cargo.toml";
    Outcome::of(
        user.command("tar").args(["--strip-components=1", own_manifest, "-xzmf"]).arg(archive),
    )
    .succeeded();
    assert!(run_with_no_compiler(&user).succeeded().contains("answer: 43"));

    for file in [
        MANIFEST,
        "kernels/answer.cu.prepared/sm_75.ptx",
        "kernels/question.h",
        "kernels/answer.cu",
    ] {
        user.edit(file, "\n", "\r\n");
    }
    let header = fs::read(user.root.join("kernels/question.h")).unwrap();
    user.write("kernels/question.h", [b"\xEF\xBB\xBF", &header[..], b"\0"].concat());
    let source = fs::read_to_string(user.root.join("kernels/answer.cu")).unwrap();
    user.write("kernels/answer.cu", source.chars().map(|c| c as u8).collect::<Vec<_>>());
    assert!(run_with_no_compiler(&user).succeeded().contains("answer: 43"));
}

#[test]
fn stale_or_damaged_ones_are_an_error() {
    let project = released("stale");
    for (file, old, new, phrase) in [
        ("kernels/answer.cu", "+ EXTRA", "- EXTRA", "kernels/answer.cu has changed"),
        ("kernels/question.h", "unsigned", "int", "kernels/question.h has changed"),
        ("build.rs", "\"EXTRA\", 1", "\"EXTRA\", 2", "options in build.rs have changed"),
        ("build.rs", "sm_75", "sm_80", "options in build.rs have changed"),
        ("src/main.rs", "answer<float>", "answer<int>", "`answer<int>` is a new instance"),
        (
            "kernels/answer.cu.prepared/sm_75.ptx",
            "ret;",
            "trap;",
            "sm_75.ptx is missing or altered",
        ),
        (MANIFEST, "format 1", "format 99", "update cudarun"),
        (MANIFEST, "\nend\n", "\n", "cut short"),
        (MANIFEST, "\nrecipe", "\n<<<<<<< HEAD\nrecipe", "damaged at or below line 3"),
    ] {
        copy_folder("released/format-1".as_ref(), &project.root);
        project.edit(file, old, new);
        // A compiler at hand changes nothing.
        Outcome::of(&mut project.cargo("check")).failed_with(&[phrase, "cargo cudarun prepare"]);
    }
}

#[test]
fn check_passes_only_what_is_up_to_date() {
    let check = |project: &Project| {
        Outcome::of(cudarun(project, &["prepare", "--check"]).env("CUDARUN_COMPILER", "none"))
    };
    let project = released("checked");
    assert!(check(&project).succeeded().contains("up to date: "));
    project.edit("kernels/question.h", "bool", "char");
    check(&project).failed_with(&["kernels/question.h has changed"]);
    check(&unprepared("never_prepared")).failed_with(&["has no prepared kernels"]);
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_prepares_again_after_an_edit() {
    let project = released("reprepared");
    project.edit("kernels/answer.cu", "+ EXTRA", "- EXTRA");
    project.edit("build.rs", ".arch(\"sm_75\")", ".arch_with_cubin(\"sm_80\")");
    project.write("kernels/answer.cu.prepared/notes.txt", "mine");
    assert!(
        Outcome::of(project.cargo("run").env("CUDARUN_COMPILER", "any"))
            .succeeded()
            .contains("answer: 41")
    );

    assert!(Outcome::of(&mut cudarun(&project, &["prepare"])).succeeded().contains("prepared: "));
    assert!(run_with_no_compiler(&project).succeeded().contains("answer: 41"));
    let folder = fs::read_dir(project.root.join("kernels/answer.cu.prepared")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().file_name()).collect();
    files.sort();
    assert_eq!(files, ["manifest.txt", "notes.txt", "sm_80.cubin", "sm_80.ptx"]);
    assert!(
        !fs::read_to_string(project.root.join(MANIFEST)).unwrap().contains("café"),
        "it has no path of this machine"
    );
}

#[test]
fn prepare_follows_a_manifest_path() {
    let (here, there) = (Project::new(SCRATCH, "elsewhere", ""), released("pointed_at"));
    here.write("src/lib.rs", "");
    let mut check = cudarun(&here, &["prepare", "--check", "--", "--manifest-path"]);
    let report = Outcome::of(check.arg(there.root.join("Cargo.toml"))).succeeded();
    assert!(report.contains("answer.cu"), "{report}");
}
