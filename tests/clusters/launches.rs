//! The clusters that a launch may have.

use cudarun::jit::Code;
use cudarun::{EmulatorOptions, ErrorKind, FunctionAttribute, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::ptx::Ptx;

use crate::groups::{KERNELS, run};
use crate::sketch::device;

#[test]
fn a_cluster_that_the_kernel_cannot_have_is_refused() -> Result<()> {
    let Some(gpu) = device()? else { return Ok(()) };
    for (name, launch) in [
        ("places", gpu.grid(9, 1).cluster(9)),
        ("places", gpu.grid(32, 1).cluster(32)),
        ("fixed_places", gpu.grid((4, 1, 2), 1).cluster(4)),
        ("fixed_places", gpu.grid((3, 1, 2), 1)),
    ] {
        assert_fails(run(&gpu, name, launch, 32 * 14, 0), ErrorKind::InvalidLaunch, &["cluster"]);
    }
    for (directive, refused, allowed) in [
        (".explicitcluster", gpu.grid(4, 1), 4),
        (".maxclusterrank 2", gpu.grid(4, 1).cluster(4), 2),
    ] {
        let header = ".version 8.0\n.target sm_90\n.address_size 64";
        let ptx = Ptx::new(format!("{header}\n.visible .entry k() {directive} {{ ret; }}"));
        // SAFETY: the kernel does nothing.
        let launch = |launch| unsafe { ptx.launch("k", launch, &[]) };
        assert_fails(launch(refused), ErrorKind::InvalidLaunch, &["cluster"]);
        launch(gpu.grid(4, 1).cluster(allowed))?;
    }
    gpu.sync()
}

#[test]
fn a_kernel_tells_its_clusters_and_may_be_allowed_larger_ones() -> Result<()> {
    let Some(gpu) = device()? else { return Ok(()) };
    let module = gpu.load(&Code::ptx(KERNELS))?;
    let fixed = module.function::<(&mut [u32], u32)>("fixed_places")?;
    assert_eq!(fixed.attribute(FunctionAttribute::REQUIRED_CLUSTER_HEIGHT)?, 1);
    assert_eq!(fixed.attribute(FunctionAttribute::REQUIRED_CLUSTER_DEPTH)?, 2);
    assert!(fixed.occupancy(gpu.grid((2, 1, 2), 32))?.clusters > Some(0));

    let free = module.function::<(&mut [u32], u32)>("places")?;
    assert_eq!(free.attribute(FunctionAttribute::REQUIRED_CLUSTER_WIDTH)?, 0);
    free.set_attribute(FunctionAttribute::NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1)?;
    assert_eq!(free.attribute(FunctionAttribute::NON_PORTABLE_CLUSTER_SIZE_ALLOWED)?, 1);
    let clusters =
        |size: u32| free.occupancy(gpu.grid(size, 32).cluster(size)).map(|it| it.clusters);
    assert!(clusters(2)? > clusters(16)? && clusters(16)? > Some(0));

    let mut places = gpu.zeros(16 * 14)?;
    // SAFETY: the kernel stores 14 words for each block.
    unsafe { free.launch(gpu.grid(16, 1).cluster(16), &mut places, 0) }?;
    assert_eq!(places.to_vec()?[15 * 14 + 12..], [15, 116]);
    Ok(())
}

#[test]
fn an_older_gpu_has_none() -> Result<()> {
    let gpu = EmulatorOptions::new().compute_capability(8, 9).open()?;
    let ptx =
        Ptx::new(".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry k() { ret; }");
    // SAFETY: the kernel does nothing.
    let outcome = unsafe { ptx.launch("k", gpu.grid(4, 1).cluster(2), &[]) };
    assert_fails(outcome, ErrorKind::Unsupported, &["clusters", "sm_90"]);
    let outcome = run(&gpu, "fixed_places", gpu.grid((2, 1, 2), 1), 4 * 14, 0);
    assert_fails(outcome, ErrorKind::Unsupported, &["sm_90"]);
    Ok(())
}
