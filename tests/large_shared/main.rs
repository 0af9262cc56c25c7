//! Kernels with more shared memory than Vulkan gives a block. They mean the same on every device.

mod tiles;

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

#[kernels]
mod kernels {
    use cudarun::prelude::*;

    fn number() -> u32 {
        let (at, grid) = (block::idx(), grid::dim());
        (at.z * grid.y + at.y) * grid.x + at.x
    }

    /// Each thread leaves its block's number far apart, and reads another thread's. A word beside it must be zero.
    #[kernel(block = 32)]
    pub fn neighbours(out: &mut [[u32; 2]]) {
        let (words, own) = (dynamic_shared::<u32>(), thread::idx().x as usize);
        let step = words.len() / 32;
        let before = words[own * step + step - 1];
        words[own * step + step - 1] = number() * 32 + own as u32;
        block::sync();
        let seen = words[(31 - own) * step + step - 1];
        out[number() as usize * 32 + own] = [seen + before, grid::dim().z + words[own * step]];
    }

    /// `first` is so large that the two parts of an offset each wrap.
    #[kernel(block = 64)]
    pub fn reverse(first: u32, x: &mut [u16]) {
        let (halves, len) = (shared::<[u16; 22_000]>(), x.len() as u32);
        for i in (first + thread::idx().x..first + len).step_by(64) {
            halves[(i - first) as usize] = x[(i - first) as usize];
        }
        block::sync();
        for i in (first + thread::idx().x..first + len).step_by(64) {
            x[(i - first) as usize] = halves[(first + len - 1 - i) as usize];
        }
    }

    /// Counts keys in dynamic memory, beside a static total, through a reference that may lead to either or to a buffer.
    #[kernel(block = 96)]
    pub fn count(keys: &[u32], out: &mut [u64]) {
        let (counts, large) = (dynamic_shared::<u64>(), shared::<[u64; 3]>());
        for &key in keys.iter().skip(thread::idx().x as usize).step_by(96) {
            let place = match key % 3 {
                0 => &mut counts[key as usize],
                1 => &mut large[2],
                _ => &mut out[2],
            };
            atomic::add(place, u64::from(key));
        }
        block::sync();
        let own = counts.iter().skip(thread::idx().x as usize).step_by(96).sum::<u64>();
        let all = block::sum(own);
        if thread::idx().x == 0 {
            (out[0], out[1]) = (all, large[2]);
        }
    }

    #[kernel(block = 32)]
    pub fn refuse(culprit: u32, out: &mut [u8]) {
        let bytes = dynamic_shared::<u8>();
        let index = if number() == culprit { bytes.len() } else { bytes.len() - 1 };
        out[number() as usize * 32 + thread::idx().x as usize] = bytes[index];
    }

    #[kernel(block = 32)]
    pub fn across(totals: &mut [u32]) {
        let words = dynamic_shared::<u32>();
        let last = words.len() - 1;
        atomic::add(&mut words[last], 1);
        atomic::add(&mut totals[0], 1);
        grid::sync();
        let product = words[last] * totals[0];
        atomic::add(&mut totals[1], product);
    }
}

/// It fits the oldest GPUs that we run on.
const BYTES: usize = 60 << 10;

fn wanted(grid: (u32, u32, u32)) -> Vec<[u32; 2]> {
    (0..grid.0 * grid.1 * grid.2 * 32).map(|thread| [thread ^ 31, grid.2]).collect()
}

#[test]
fn each_block_of_any_grid_has_memory_of_its_own() -> Result<()> {
    let gpu = Gpu::auto()?;
    // More blocks than can have such memory at once.
    let many = if gpu.is_software() { 70 } else { 5000 };
    for grid in [(1, 1, 1), (many, 2, 1), (3, many / 2, 2), (2, 3, many / 4)] {
        let mut out = gpu.zeros(wanted(grid).len())?;
        kernels::neighbours(gpu.grid(grid, 32).shared_bytes(BYTES), &mut out)?;
        assert!(out.to_vec()? == wanted(grid), "in a grid of {grid:?}");
    }
    Ok(())
}

#[test]
fn streams_and_a_graphs_branches_do_not_share_it() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (grid, streams) = ((20, 1, 1), [gpu.stream()?, gpu.stream()?]);
    let mut outs = [(); 4].map(|()| gpu.zeros(20 * 32).unwrap());
    let (replayed, direct) = outs.split_at_mut(2);
    let graph = gpu.capture(|stream| {
        let launch = stream.grid(grid, 32).shared_bytes(BYTES);
        replayed.iter_mut().try_for_each(|out| kernels::neighbours(launch, out))
    })?;
    for round in 0..3 {
        graph.launch()?;
        for (stream, out) in streams.iter().zip(&mut *direct) {
            kernels::neighbours(stream.grid(grid, 32).shared_bytes(BYTES + 1024 * round), out)?;
        }
    }
    for out in &outs {
        assert_eq!(out.to_vec()?, wanted(grid));
    }
    Ok(())
}

#[test]
fn static_memory_takes_narrow_elements_at_any_index() -> Result<()> {
    let (gpu, values) = (Gpu::auto()?, Vec::from_iter(0..21_999u16));
    for first in [0, (1 << 30) - 5000, (1 << 31) - 5000, u32::MAX - 30_000] {
        let mut x = gpu.upload(&values)?;
        kernels::reverse(gpu.grid(1, 64), first, &mut x)?;
        assert!(x.to_vec()?.iter().eq(values.iter().rev()), "from {first}");
    }
    Ok(())
}

#[test]
fn atomics_reach_both_kinds_of_it_and_a_buffer() -> Result<()> {
    let gpu = Gpu::auto()?;
    let keys = Vec::from_iter((0..3000u32).map(|it| it * it % (BYTES as u32 / 8)));
    let mut out = gpu.zeros(3)?;
    kernels::count(gpu.grid(1, 96).shared_bytes(BYTES), &gpu.upload(&keys)?, &mut out)?;
    let sum =
        |kind| keys.iter().filter(|&key| key % 3 == kind).map(|&key| u64::from(key)).sum::<u64>();
    assert_eq!(out.to_vec()?, [0, 1, 2].map(sum));
    Ok(())
}

#[test]
fn a_panic_names_its_block() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(5 * 20 * 2 * 32)?;
    kernels::refuse(gpu.grid((5, 20, 2), 32).shared_bytes(BYTES), 100 + 17 * 5 + 3, &mut out)?;
    assert_fails(out.to_vec(), ErrorKind::KernelPanic, &["the index is 61440", "(3, 17, 1)"]);
    Ok(())
}

#[test]
fn it_lasts_through_a_barrier_over_the_grid() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (blocks, mut totals) = (if gpu.is_software() { 1 } else { 7 }, gpu.zeros(2)?);
    kernels::across(gpu.grid(blocks, 32).shared_bytes(BYTES), &mut totals)?;
    assert_eq!(totals.to_vec()?, [32 * blocks, 32 * 32 * 32 * blocks * blocks]);
    Ok(())
}
