//! Textures and surfaces as the parameters of kernels in Rust.

use cudarun::prelude::*;
use cudarun::texture::{Filter, Sampler, Surface, Texel, Texture};
use cudarun::{EmulatorOptions, ErrorKind, Result};
use cudarun_tests::assert_fails;
use half::f16;

/// Moves each texel of a 2 × 3 × 4 volume to the opposite corner.
#[kernel(T = [u8, i16, f32, f16, [i8; 2], [u8; 4], [f16; 4], [u16; 2], [i32; 4], F32x2, U8x4])]
fn reverse<T: Texel>(from: &Surface<T, 3>, to: &mut Surface<T, 3>) {
    let (at, [depth, height, width]) = (thread::idx(), from.shape());
    let [z, y, x] = [at.z, at.y, at.x].map(|index| index as usize);
    to.write([depth - 1 - z, height - 1 - y, width - 1 - x], from.read([z, y, x]));
}

fn check_reverse<T: Texel + PartialEq + std::fmt::Debug>(texel: fn(i32) -> T) -> Result<()> {
    let (gpu, mut texels) = (Gpu::auto()?, (-12..12).map(texel).collect::<Vec<_>>());
    let (mut from, mut to) = (gpu.upload_array(&texels, [2, 3, 4])?, gpu.array([2, 3, 4])?);
    reverse(gpu.grid(1, (4, 3, 2)), &from.surface()?, &mut to.surface()?)?;
    texels.reverse();
    assert_eq!(to.to_vec()?, texels);
    Ok(())
}

#[test]
fn a_surface_moves_each_kind_of_texel_whole() -> Result<()> {
    check_reverse(|n| n as u8)?;
    check_reverse(|n| n as i16 * 1000)?;
    check_reverse(|n| n as f32 / 7.0)?;
    check_reverse(|n| f16::from_f32(n as f32 / 7.0))?;
    check_reverse(|n| [n as i8, -n as i8 * 3])?;
    check_reverse(|n| [0, 1, 2, 3].map(|channel| (n * 9 + channel) as u8))?;
    check_reverse(|n| [0, 1, 2, 3].map(|channel| f16::from_f32((n * 9 + channel) as f32)))?;
    check_reverse(|n| [n as u16, 7])?;
    check_reverse(|n| [n, n << 24, !n, 1])?;
    check_reverse(|n| F32x2::new(n as f32, 0.5))?;
    check_reverse(|n| U8x4::new(n as u8, 1, 2, 3))
}

#[kernel(T = [u8, i8, i16, u32, [i32; 2], I32x4])]
fn first_texel<T: Texel>(image: &Texture<T, 2>, out: &mut [T]) {
    out[0] = image.sample([0.5, 0.5]);
}

#[test]
fn a_texture_gives_integers_as_they_are() -> Result<()> {
    fn check<T: Texel<Sampled = T> + PartialEq + std::fmt::Debug>(texel: T) -> Result<()> {
        let gpu = Gpu::auto()?;
        let (image, mut out) = (gpu.upload_array(&[texel], [1, 1])?, gpu.zeros(1)?);
        first_texel(gpu.over(1), &image.texture(Sampler::new(Filter::Nearest))?, &mut out)?;
        assert_eq!(out.to_vec()?, [texel]);
        Ok(())
    }
    check(200u8)?;
    check(-128i8)?;
    check(-300i16)?;
    check(u32::MAX - 1)?;
    check([i32::MIN, 5])?;
    check(I32x4::new(-1, 2, -3, 4))
}

#[kernel]
fn count_up(mut line: Surface<u32, 1>, shift: usize, rounds: u32) {
    let at = [thread::index() + shift];
    for _ in 0..rounds {
        line.write(at, line.read(at) * 2 + 1);
    }
}

#[test]
fn a_thread_reads_its_own_writes_and_streams_take_turns() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut line, other) = (gpu.array([64])?, gpu.stream()?);
    count_up(other.grid(1, 64), line.surface()?, 0, 5)?;
    count_up(gpu.grid(1, 64), line.surface()?, 0, 5)?;
    assert_eq!(line.to_vec()?, [1023; 64]);
    Ok(())
}

#[test]
fn an_index_past_the_edge_panics_and_spoils_the_array_until_it_is_replaced() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut line = gpu.array([4])?;
    for shift in [4, 1 << 30, 1 << 32] {
        count_up(gpu.grid(1, 1), line.surface()?, shift, 1)?;
        assert_fails(line.to_vec(), ErrorKind::KernelPanic, &["axis 0 has size 4"]);
        _ = gpu.sync();
        line.write(&[1, 2, 3, 4])?;
        assert_eq!(line.to_vec()?, [1, 2, 3, 4]);
    }
    Ok(())
}

