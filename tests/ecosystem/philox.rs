//! The generator: its published answers, its distributions, and that a kernel has the host's stream.

use std::f64::consts::TAU;

use cudarun::device::Philox;
use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

/// From Random123's `kat_vectors`: a counter, a key and their block.
const KNOWN: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
    ([!0; 4], [!0; 2], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
    (
        [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
        [0xa4093822, 0x299f31d0],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ),
];

#[kernel]
fn block_of(counter: [u32; 4], key: [u32; 2], out: &mut [[u32; 4]]) {
    out[0] = Philox::block(counter, key);
}

#[test]
fn blocks_are_the_published_ones() -> Result<()> {
    let gpu = Gpu::auto()?;
    for (counter, key, block) in KNOWN {
        let mut out = gpu.zeros(1)?;
        block_of(gpu.grid(1, 1), counter, key, &mut out)?;
        assert_eq!([Philox::block(counter, key), out.to_vec()?[0]], [block; 2]);
    }
    Ok(())
}

#[test]
fn a_stream_is_its_blocks_in_order() {
    let mut generator = Philox::new(0x2_0000_0001, 0x4_0000_0003);
    generator.skip(4 * 0x5_ffff_ffff);
    let words: Vec<_> = (0..8).map(|_| generator.next_u32()).collect();
    let blocks = [[!0, 5, 3, 4], [0, 6, 3, 4]].map(|counter| Philox::block(counter, [1, 2]));
    assert_eq!(words, blocks.concat());
    assert_eq!(generator.position(), 4 * 0x6_0000_0001);
}

#[test]
fn skipping_is_drawing() {
    for (before, skipped) in (0..6).flat_map(|before| (0..10).map(move |it| (before, it))) {
        let (mut skipper, mut drawer) = (Philox::new(7, 1), Philox::new(7, 1));
        (0..before).for_each(|_| _ = skipper.next_u32());
        skipper.skip(skipped);
        (0..before + skipped).for_each(|_| _ = drawer.next_u32());
        assert_eq!(skipper, drawer);
    }
}

/// With three quarters of the words as its count, a bare product or remainder gives some values twice as often.
#[test]
fn a_range_has_no_bias() {
    let mut generator = Philox::new(1, 0);
    let mut counts = [[0; 3]; 4];
    for _ in 0..30_000 {
        let (short, long) = (generator.range(0..3u64 << 30), generator.range(0..3u64 << 62));
        let classes = [short % 3, short >> 30, long % 3, long >> 62];
        counts.iter_mut().zip(classes).for_each(|(row, class)| row[class as usize] += 1);
    }
    assert!(counts.as_flattened().iter().all(|it| (9_600..10_400).contains(it)), "{counts:?}");
}

#[test]
fn a_range_reaches_its_ends_and_no_further() {
    let mut generator = Philox::new(2, 0);
    let mut ends = |draw: fn(&mut Philox) -> i64| {
        let all: Vec<_> = (0..4000).map(|_| draw(&mut generator)).collect();
        (*all.iter().min().unwrap(), *all.iter().max().unwrap())
    };
    assert_eq!(ends(|it| it.range(-3..4)), (-3, 3));
    assert_eq!(ends(|it| it.range(i8::MIN..=i8::MAX).into()), (-128, 127));
    assert_eq!(ends(|it| it.range(i64::MAX - 1..=i64::MAX)), (i64::MAX - 1, i64::MAX));
    assert_eq!(ends(|it| it.range(i64::MIN..=i64::MAX) >> 62), (-2, 1));
    assert_eq!(ends(|it| (it.range(0..=u32::MAX) >> 30).into()), (0, 3));
    assert_eq!(ends(|it| it.range(16777216f32..16777220.0) as i64), (16777216, 16777218));
    assert_eq!(ends(|it| it.range(16777216f32..=16777220.0) as i64), (16777216, 16777220));
    assert_eq!(ends(|it| (it.uniform::<f32>() * 8.0) as i64), (0, 7));
    assert_eq!(ends(|it| (it.uniform::<f64>() * 8.0) as i64), (0, 7));
}

#[test]
fn normals_are_the_box_muller_transform_of_the_words() {
    let transform = |u: f64, turns: f64| {
        let (radius, (sine, cosine)) = ((-2.0 * u.ln()).sqrt(), (TAU * turns).sin_cos());
        (radius * cosine, radius * sine)
    };
    for stream in 0..100_000 {
        let start = Philox::new(3, stream);
        let (mut words, short, long) = (start, 0.5f64.powi(32), 0.5f64.powi(64));
        let u = f64::from(words.next_u32() as f32 + 0.5) * short;
        let (exact, (x, y)) =
            (transform(u, f64::from(words.next_u32()) * short), { start }.normal_pair::<f32>());
        assert!((f64::from(x) - exact.0).hypot(f64::from(y) - exact.1) < 1e-6, "{stream}");

        let mut words = start;
        let u = (words.next_u64() as f64 + 0.5) * long;
        let (exact, (x, y)) =
            (transform(u, words.next_u64() as f64 * long), { start }.normal_pair::<f64>());
        assert!((x - exact.0).hypot(y - exact.1) < 1e-14, "{stream}");
    }
}

cases! {
    streams {
        use cudarun::device::Philox;
    }

    fn uniform_values(n, log) {
        let mut generator = Philox::new(noise(n, 1), noise(n, 2));
        generator.skip(noise(n, 3));
        for _ in 0..n % 5 {
            log.see(generator.uniform::<f32>());
        }
        let flag: bool = generator.uniform();
        log.see((flag, generator.uniform::<i8>()));
        log.see((generator.uniform::<f64>(), generator.position()));
    }

    fn ranged_values(n, log) {
        let mut generator = Philox::new(9, n.into());
        log.see(generator.range(1..=6));
        log.see(generator.range(0..=noise(n, 1)));
        log.see(generator.range(-5..n as i16));
        log.see([10u8, 20, 30][generator.range(0..3usize)]);
        log.see(generator.range(-1.0..n as f32));
    }
}

#[kernels]
mod walks {
    use cudarun::device::Philox;

    pub fn step(generator: &mut Philox) -> [f64; 4] {
        let (a, b) = generator.normal_pair::<f32>();
        [a as f64, b as f64, generator.normal(), generator.range(2f32..5.0) as f64]
    }

    #[kernel(fast_math)]
    pub fn advance(generators: &mut [Philox], out: &mut [[f64; 4]]) {
        out[thread::index()] = step(&mut generators[thread::index()]);
    }

    #[kernel]
    pub fn pick(count: u32, out: &mut [u32]) {
        out[0] = Philox::new(0, 0).range(0..count);
    }
}

#[test]
fn generators_go_on_in_a_buffer_and_fast_math_changes_nothing() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut host: Vec<_> = (0..1024).map(|stream| Philox::new(5, stream)).collect();
    let (mut generators, mut out) = (gpu.upload(&host)?, gpu.zeros(1024)?);
    for _ in 0..3 {
        walks::advance(gpu.over(1024), &mut generators, &mut out)?;
        assert_eq!(out.to_vec()?, host.iter_mut().map(walks::step).collect::<Vec<_>>());
    }
    assert_eq!(generators.to_vec()?, host);
    Ok(())
}

#[test]
fn an_empty_range_panics() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(1)?;
    walks::pick(gpu.grid(1, 1), 0, &mut out)?;
    assert_fails(out.to_vec(), ErrorKind::KernelPanic, &["empty range", "philox.rs"]);
    Ok(())
}
