//! What a texture gives, bit for bit as on an H100.

use cudarun::Result;
use cudarun::prelude::*;
use cudarun::texture::{AddressMode, Filter, Sampler, Texel, Texture};
use cudarun_tests::random::{Random, digest};
use half::f16;

const MODES: [AddressMode; 4] =
    [AddressMode::Clamp, AddressMode::Border, AddressMode::Wrap, AddressMode::Mirror];
const ODD: [f32; 10] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    0.0,
    -0.0,
    -1e-40,
    1.2e-38,
    -1e-20,
    3e38,
    -65537.25,
];
const PLACES: usize = 400;

#[kernel(D = [1, 2, 3])]
fn sample<const D: usize>(texture: Texture<[f32; 2], D>, at: &[[f32; D]], out: &mut [[u32; 2]]) {
    for (i, out) in grid::each(out) {
        *out = texture.sample(at[i]).map(f32::to_bits);
    }
}

/// What was sampled, and the bits of the result.
type Sample = (String, [u32; 2]);
type Samples = Vec<Sample>;

fn fraction(random: &mut Random) -> f32 {
    random.below(1 << 24) as f32 / (1 << 24) as f32
}

/// Each filter and kind of coordinate, with random modes, texels and places.
fn samples<T: Texel<Float = [f32; 2]>, const D: usize>(
    gpu: &Gpu,
    shape: [usize; D],
    texel: fn(&mut Random) -> T,
    all: &mut Samples,
) -> Result<()> {
    let random = &mut Random(all.len() as u64);
    let texels: Vec<_> = (0..shape.iter().product()).map(|_| texel(random)).collect();
    let array = gpu.upload_array(&texels, shape)?;
    for filter in [Filter::Nearest, Filter::Linear] {
        for is_normalized in [false, true, true] {
            let mut sampler = Sampler::new(filter);
            let modes = &MODES[..if is_normalized { 4 } else { 2 }];
            sampler.address = shape.map(|_| *random.pick(modes));
            sampler.is_normalized = is_normalized;
            let mut coordinate = |size: usize| {
                let texels = match random.below(20) {
                    0 => return *random.pick(&ODD),
                    1..6 => {
                        (random.below(1024) as f32 - 512.0) / 512.0 + random.below(size + 1) as f32
                    }
                    6..9 => (fraction(random) * 6.0 - 3.0) * size as f32,
                    _ => fraction(random) * size as f32,
                };
                if is_normalized { texels / size as f32 } else { texels }
            };
            let places: Vec<_> = (0..PLACES).map(|_| shape.map(&mut coordinate)).collect();
            let (texture, mut out) = (array.float_texture(sampler)?, gpu.zeros(PLACES)?);
            sample(gpu.fitted(), texture, &gpu.upload(&places)?, &mut out)?;
            let named = places.iter().map(|at| format!("{array:?} by {sampler:?} at {at:?}"));
            all.extend(named.zip(out.to_vec()?));
        }
    }
    Ok(())
}

fn of_each_shape<T: Texel<Float = [f32; 2]>>(
    gpu: &Gpu,
    texel: fn(&mut Random) -> T,
) -> Result<Samples> {
    let mut all = Vec::new();
    [1, 7, 8192, 8193, 32768].iter().try_for_each(|&len| samples(gpu, [len], texel, &mut all))?;
    for shape in [[1, 5], [13, 30], [3, 70_001], [8200, 30]] {
        samples(gpu, shape, texel, &mut all)?;
    }
    for shape in [[2, 1, 3], [9, 10, 11], [2300, 2, 9], [2301, 9, 2], [16_383, 1, 2]] {
        samples(gpu, shape, texel, &mut all)?;
    }
    Ok(all)
}

fn float(random: &mut Random) -> f32 {
    match random.below(16) {
        0 => *random.pick(&ODD),
        1..4 => f32::from_bits(random.bits() as u32),
        4..8 => (fraction(random) - 0.5) * (1u32 << random.below(20)) as f32,
        _ => fraction(random) - 0.5,
    }
}

fn of_each_format(gpu: &Gpu) -> Result<[Samples; 6]> {
    Ok([
        of_each_shape(gpu, |random| [float(random), float(random)])?,
        of_each_shape(gpu, |random| {
            [f16::from_f32(float(random)), f16::from_bits(random.bits() as u16)]
        })?,
        of_each_shape(gpu, |random| [random.bits() as u8, random.bits() as u8])?,
        of_each_shape(gpu, |random| [random.bits() as i8, random.bits() as i8])?,
        of_each_shape(gpu, |random| [random.bits() as u16, random.bits() as u16])?,
        of_each_shape(gpu, |random| [random.bits() as i16, random.bits() as i16])?,
    ])
}

#[test]
fn the_emulator_gives_the_bits_that_an_h100_gave() -> Result<()> {
    let bits = |all: Samples| digest(all.iter().flat_map(|it| it.1).map(u64::from));
    assert_eq!(
        of_each_format(&Gpu::emulated()?)?.map(bits),
        [1623396541, 83767371, 829225559, 2517634586, 2629965517, 3967165681]
    );
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_and_the_emulator_agree_on_every_bit() -> Result<()> {
    let (real, emulated) = (of_each_format(&Gpu::open(0)?)?, of_each_format(&Gpu::emulated()?)?);
    let pairs = real.iter().flatten().zip(emulated.iter().flatten());
    let report = |((what, real), (_, emulated)): (&Sample, &Sample)| {
        (real != emulated).then(|| format!("{what}: {real:08x?}, emulated {emulated:08x?}"))
    };
    let differences: Vec<_> = pairs.filter_map(report).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    Ok(())
}

#[test]
fn each_mode_says_what_lies_past_the_edge() -> Result<()> {
    let gpu = Gpu::auto()?;
    let line = gpu.upload_array(&[[1.0f32, 0.0], [2.0, 0.0], [3.0, 0.0], [4.0, 0.0]], [4])?;
    // The centres of the texels -2, -1, 4 and 5, and the far edge.
    let at = gpu.upload(&[-1.5, -0.5, 4.5, 5.5, 4.0].map(|texels: f32| [texels / 4.0]))?;
    let expected = [
        [1.0, 1.0, 4.0, 4.0, 4.0],
        [0.0, 0.0, 0.0, 0.0, 2.0],
        [3.0, 4.0, 1.0, 2.0, 2.5],
        [2.0, 1.0, 4.0, 3.0, 4.0],
    ];
    for (mode, expected) in MODES.into_iter().zip(expected) {
        let (sampler, mut out) =
            (Sampler::new(Filter::Linear).normalized().address(mode), gpu.zeros(5)?);
        sample(gpu.fitted(), line.texture(sampler)?, &at, &mut out)?;
        let found: Vec<_> = out.to_vec()?.iter().map(|bits| f32::from_bits(bits[0])).collect();
        assert_eq!(found, expected, "{mode:?}");
    }
    Ok(())
}
