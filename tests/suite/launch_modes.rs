//! Cooperative, cluster and overlapping launches.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

#[kernels(ptx = "kernels/cooperative.ptx")]
unsafe extern "C" {
    /// The launch must be cooperative.
    fn rotate(#[len(x)] n: u32, x: &mut [u32], turns: u32);
}

#[kernels(ptx = "kernels/hopper.ptx")]
unsafe extern "C" {
    #[requires(out.len() >= grid.x)]
    safe fn cluster_rank(out: &mut [u32]);

    #[requires(!count.is_empty(), grid.x == 1, block.x == 1)]
    safe fn count_late(count: &mut [u32]);
}

#[test]
fn a_grid_barrier_holds_across_blocks_and_replays() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut expected: Vec<u32> = (0..500).collect();
    let mut x = gpu.upload(&expected)?;
    // SAFETY: it is cooperative.
    let mut turn = |stream: &Stream| unsafe { rotate(stream.grid(8, 64).cooperative(), &mut x, 3) };
    turn(&gpu)?;
    let graph = gpu.capture(turn)?;
    graph.launch().and_then(|()| graph.launch())?;
    expected.rotate_left(9);
    assert_eq!(x.to_vec()?, expected);
    Ok(())
}

#[test]
fn a_cooperative_grid_must_fit_the_device() -> Result<()> {
    let gpu = Gpu::auto()?;
    // SAFETY: it is cooperative.
    let outcome = unsafe { rotate(gpu.grid(100_000, 256).cooperative(), &mut gpu.zeros(1)?, 1) };
    assert_fails(outcome, ErrorKind::InvalidLaunch, &["100000 blocks", "at once"]);
    Ok(())
}

#[test]
fn blocks_form_clusters_where_the_device_has_them() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut ranks = gpu.zeros(8)?;
    let outcome = cluster_rank(gpu.grid(8, 32).cluster(4), &mut ranks);
    if gpu.compute_capability() < (9, 0) {
        assert_fails(outcome, ErrorKind::Unsupported, &["sm_90"]);
        return Ok(());
    }
    outcome?;
    assert_eq!(ranks.to_vec()?, [0, 1, 2, 3, 0, 1, 2, 3]);
    Ok(())
}

#[test]
fn overlapping_kernels_keep_their_order_where_the_device_has_them() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut count = gpu.zeros(1)?;
    let mut count_ten = |stream: &Stream| {
        // SAFETY: the kernel waits before it touches the count.
        let launch = unsafe { stream.grid(1, 1).overlapping() };
        (0..10).try_for_each(|_| count_late(launch, &mut count))
    };
    if gpu.compute_capability() < (9, 0) {
        assert_fails(count_ten(&gpu), ErrorKind::Unsupported, &["sm_90"]);
        return Ok(());
    }
    count_ten(&gpu)?;
    gpu.capture(count_ten)?.launch()?;
    assert_eq!(count.to_vec()?, [20]);
    Ok(())
}
