//! `grid::sync`: what it orders, whom it waits for, and the launches that it gets.

use cudarun::__private::{compiled_images, general};
use cudarun::half::f16;
use cudarun::prelude::*;
use cudarun::{EmulatorOptions, ErrorKind, Kernel, Result};
use cudarun_tests::assert_fails;

#[kernels]
mod kernels {
    /// In each round, every element takes the sum of its mirror image and itself.
    #[kernel]
    pub fn fold(x: &mut [u32], sums: &mut [u32], rounds: u32, syncs: bool) {
        let own = (thread::index()..x.len()).step_by(grid::threads());
        for _ in 0..rounds {
            own.clone().for_each(|i| sums[i] = x[i] * 3 + x[x.len() - 1 - i]);
            if syncs {
                grid::sync();
            }
            own.clone().for_each(|i| x[i] = sums[i]);
            grid::sync();
        }
    }

    #[kernel(block = 64)]
    pub fn normalise(x: &mut [f32], total: &mut [f32]) {
        let own: f32 = grid::each(&mut *x).map(|(_, it)| *it).sum();
        let part = block::sum(own);
        if thread::idx().x == 0 {
            atomic::add(&mut total[0], part);
        }
        grid::sync();
        for (_, it) in grid::each(x) {
            *it /= total[0];
        }
    }

    /// A thread counts itself in so many rounds, and then ends. In each it notes the count, or its last words.
    #[kernel(block = (8, 6))]
    pub fn dwindle(stays: &[u32], counts: &mut [u32], notes: &mut [u32], panics: bool) {
        let (block, place) = (block::idx().y * grid::dim().x + block::idx().x, thread::idx());
        let i = (block * 48 + place.y * 8 + place.x) as usize;
        let partner = stays.len() - 1 - i;
        for round in 0.. {
            if round == stays[i] {
                notes[2 * i] += 1000;
                assert!(!panics || round != 2, "it gave up");
                return;
            }
            atomic::add(&mut counts[round as usize], 1);
            grid::sync();
            let heard = if stays[partner] == round { notes[2 * partner] } else { 0 };
            notes[2 * i + 1] += counts[round as usize] + heard;
        }
    }
}

#[kernels]
mod tiled {
    use cudarun::half::f16;
    use cudarun::prelude::*;
    use cudarun::tile::{self, Tile};

    fn multiply(a: Shaped<f16, 2>, b: Shaped<f16, 2>, c: ShapedMut<f16, 2>) {
        for ([row, col], out) in c.tiles::<64, 64>() {
            let mut sum = Tile::<f32, 64, 64>::splat(0.0);
            tile::pipeline(
                a.shape()[1].div_ceil(32),
                |step| (a.window::<64, 32>([row, step * 32]), b.window::<64, 32>([col, step * 32])),
                |_, (a, b)| sum.add_product(a, b.transposed()),
            );
            out.store(sum.cast());
        }
    }

    #[kernel(block = 128)]
    pub fn two_layers(x: Shaped<f16, 2>, mut hidden: ShapedMut<f16, 2>, y: ShapedMut<f16, 2>) {
        multiply(x, x, hidden.reborrow());
        grid::sync();
        multiply(hidden.as_shaped(), x, y);
    }
}

#[test]
fn tiles_read_what_other_blocks_stored() -> Result<()> {
    const N: usize = 128;
    let gpu = Gpu::auto()?;
    let x: Vec<u32> = (0..N * N).map(|i| (i % 23 == 0).into()).collect();
    let product = |a: &[u32]| -> Vec<u32> {
        let dot = |i: usize| (0..N).map(|k| a[i / N * N + k] * x[i % N * N + k]).sum();
        (0..N * N).map(dot).collect()
    };
    let halves = |all: &[u32]| Vec::from_iter(all.iter().map(|&it| f16::from_f32(it as f32)));
    let (input, mut hidden, mut y) =
        (gpu.upload(&halves(&x))?, gpu.zeros(N * N)?, gpu.zeros(N * N)?);
    let shape = [N, N];
    tiled::two_layers(
        gpu.fitted(),
        input.shaped(shape),
        hidden.shaped_mut(shape),
        y.shaped_mut(shape),
    )?;
    assert!(y.to_vec()? == halves(&product(&product(&x))));
    Ok(())
}

fn folded(mut x: Vec<u32>, rounds: u32) -> Vec<u32> {
    for _ in 0..rounds {
        x = x.iter().zip(x.iter().rev()).map(|(a, b)| a * 3 + b).collect();
    }
    x
}

/// The device, and an emulator that runs blocks on several cores.
fn devices() -> Result<[Gpu; 2]> {
    Ok([Gpu::auto()?, EmulatorOptions::new().race_check(false).open()?])
}

/// So many blocks, or just one on a software Vulkan driver, where blocks cannot wait for each other.
fn at_most(gpu: &Gpu, blocks: u32) -> u32 {
    if gpu.is_software() && !gpu.is_emulated() { 1 } else { blocks }
}

#[test]
fn each_round_sees_the_last() -> Result<()> {
    for gpu in devices()? {
        let start: Vec<u32> = (0..if gpu.is_software() { 1000 } else { 1 << 20 }).collect();
        for launch in [
            gpu.grid(1, 1),
            gpu.grid(at_most(&gpu, 5), 70),
            gpu.over(200 * at_most(&gpu, 3) as usize),
            gpu.fitted(),
        ] {
            let (mut x, mut sums) = (gpu.upload(&start)?, gpu.zeros(start.len())?);
            kernels::fold(launch, &mut x, &mut sums, 3, true)?;
            assert!(x.to_vec()? == folded(start.clone(), 3), "{launch:?}");
        }
    }
    Ok(())
}

