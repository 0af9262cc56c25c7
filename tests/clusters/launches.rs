//! The clusters that a launch may have.

use cudarun::{EmulatorOptions, ErrorKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::ptx::Ptx;

use crate::groups::run;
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
