//! What an expert can ask of a kernel, on whatever device `Gpu::auto` opens.

// The point is to write what users might, however roundabout.
#![allow(clippy::all)]

mod approx;
mod bounds;
mod notes;
mod parts;
mod shapes;
mod unroll;
mod votes;

use cudarun::__private::{compiled_images, compiled_ptx};
use cudarun::{EmulatorOptions, Gpu, Kernel};

/// The PTX that an sm_90 GPU loads for the kernel whose path ends like this.
fn ptx(path: &str) -> &'static str {
    compiled_ptx(Kernel::named(path).unwrap())
}

/// The same in the form that assumes nothing of its launch.
fn general_ptx(path: &str) -> &'static str {
    compiled_ptx(cudarun::__private::general(Kernel::named(path).unwrap()))
}

fn count(path: &str, text: &str) -> usize {
    ptx(path).matches(text).count()
}

/// One that runs a kernel's oldest image, and the usual one.
fn devices() -> [Gpu; 2] {
    [EmulatorOptions::new().compute_capability(7, 0).open().unwrap(), Gpu::auto().unwrap()]
}

#[test]
#[ignore = "needs ptxas"]
fn toolkit_ptxas_accepts_every_image_without_a_warning() {
    let ours = Kernel::all().filter(|kernel| kernel.source_path().contains("controls"));
    let images: Vec<_> = ours.flat_map(compiled_images).collect();
    assert!(images.len() > 20);
    for (_, ptx) in images {
        let account = cudarun_tests::toolkit::assemble(ptx);
        assert!(!account.contains("warning"), "{account}");
    }
}
