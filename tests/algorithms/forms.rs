//! Whole buffers run the faster of a kernel's two forms.

use cudarun::prelude::*;
use cudarun::{Kernel, Result, algorithms};
use cudarun_tests::isolate::isolated;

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

/// Other tests give the kernels views, so it counts in a process of its own.
#[test]
fn the_algorithms_meet_their_preconditions() {
    isolated(
        |_| {},
        || {
            let gpu = Gpu::auto()?;
            for len in [1024, 20_000] {
                let (x, mut out, flags) =
                    (gpu.zeros::<u32>(len)?, gpu.zeros(len)?, gpu.zeros(len)?);
                algorithms::sum(&gpu, &x)?;
                algorithms::max(&gpu, &x)?;
                algorithms::prefix_sum(&gpu, &x, &mut out)?;
                algorithms::select(&gpu, &x, &flags, &mut out)?;
                algorithms::unique(&gpu, &x, &mut out)?;
                algorithms::histogram(&gpu, &x, 0..1000, &mut out)?;
                algorithms::prefix_sum(&gpu, &gpu.zeros::<f64>(len)?, &mut gpu.zeros(len)?)?;
                algorithms::prefix_sum(&gpu, &flags, &mut gpu.zeros(len)?)?;
                algorithms::histogram(&gpu, &flags, .., &mut out)?;
                algorithms::segmented_sum(
                    &gpu,
                    &x,
                    &gpu.upload(&[0, 5, len])?,
                    &mut out.slice_mut(..2),
                )?;
            }
            let slow = Vec::from_iter(Kernel::all().filter(|it| it.general_launches() > 0));
            assert!(slow.is_empty(), "{slow:?}");
            Ok(())
        },
    );
}
