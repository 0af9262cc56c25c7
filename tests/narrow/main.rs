//! Floats of under 32 bits, against the host. Their code differs between architectures, so each test runs every
//! image on the emulator, and then on whatever device `Gpu::auto` opens.

// The point is to write what users might, however roundabout.
#![allow(clippy::all)]

mod images;

use cudarun::__private::compiled_images;
use cudarun::{EmulatorOptions, Gpu, Kernel};

/// An emulated GPU of each generation that may have an image, and the real one if there is one.
fn devices() -> Vec<Gpu> {
    let emulated = |(major, minor)| {
        EmulatorOptions::new().race_check(false).compute_capability(major, minor).open().unwrap()
    };
    let real = Some(Gpu::auto().unwrap()).filter(|gpu| !gpu.is_emulated());
    [(7, 0), (8, 0), (9, 0)].map(emulated).into_iter().chain(real).collect()
}

/// The architectures that a kernel has an image for.
fn targets(name: &str) -> Vec<String> {
    compiled_images(Kernel::named(name).unwrap()).map(|image| image.0.to_string()).collect()
}

/// The PTX that a GPU of this architecture loads.
fn ptx(name: &str, sm: u32) -> &'static str {
    let images = compiled_images(Kernel::named(name).unwrap());
    images.filter(|image| image.0.runs_on((sm / 10, sm % 10))).last().unwrap().1
}

#[test]
#[ignore = "needs ptxas"]
fn toolkit_ptxas_accepts_every_image() {
    let ours = Kernel::all().filter(|kernel| kernel.source_path().ends_with(".rs"));
    for (_, ptx) in ours.flat_map(compiled_images) {
        cudarun_tests::toolkit::assemble(ptx);
    }
}
