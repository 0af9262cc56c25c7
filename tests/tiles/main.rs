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
mod sources;
mod trial;

use cudarun::__private::{compiled_images, general};
use cudarun::Kernel;

#[test]
#[ignore = "needs ptxas"]
fn toolkit_no_image_spills_or_has_its_products_serialised() {
    let ours = Kernel::all().filter(|kernel| kernel.source_path().ends_with(".rs"));
    for kernel in ours.flat_map(|kernel| [kernel, general(kernel)]) {
        for (target, ptx) in compiled_images(kernel) {
            let account = cudarun_tests::toolkit::assemble(ptx);
            let is_clean =
                account.contains(" 0 bytes spill stores") && !account.contains("serialized");
            assert!(is_clean, "{} for {target}: {account}", kernel.name());
        }
    }
}
