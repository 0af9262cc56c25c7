//! What the macro embeds for Vulkan, and what a launch adds to it.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Kernel, Result};
use cudarun_tests::assert_fails;

use crate::open;

const UNUSED_HERE: u8 = 3;
const WIDE: u128 = 5 << 64 | 7;
const SCALE: f32 = -2.5;

#[kernel]
pub fn add_one(x: &mut [u32]) {
    for (_, x) in grid::each(x) {
        *x += 1;
    }
}

#[kernels]
mod handed {
    #[kernel(block = 1)]
    pub fn first(out: &mut [u64]) {
        out[0] = super::UNUSED_HERE.into();
    }

    #[kernel(block = 1)]
    pub fn second(out: &mut [u64]) {
        out.copy_from_slice(&[
            super::WIDE as u64,
            (super::WIDE >> 64) as u64,
            super::SCALE.to_bits().into(),
        ]);
    }
}

/// It has no check, so its PTX has no parameter for panics.
#[kernel(block = 1)]
fn stir(rounds: u32, out: &mut [u32]) {
    if let Some(out) = out.first_mut() {
        for _ in 0..rounds {
            *out = (*out ^ (*out >> 7)).wrapping_mul(0x2C1B_3C6D);
        }
    }
}

#[kernel(block = 1)]
fn second_of(x: &[u32], out: &mut [u32]) {
    out[0] = x[1];
}

#[kernel]
fn shift(x: &[u32], y: &mut [u32]) {
    for (i, out) in grid::each(y) {
        *out = x[i + 1];
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_kernels_get_their_constants_from_outside() -> Result<()> {
    let gpu = open()?;
    let (mut one, mut three) = (gpu.zeros(1)?, gpu.zeros(3)?);
    handed::first(gpu.over(1), &mut one)?;
    handed::second(gpu.over(1), &mut three)?;
    assert_eq!((one.to_vec()?, three.to_vec()?), (vec![3], vec![7, 5, SCALE.to_bits().into()]));
    Ok(())
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_runs_both_forms_of_a_kernel() -> Result<()> {
    let (gpu, kernel) = (open()?, Kernel::named("shift")?);
    let (x, mut y) = (gpu.upload(&[1, 2, 3])?, gpu.zeros(3)?);
    shift(gpu.fitted(), &x, &mut y.slice_mut(..2))?;
    assert_eq!((y.to_vec()?, kernel.general_launches()), (vec![2, 3, 0], 0));
    shift(gpu.fitted(), &x, &mut y)?;
    assert_fails(y.to_vec(), ErrorKind::KernelPanic, &["the len is 3 but the index is 3"]);
    assert_eq!(kernel.general_launches(), 1);
    Ok(())
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_loops_run_to_their_end_or_say_that_they_were_cut() -> Result<()> {
    let gpu = open()?;
    let expected = |rounds| (0..rounds).fold(1u32, |x, _| (x ^ (x >> 7)).wrapping_mul(0x2C1B_3C6D));
    let (mut short, mut long) = (gpu.filled(1, 1)?, gpu.filled(1, 1)?);
    let graph = gpu.capture(|s| stir(s.over(1), 3_000_000, &mut long))?;
    for is_replayed in [false, true] {
        gpu.fill(&mut short, 1).and(gpu.fill(&mut long, 1))?;
        if is_replayed { graph.launch() } else { stir(gpu.over(1), 3_000_000, &mut long) }?;
        stir(gpu.over(1), 1000, &mut short)?;
        let copy = gpu.stream()?.duplicate(&long)?;
        assert_eq!(short.to_vec()?, [expected(1000)]);
        if let Ok(found) = long.to_vec() {
            assert_eq!(found, [expected(3_000_000)]);
            continue;
        }
        assert!(gpu.is_software());
        let phrases = ["`stir`", "65,535 rounds", "more threads"];
        assert_fails(copy.to_vec(), ErrorKind::Unsupported, &phrases);
        assert_fails(gpu.sync(), ErrorKind::Unsupported, &phrases);
        gpu.sync()?;
    }
    Ok(())
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_kernels_tell_what_they_need() -> Result<()> {
    let (gpu, kernel) = (open()?, Kernel::named("add_one")?);
    let resources = kernel.resources(&gpu)?;
    assert!(resources.max_block_threads >= 128 && resources.static_shared_bytes == 0);
    let occupancy = kernel.occupancy(gpu.grid(1, 128))?;
    assert!(occupancy.blocks_per_multiprocessor > 0 && occupancy.fraction <= 1.0);
    kernel.set_attribute(&gpu, cudarun::FunctionAttribute::PREFERRED_SHARED_MEMORY_CARVEOUT, 50)
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_refuses_a_shape_out_of_range() -> Result<()> {
    let gpu = open()?;
    let mut x = gpu.zeros(4)?;
    for (launch, phrase) in [
        (gpu.grid((1u64 << 32) + 1, 1), "blocks along x"),
        (gpu.grid((1, u32::MAX), 1), "blocks along y"),
        (gpu.grid(1, 4096), "threads along x"),
        (gpu.grid(1, (64, 64)), "4096 threads"),
        (gpu.over(1).shared_bytes(1 << 20), "1048576 bytes"),
    ] {
        assert_fails(add_one(launch, &mut x), ErrorKind::InvalidLaunch, &["`add_one`", phrase]);
    }
    assert_eq!(x.to_vec()?, [0; 4]);
    Ok(())
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_graphs_keep_a_dropped_buffer() -> Result<()> {
    let gpu = open()?;
    let (x, mut y) = (gpu.upload(&[1, 2])?, gpu.zeros(1)?);
    let graph = gpu.capture(|s| second_of(s.over(1), &x, &mut y))?;
    drop(x);
    gpu.trim(0)?;
    let _successors = [gpu.filled(2, 5u32)?, gpu.upload(&[7, 7])?];
    graph.launch()?;
    drop((graph, gpu));
    assert_eq!(y.to_vec()?, [2]);
    Ok(())
}
