//! `Deref`, `Drop`, text, function pointers and `{:?}` in kernels.
//!
//! Most tests run one helper on the host, as rustc compiled it, and on the device, and compare the bits.

// The point is to write what users might, however roundabout.
#![allow(clippy::all)]

#[macro_use]
#[path = "../language/harness.rs"]
#[allow(dead_code)]
mod harness;

mod cells;
mod deref;
mod drops;
mod function_pointers;
mod messages;
mod refusals;
mod registers;
mod text;

#[test]
#[ignore = "needs ptxas"]
fn toolkit_ptxas_accepts_every_kernel() {
    let ours: Vec<_> =
        cudarun::Kernel::all().filter(|it| it.source_path().contains("constructs")).collect();
    assert!(ours.len() > 20);
    for (_, ptx) in ours.into_iter().flat_map(cudarun::__private::compiled_images) {
        cudarun_tests::toolkit::assemble(ptx);
    }
}
