//! Safe code that might lead the macros' own `unsafe` astray.

use cudarun_tests::project::{Outcome, Project};

#[test]
fn the_derive_notices_fields_that_a_later_attribute_changes() {
    let project = Project::new(crate::SCRATCH, "rewritten", "swap = { path = \"swap\" }");
    project.write(
        "swap/Cargo.toml",
        "[package]\nname = \"swap\"\nedition = \"2024\"\n[lib]\nproc-macro = true",
    );
    project.write(
        "swap/src/lib.rs",
        "use proc_macro::TokenStream as Tokens;\n\
         #[proc_macro_attribute] pub fn with(new: Tokens, _: Tokens) -> Tokens { new }",
    );
    let check = |fields: &str| {
        let item =
            format!("#[swap::with(pub struct Flag {{ {fields} }})] struct Flag {{ set: u8 }}");
        project.write(
            "src/lib.rs",
            format!("#[derive(cudarun::DeviceCopy)] #[repr(C)] {item} {COPY}"),
        );
        Outcome::of(&mut project.cargo("check"))
    };
    check("set: u8").succeeded();
    check("set: bool").failed_with(&["mismatched types"]);
    check("set: u8, more: bool").failed_with(&["missing field `more`"]);
}

#[test]
fn odd_types_and_shadowed_names_reach_the_kernel_as_they_should() {
    let project = Project::new(crate::SCRATCH, "odd", "");
    project.write("plain.ptx", include_str!("../../../tests/kernels/plain.ptx"));
    project.write("src/main.rs", ODD);
    Outcome::of(&mut project.cargo("run")).succeeded();
}

const COPY: &str =
    "impl Copy for Flag {} impl Clone for Flag { fn clone(&self) -> Self { *self } }";

const ODD: &str = r#"
#![allow(non_camel_case_types, dead_code)]
use cudarun::prelude::*;

struct i128;
struct u64;

#[derive(Clone, Copy)]
#[repr(i8, align(4))]
enum Padded { Down = -2, Up }

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C, packed)]
struct Packed { tag: u8, count: u32 }

const LIMITS: Packed = Packed { tag: 0, count: 7 };

#[kernels(ptx = "plain.ptx")]
unsafe extern "C" {
    #[requires(out.len() >= LIMITS.count)]
    safe fn scalars(a: bool, b: u8, c: i16, d: f64, e: i8, f: i64, mode: Padded, out: &mut [f64]);
}

fn main() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(7)?;
    scalars(gpu.grid(1, 1), true, 0, 0, 0.0, 0, 0, Padded::Down, &mut out)?;
    assert_eq!(out.to_vec()?[6], -2.0);
    Ok(())
}
"#;
