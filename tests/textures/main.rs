//! Arrays, textures and surfaces, on whatever device `Gpu::auto` opens.

mod arrays;
mod filtering;
mod foreign;
mod kernels;

#[test]
#[ignore = "needs ptxas"]
fn toolkit_ptxas_accepts_every_kernel() {
    let is_ours = |kernel: &&cudarun::Kernel| kernel.source_path().ends_with(".rs");
    let ours = Vec::from_iter(cudarun::Kernel::all().filter(is_ours));
    assert!(ours.len() > 20);
    for (_, ptx) in ours.into_iter().flat_map(cudarun::__private::compiled_images) {
        cudarun_tests::toolkit::assemble(ptx);
    }
}
