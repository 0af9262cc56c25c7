//! A user's crate with the feature `vulkan`, and without it.

use std::fs;

use cudarun_tests::project::{Outcome, Project, workspace};

use crate::{SCRATCH, cudarun};

const PROGRAM: &str = r#"#![deny(warnings)]
use cudarun::prelude::*;

#[kernel(T = [u32])]
fn größe<T: Number>(value: T, out: &mut [T]) {
    out[thread::index()] = value;
}

fn main() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(1)?;
    größe(gpu.grid(1, 1), 42u32, &mut out)?;
    println!("{:?} gave {:?}", gpu.kind(), out.to_vec()?);
    Ok(())
}"#;

/// Its build script lets it share the macros' build with `cargo cudarun`.
fn project(name: &str) -> Project {
    let project = Project::with_build(SCRATCH, name, "");
    project.write("src/main.rs", PROGRAM);
    project
}

fn assert_has_no_vulkan(project: &Project) {
    assert!(Outcome::of(&mut project.cargo("run")).succeeded().contains("Emulator gave [42]"));
    for name in ["vulkan", "vulkan:1"] {
        Outcome::of(project.cargo("run").env("CUDARUN_DEVICE", name))
            .failed_with(&["Unsupported", "turn on cudarun's `vulkan` feature"]);
    }
    Outcome::of(&mut cudarun(project, &["spirv"])).failed_with(&["no shaders", "`vulkan` feature"]);
}

#[test]
fn without_the_feature_there_is_no_shader_even_if_the_macros_have_it() {
    let project = project("without_vulkan");
    assert_has_no_vulkan(&project);

    // So it is if a build script uses cudarun with the feature.
    let macros = workspace().join("cudarun-macros");
    let line = format!("cudarun-macros = {{ path = {macros:?}, features = [\"vulkan\"] }}");
    project.edit("Cargo.toml", "[dependencies]", &format!("[dependencies]\n{line}"));
    assert_has_no_vulkan(&project);
}

#[test]
fn spirv_saves_the_shaders_and_ptx_leaves_them_out() {
    let project = project("with_vulkan");
    project.edit("Cargo.toml", "cudarun = { ", "cudarun = { features = [\"vulkan\"], ");
    let listing = Outcome::of(&mut cudarun(&project, &["spirv", "--out", "my shaders/all"]));
    let listing = listing.succeeded();
    let files =
        Vec::from_iter(fs::read_dir(project.root.join("my shaders/all")).unwrap().flatten());
    assert!(files.len() >= 2 && files.len() == listing.matches(".spv: ").count(), "{listing}");
    for file in files {
        let (name, code) =
            (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap());
        assert!(name.starts_with("gr__e_u32_-") && listing.contains(&name), "{name}");
        assert!(code.starts_with(&[3, 2, 0x23, 7]) && code.len().is_multiple_of(4));
    }
    Outcome::of(&mut cudarun(&project, &["spirv", "--out", "Cargo.toml"]))
        .failed_with(&["cannot write", "Cargo.toml"]);
    let listing = Outcome::of(&mut cudarun(&project, &["ptx", "--list"])).succeeded();
    assert!(listing.contains("PTX 7.4") && !listing.contains("unreadable"), "{listing}");
}

#[test]
fn doctor_takes_vulkans_absence_calmly() {
    let mut doctor = cudarun(&Project::new(SCRATCH, "no_vulkan_driver", ""), &["doctor"]);
    doctor.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|it| (it, "/absent/icd.json")));
    let report = Outcome::of(doctor.env("CUDARUN_COMPILER", "none")).succeeded();
    assert!(report.contains("`vulkan` feature)\n  absent "), "{report}");
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_devices_are_tried_by_the_doctor() {
    let mut doctor = cudarun(&Project::new(SCRATCH, "vulkan_patient", ""), &["doctor"]);
    let report = Outcome::of(doctor.env("CUDARUN_COMPILER", "none")).succeeded();
    let line = report.lines().find(|it| it.contains("vulkan:0 (")).expect(&report);
    assert!(line.starts_with("  ok ") && line.ends_with("a kernel ran"), "{report}");
}
