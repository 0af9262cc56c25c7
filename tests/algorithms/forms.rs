//! The algorithms' kernels beside a user's own.

use cudarun::prelude::*;
use cudarun::{Kernel, Result, algorithms};

/// Nothing but the end of its type bounds `all >> level`.
#[kernel(block = 64)]
fn halve(x: &[u32], out: &mut [u32]) {
    let (all, level) = (2 * grid::dim().x as usize, thread::idx().x / 32);
    out[thread::index()] = x[all - (all >> level) + x[0] as usize];
}

#[test]
fn a_precondition_asks_for_no_huge_grid() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(64)?;
    halve(gpu.over(64), &gpu.upload(&[0, 7])?, &mut out)?;
    assert_eq!(out.to_vec()?, [[0; 32], [7; 32]].concat());
    assert_eq!(Kernel::named("halve")?.general_launches(), 0);
    Ok(())
}

#[test]
fn the_program_lists_only_its_own_kernels() -> Result<()> {
    let gpu = Gpu::auto()?;
    assert_eq!(algorithms::sum(&gpu, &gpu.upload(&[1, 2])?)?, 3);
    let strays =
        Vec::from_iter(Kernel::all().filter(|it| it.module_path().starts_with("cudarun::")));
    assert!(strays.is_empty(), "{strays:?}");
    Ok(())
}
