//! Which of a source's builds is loaded, and when a run-time module is unloaded. The file has PTX for
//! sm_75, 80, 90 and 100, and cubins for sm_80 and 90.

use cudarun::jit::Code;
use cudarun::prelude::*;
use cudarun::{ErrorKind, Kernel, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::cpp::from_cubin;

use crate::harness::*;

/// What each of the stand-in's loads was given.
fn loads_of_which() -> Result<Vec<String>> {
    Kernel::named("which")?.resources(&Gpu::open(0)?)?;
    Ok(calls_about(&["ModuleLoad"])
        .iter()
        .map(|call| call.split(' ').skip(1).take(2).collect::<Vec<_>>().join(" "))
        .collect())
}

#[test]
fn a_cubin_of_the_same_generation_comes_first() {
    with_stand_in("capability=86", || {
        loads_of_which().map(|loads| assert_eq!(loads, ["cubin sm_80"]))
    });
}

#[test]
fn a_later_generation_takes_the_newest_ptx() {
    with_stand_in("capability=120", || {
        loads_of_which().map(|loads| assert_eq!(loads, ["sm_100 9.0"]))
    });
}

#[test]
fn a_refused_cubin_falls_back_to_ptx() {
    const INVALID_IMAGE: u32 = 200;
    with_stand_in("", || {
        fail_next("cuModuleLoadDataEx", INVALID_IMAGE);
        loads_of_which().map(|loads| assert_eq!(loads, ["", "sm_90 9.0"]))
    });
}

#[test]
fn a_cubin_alone_runs_only_on_its_generation() {
    with_stand_in("capability=100", || {
        let gpu = Gpu::open(0)?;
        let launch = from_cubin(gpu.over(1), &mut gpu.zeros(1)?);
        assert_fails(launch, ErrorKind::Unsupported, &["sm_90 as a cubin", "is sm_100"]);
        Ok(())
    });
}

#[test]
fn a_module_is_unloaded_only_after_its_work() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let code = Code::ptx(include_str!("../kernels/loading/hopper_only.ptx"));
        // SAFETY: the stand-in runs nothing.
        unsafe { gpu.load(&code)?.function::<()>("hopper_only")?.launch(gpu.over(1))? };
        let _kept = gpu.load(&code)?;
        assert_eq!(calls_about(&["Unload", "Sync"]), [""; 0]);
        gpu.sync()?;
        gpu.memory()?;
        assert_eq!(calls_about(&["Unload"]), ["cuModuleUnload 1"]);
        Ok(())
    });
}