#[test]
fn the_emulator_finds_a_race_on_a_surface() -> Result<()> {
    #[kernel]
    fn claim(line: &mut Surface<u32, 1>) {
        line.write([0], thread::index() as u32);
    }
    let gpu = Gpu::emulated()?;
    let mut line = gpu.array([4])?;
    let outcome = claim(gpu.grid(2, 1), &mut line.surface()?).and_then(|()| gpu.sync());
    assert_fails(outcome, ErrorKind::Sanitizer, &["race"]);
    Ok(())
}

#[test]
fn a_peer_cannot_use_an_array() -> Result<()> {
    let gpus = EmulatorOptions::new().open_several(2)?;
    gpus[1].enable_peer_access(&gpus[0])?;
    let mut line = gpus[0].array([4])?;
    let launch = count_up(gpus[1].grid(1, 1), line.surface()?, 0, 1);
    assert_fails(launch, ErrorKind::InvalidLaunch, &["`line` is on", "only its own device"]);
    let mut theirs = gpus[1].upload(&[1, 2, 3, 4])?;
    let copy = gpus[1].copy_from_array(&line, [0], theirs.shaped_mut([4]));
    assert_fails(copy, ErrorKind::InvalidArgument, &["only its own device"]);
    gpus[0].copy_to_array(theirs.shaped([4]), &mut line, [0])?;
    assert_eq!(line.to_vec()?, [1, 2, 3, 4]);
    Ok(())
}

#[kernels]
mod paint {
    use cudarun::texture::{Surface, Texture};

    pub struct Material<'a> {
        pub base: Texture<'a, f32, 1>,
        pub gloss: Option<Texture<'a, f32, 1>>,
        pub canvas: Surface<'a, f32, 2>,
    }

    #[kernel]
    #[requires(material.canvas.shape()[0] == 1)]
    pub fn shade(mut material: Material, layers: &[Texture<f32, 1>]) {
        let x = thread::index();
        let at = [x as f32 + 0.5];
        let gloss = material.gloss.map_or(1.0, |gloss| gloss.sample(at));
        let extra: f32 =
            layers.iter().map(|layer| layer.sample(at) * layer.shape()[0] as f32).sum();
        material.canvas.write([0, x], material.base.sample(at) * gloss + extra);
    }
}

#[test]
fn they_may_be_in_groups_and_a_graph_keeps_them() -> Result<()> {
    let (gpu, nearest) = (Gpu::auto()?, Sampler::new(Filter::Nearest));
    let (mut base, gloss) =
        (gpu.upload_array(&[1.0f32, 2.0], [2])?, gpu.upload_array(&[10.0f32], [1])?);
    let mut canvas = gpu.array([1, 2])?;
    let graph = gpu.capture(|s| {
        let (base, gloss) = (base.texture(nearest)?, gloss.texture(nearest)?);
        let material = paint::MaterialArgs { base, gloss: Some(gloss), canvas: canvas.surface()? };
        paint::shade(s.grid(1, 2), material, &[base, gloss])
    })?;
    drop(gloss);
    gpu.sync()?;
    let _in_its_place = gpu.upload_array(&[-1.0f32], [1])?;
    base.write(&[3.0, 4.0])?;
    graph.launch()?;
    assert_eq!(canvas.to_vec()?, [46.0, 58.0]);

    let material = paint::MaterialArgs {
        base: base.texture(nearest)?,
        gloss: None,
        canvas: canvas.surface()?,
    };
    paint::shade(gpu.grid(1, 2), material, &[])?;
    assert_eq!(canvas.to_vec()?, [3.0, 4.0]);
    Ok(())
}

#[test]
fn the_tuner_puts_back_what_its_trials_wrote() -> Result<()> {
    #[kernel(N = [1, 2], tune(N))]
    fn add_one<const N: usize>(image: &mut Surface<u32, 2>) {
        let at = [N.min(1), thread::index()];
        image.write(at, image.read(at) + 1);
    }
    let gpu = Gpu::auto()?;
    let mut image = gpu.upload_array(&[1, 2, 3, 4, 5, 6], [2, 3])?;
    gpu.run_tuned(1, add_one::CANDIDATES, |s, it| it.launch(s.grid(1, 3), &mut image.surface()?))?;
    assert_eq!(image.to_vec()?, [1, 2, 3, 5, 6, 7]);
    Ok(())
}
