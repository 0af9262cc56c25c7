//! Memory seen as another type than it has: pointers, `transmute`, unions, packed structs and casts of slices.

// The point is to write what users might, however roundabout.
#![allow(clippy::all, clippy::undocumented_unsafe_blocks, unknown_lints, unnecessary_transmutes)]

#[macro_use]
#[path = "../language/harness.rs"]
#[allow(dead_code)]
mod harness;

mod casts;
mod layouts;
mod memories;
mod pod;
mod pointers;
mod values;

/// The PTX of the kernel whose path ends like this.
fn ptx(path: &str) -> &'static str {
    cudarun::__private::compiled_ptx(cudarun::Kernel::named(path).unwrap())
}

fn assert_in_registers(path: &str) {
    let ptx = ptx(path);
    assert!(!ptx.contains(".local"), "{path} has local memory:\n{ptx}");
}

#[test]
#[ignore = "needs ptxas"]
fn toolkit_ptxas_accepts_every_kernel() {
    let ours: Vec<_> =
        cudarun::Kernel::all().filter(|it| it.source_path().contains("unsafe_code")).collect();
    assert!(ours.len() > 20);
    for (_, ptx) in ours.into_iter().flat_map(cudarun::__private::compiled_images) {
        cudarun_tests::toolkit::assemble(ptx);
    }
}
