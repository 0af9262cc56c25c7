//! Tile kernels against `f64` on the host, in each of their forms. With a GPU they run there, and otherwise on
//! emulated GPUs of three generations.

mod array;
mod attention;
mod graphs;
mod layers;
mod lookups;
mod overlap;
mod products;
mod rows;
mod shortcuts;
mod sources;
mod trial;

use cudarun::__private::compiled_ptx;
use cudarun::Kernel;

/// The assembler only warns of that, and the kernel is then far slower.
#[test]
#[ignore = "needs ptxas"]
fn toolkit_no_kernel_has_its_products_serialised() {
    let ours = Kernel::all().filter(|kernel| kernel.source_path().ends_with(".rs"));
    let images = ours.map(|kernel| (kernel.name(), compiled_ptx(kernel)));
    let images: Vec<_> = images.filter(|image| image.1.contains("wgmma.mma_async")).collect();
    assert!(images.len() >= 15);
    for (name, ptx) in images {
        let account = cudarun_tests::toolkit::assemble(ptx);
        assert!(!account.contains("serialized"), "{name}: {account}");
    }
}
