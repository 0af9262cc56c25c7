//! Textures and surfaces as the parameters of kernels in CUDA C++.

use cudarun::jit::Code;
use cudarun::prelude::*;
use cudarun::texture::{Filter, Sampler, SurfaceView, TextureView};
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

#[kernels(ptx = "kernels/textures.ptx")]
unsafe extern "C" {
    #[requires(at.len() == 3, out.len() == 5)]
    safe fn sample_all(
        line: &TextureView<f32, 1>,
        image: &TextureView<f32, 2>,
        volume: &TextureView<f32, 3>,
        at: &[f32],
        out: &mut [f32],
    );

    #[requires(from.shape()[0] == to.shape()[0])]
    fn shift_left(
        from: &mut SurfaceView<[u8; 4], 2>,
        to: &mut SurfaceView<[u8; 4], 2>,
        shift: i32,
        boundary: i32,
    );
}

#[test]
fn a_declared_kernel_samples_each_rank() -> Result<()> {
    let (gpu, texels) = (Gpu::auto()?, [1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    let (line, image) = (gpu.upload_array(&texels, [8])?, gpu.upload_array(&texels, [2, 4])?);
    let volume = gpu.upload_array(&texels, [2, 2, 2])?;
    let (at, mut out) = (gpu.upload(&[0.75, 1.0, 1.5])?, gpu.zeros(5)?);
    let (line, image) =
        (line.texture(Sampler::new(Filter::Linear))?, image.texture(Sampler::new(Filter::Linear))?);
    let volume = volume.texture(Sampler::new(Filter::Linear))?;
    sample_all(gpu.grid(1, 1), &line, &image, &volume, &at, &mut out)?;
    assert_eq!(out.to_vec()?, [1.25, 3.25, 6.25, 5621.0, 3.25]);
    Ok(())
}

/// The first channels of a 2 × 3 image, after a launch that is wider than it.
fn shifted(gpu: &Gpu, shift: i32, boundary: i32) -> Result<Vec<u8>> {
    let texels = [1, 2, 3, 4, 5, 6].map(|first| [first, 0, 0, 9]);
    let (mut from, mut to) =
        (gpu.upload_array(&texels, [2, 3])?, gpu.upload_array(&texels, [2, 3])?);
    // SAFETY: only the emulator is given the boundary that traps.
    unsafe {
        shift_left(gpu.grid(1, (4, 2)), &mut from.surface()?, &mut to.surface()?, shift, boundary)
    }?;
    Ok(to.to_vec()?.iter().map(|texel| texel[0]).collect())
}

#[test]
fn a_surface_has_zeros_or_its_edge_past_its_end() -> Result<()> {
    let gpu = Gpu::auto()?;
    assert_eq!(shifted(&gpu, 1, 0)?, [2, 3, 0, 5, 6, 0]);
    assert_eq!(shifted(&gpu, -2, 0)?, [0, 0, 1, 0, 0, 4]);
    assert_eq!(shifted(&gpu, 1, 1)?, [2, 3, 3, 5, 6, 6]);
    assert_eq!(shifted(&gpu, -1, 1)?, [1, 1, 2, 4, 4, 5]);
    assert_fails(
        shifted(&Gpu::emulated()?, 0, 2),
        ErrorKind::Sanitizer,
        &["outside a surface", "at byte 12 of row 0"],
    );
    Ok(())
}

#[test]
fn a_run_time_module_takes_them_and_the_emulator_sees_a_wrong_one() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let module = gpu.load(&Code::ptx(include_str!("../kernels/textures.ptx")))?;
    let shift = module
        .function::<(&TextureView<u32, 2>, &mut SurfaceView<u32, 2>, i32, i32)>("shift_left")?;
    let (from, mut to) = (gpu.array::<u32, 2>([1, 1])?, gpu.array([1, 1])?);
    let (from, mut to) = (from.texture(Sampler::new(Filter::Nearest))?, to.surface()?);
    // SAFETY: the emulator checks every access.
    let outcome =
        unsafe { shift.launch(gpu.grid(1, 1), &from, &mut to, 0, 0) }.and_then(|()| gpu.sync());
    assert_fails(outcome, ErrorKind::Sanitizer, &["wants a 2-D surface, and has a 2-D texture"]);
    Ok(())
}
