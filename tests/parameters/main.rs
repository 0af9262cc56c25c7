//! Grouped parameters, references to single values, slices of buffers, `#[requires]`, and views.

mod buffers;
mod costs;
mod groups;
mod requires;
mod values;
mod views;

#[test]
#[ignore = "needs ptxas"]
fn toolkit_ptxas_accepts_every_kernel() {
    let ours: Vec<_> =
        cudarun::Kernel::all().filter(|it| it.source_path().contains("parameters")).collect();
    assert!(ours.len() > 30);
    for (_, ptx) in ours.into_iter().flat_map(cudarun::__private::compiled_images) {
        cudarun_tests::toolkit::assemble(ptx);
    }
}
