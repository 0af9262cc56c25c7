//! What a block of declarations promises, and what the macro makes sure of in return.

use cudarun_tests::project::{Outcome, Project};

fn check(project: &Project, source: &str) -> Outcome {
    project.write("plain.ptx", include_str!("../../../tests/kernels/plain.ptx"));
    project.write("src/lib.rs", source);
    Outcome::of(&mut project.cargo("check"))
}

fn block(attribute: &str) -> String {
    format!(
        "#[cudarun::kernels(ptx = \"plain.ptx\")]\n  unsafe extern \"C\" {{\n{attribute}\n\
         pub safe fn saxpy(n: u32, a: f32, x: &[f32], y: &mut [f32]);\n}}"
    )
}

#[test]
fn the_unsafe_code_lint_sees_a_block_of_declarations() {
    let project = Project::new(crate::SCRATCH, "linted", "");
    check(&project, &format!("#![forbid(unsafe_code)]\n{}", block(""))).failed_with(&[
        "`unsafe extern` block",
        "src/lib.rs:3:3",
        "1 previous error",
    ]);
    let deny = "#![deny(unsafe_code, warnings)]";
    for allowed in [
        format!("#[allow(unsafe_code)] {}", block("")),
        format!("#[expect(unsafe_code)] {}", block("")),
        format!("#[cfg_attr(all(), allow(unsafe_code))] {}", block("")),
        block("#![allow(unsafe_code)]"),
    ] {
        check(&project, &format!("{deny}\n{allowed}")).succeeded();
    }
    let rust = "#![forbid(unsafe_code)]\nuse cudarun::prelude::*;\n\
                #[derive(Clone, Copy, DeviceCopy)] #[repr(C)] pub struct Pair(u32, u32);\n\
                #[kernel] pub fn lone(x: &mut [u32]) { x[thread::index()] = 1; }\n\
                #[kernels] pub mod all { #[kernel] pub fn inner(x: &mut [u32]) { x[0] = 1; } }";
    check(&project, rust).succeeded();
}

#[test]
fn a_condition_that_could_hide_an_overflow_does_not_compile() {
    let project = Project::new(crate::SCRATCH, "hidden_overflow", "");
    let conditions = "#[requires(x.len() >= square!(n), y.len() >= u32::pow(n, 2), \
                      { let mut area = n; area *= n; area } > 0, loop { break n * n } > 0)]";
    let phrases = ["a macro", "this function", "an assignment", "this"];
    let phrases = phrases.map(|what| format!("`requires` cannot check {what} for overflow"));
    check(&project, &block(conditions)).failed_with(&phrases.each_ref().map(String::as_str));
    check(&project, &block("#[requires(n.cast_signed() > 0)]"))
        .failed_with(&["`requires` cannot check this method of `u32` for overflow"]);
}