#[test]
fn the_emulator_finds_the_race_of_a_missing_barrier() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let (mut x, mut sums) = (gpu.zeros(128)?, gpu.zeros(128)?);
    let outcome = kernels::fold(gpu.grid(2, 64), &mut x, &mut sums, 1, false);
    assert_fails(outcome.and_then(|()| x.to_vec()), ErrorKind::Sanitizer, &["race"]);
    Ok(())
}

#[test]
fn a_grid_must_fit_and_a_fitted_one_does() -> Result<()> {
    let gpu = Gpu::auto()?;
    let len = if gpu.is_software() { 1 << 15 } else { 1 << 22 };
    let (mut x, mut total) = (gpu.filled(len, 2.0)?, gpu.zeros(1)?);
    let refusal = kernels::normalise(gpu.over(1 << 22), &mut x, &mut total);
    assert_fails(refusal, ErrorKind::InvalidLaunch, &["`grid::sync`", "65536 blocks", "`fitted`"]);
    kernels::normalise(gpu.fitted(), &mut x, &mut total)?;
    assert!(x.to_vec()?.iter().all(|&it| it == 1.0 / len as f32));
    Ok(())
}

/// Some blocks end at once, some all together later, some lose their first thread, and the rest end one by one.
fn stays(gpu: &Gpu) -> Vec<u32> {
    let each = (48 * (6 - at_most(gpu, 6))..6 * 48).map(|i: u32| match (i / 48, i % 48) {
        (0, _) | (2, 0) => 0,
        (1, _) => 2,
        (2, _) => 5,
        (3, thread) => thread / 32 * 3,
        _ => i * 7 % 6,
    });
    each.collect()
}

#[test]
fn it_waits_for_no_thread_that_has_returned() -> Result<()> {
    for gpu in devices()? {
        let stays = stays(&gpu);
        let count = |round: u32| stays.iter().filter(|&&it| it > round).count() as u32;
        let notes = stays.iter().zip(stays.iter().rev()).flat_map(|(&own, &partner)| {
            [1000, (0..own).map(count).sum::<u32>() + if partner < own { 1000 } else { 0 }]
        });
        let expected: Vec<_> = notes.collect();
        // Each launch must leave the barrier fit for the next.
        for _ in 0..3 {
            let (mut counts, mut notes) = (gpu.zeros(6)?, gpu.zeros(expected.len())?);
            let launch = gpu.grid((at_most(&gpu, 3), at_most(&gpu, 2)), (8, 6));
            kernels::dwindle(launch, &gpu.upload(&stays)?, &mut counts, &mut notes, false)?;
            assert_eq!(notes.to_vec()?, expected);
        }
    }
    Ok(())
}

#[test]
fn it_waits_for_no_thread_that_has_panicked() -> Result<()> {
    for gpu in devices()? {
        let (mut counts, mut notes) = (gpu.zeros(6)?, gpu.zeros(2 * stays(&gpu).len())?);
        let launch = gpu.grid((at_most(&gpu, 3), at_most(&gpu, 2)), (8, 6));
        kernels::dwindle(launch, &gpu.upload(&stays(&gpu))?, &mut counts, &mut notes, true)?;
        assert_fails(notes.to_vec(), ErrorKind::KernelPanic, &["it gave up"]);
        let mut x = gpu.upload(&[1, 2, 3])?;
        kernels::fold(gpu.grid(at_most(&gpu, 3), 1), &mut x, &mut gpu.zeros(3)?, 2, true)?;
        assert_eq!(x.to_vec()?, folded(vec![1, 2, 3], 2));
    }
    Ok(())
}

#[test]
fn it_works_in_graphs_on_several_streams_at_once() -> Result<()> {
    let gpu = Gpu::auto()?;
    let start: Vec<u32> = (0..300).collect();
    let mut jobs = Vec::new();
    for blocks in 2..5 {
        let (stream, mut x, mut sums) = (gpu.stream()?, gpu.upload(&start)?, gpu.zeros(300)?);
        let graph = stream.capture(|it| {
            kernels::fold(it.grid(at_most(&gpu, blocks), 64), &mut x, &mut sums, 1, true)
        })?;
        jobs.push((stream, graph, x, sums));
    }
    for _ in 0..3 {
        for (stream, graph, x, sums) in &mut jobs {
            graph.launch()?;
            kernels::fold(stream.grid(at_most(&gpu, 3), 32), x, sums, 1, true)?;
        }
    }
    for (_, _, x, _) in jobs {
        assert_eq!(x.to_vec()?, folded(start.clone(), 6));
    }
    Ok(())
}

#[test]
#[ignore = "needs ptxas"]
fn toolkit_ptxas_accepts_every_image() {
    let ours = Kernel::all().filter(|kernel| kernel.source_path().contains("grid_barrier"));
    let images: Vec<_> = ours.flat_map(|it| [it, general(it)]).flat_map(compiled_images).collect();
    assert!(images.len() >= 6);
    images.iter().for_each(|(_, ptx)| _ = cudarun_tests::toolkit::assemble(ptx));
}
