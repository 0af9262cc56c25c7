//! Floats of under 32 bits, against the host. Their code differs between architectures, so each test runs every
//! image on the emulator, and then on whatever device `Gpu::auto` opens.

// The point is to write what users might, however roundabout.
#![allow(clippy::all)]

#[macro_use]
mod half_kernels;

mod bytes;
mod halves;
mod images;

use cudarun::__private::{compiled_images, general};
use cudarun::jit::Code;
use cudarun::{EmulatorOptions, Gpu, Kernel};
use cudarun_ptx::Target;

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

/// A format's finite values from zero up, the ties between them and above the last, the `f32` on either side of
/// each tie, and what is far out of range. Each comes with both signs, and there is a multiple of eight.
fn around(sizes: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut sizes: Vec<f64> = sizes.map(f64::from).collect();
    sizes.push(2.0 * sizes[sizes.len() - 1] - sizes[sizes.len() - 2]);
    let near = sizes.windows(2).flat_map(|pair| {
        let tie = ((pair[0] + pair[1]) / 2.0) as f32;
        [pair[0] as f32, tie.next_down(), tie, tie.next_up()]
    });
    let far = [
        1,
        0x7f7f_ffff,
        0x7f80_0000,
        0x7f80_0001,
        0x7fc0_0000,
        0x7fff_ffff,
        0x80_0000,
        0x6000_0000,
    ];
    near.chain(far.map(f32::from_bits)).flat_map(|x| [x, -x]).collect()
}

fn all_images() -> impl Iterator<Item = (Target, &'static str)> {
    let ours = Kernel::all().filter(|kernel| kernel.source_path().ends_with(".rs"));
    ours.flat_map(|kernel| [kernel, general(kernel)]).flat_map(compiled_images)
}

/// The loader would hide a refusal, by taking an older image.
#[test]
fn no_image_is_refused() {
    let gpu = Gpu::auto().unwrap();
    for (_, ptx) in all_images().filter(|image| image.0.runs_on(gpu.compute_capability())) {
        gpu.load(&Code::ptx(ptx)).unwrap();
    }
}

#[test]
#[ignore = "needs ptxas"]
fn toolkit_ptxas_accepts_every_image() {
    for (_, ptx) in all_images() {
        cudarun_tests::toolkit::assemble(ptx);
    }
}
