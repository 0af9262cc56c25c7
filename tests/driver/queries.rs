//! A device's names and settings, hints, and what is asked about pointers and kernels.

use cudarun::jit::Code;
use cudarun::prelude::*;
use cudarun::{
    Advice, ErrorKind, FunctionAttribute, Limit, MemoryKind, MemoryOptions, Result, Waiting,
};
use cudarun_tests::assert_fails;
use cudarun_tests::isolate::isolated;

use crate::harness::*;
use crate::injection::fail_each_call;

const SECOND: &str = "GPU-b0b1b2b3-b4b5-b6b7-b8b9-babbbcbdbebf";
const EMPTY: &str =
    ".version 7.4\n.target sm_70\n.address_size 64\n.visible .entry empty() { ret; }";

fn name_device(command: &mut std::process::Command, name: &str) {
    use_driver(command, &stand_in_path());
    command.env("STAND_IN", "devices=3").env("CUDARUN_DEVICE", name);
}

fn opens_only_the_second() -> Result<()> {
    let gpu = Gpu::auto()?;
    assert_eq!((gpu.ordinal(), gpu.uuid()?), (Some(1), SECOND.parse()?));
    assert_eq!(gpu.pci_address()?.to_string(), "0000:3c:00.0");
    assert_eq!(calls_about(&["Retain"]).len(), 1);
    Ok(())
}

#[test]
#[allow(clippy::redundant_closure, reason = "the closure names the test")]
fn the_variable_takes_a_uuid() {
    isolated(|command| name_device(command, &SECOND.to_uppercase()), || opens_only_the_second());
}

#[test]
#[allow(clippy::redundant_closure, reason = "the closure names the test")]
fn the_variable_takes_a_pci_address() {
    isolated(|command| name_device(command, "00000000:3C:00.0"), || opens_only_the_second());
}

#[test]
fn a_name_that_no_device_has_does_not_fall_back() {
    isolated(
        |command| name_device(command, "0000:01:00.0"),
        || {
            assert_fails(
                Gpu::auto(),
                ErrorKind::NoDevice,
                &["0000:01:00.0", "0000:3b:00.0, 0000:3c:00.0"],
            );
            Ok(())
        },
    );
}

#[test]
fn hints_name_the_streams_device_or_the_host() {
    with_stand_in("devices=2", || {
        let gpu = Gpu::open(1)?;
        let managed = gpu.managed::<u32>(10)?;
        gpu.prefetch(&managed.slice(5..))?;
        gpu.stream()?.prefetch_to_host(&managed)?;
        gpu.advise(&managed, Advice::PreferDevice)?;
        gpu.withdraw_advice(&managed, Advice::AccessedByHost)?;
        gpu.set_waiting(Waiting::Sleep)?;
        assert_eq!(
            calls_about(&["Prefetch", "Advise", "WaitEvent", "SetFlags"]),
            [
                "cuMemPrefetchAsync s1 20 to 1",
                "cuStreamWaitEvent s2 e1",
                "cuMemPrefetchAsync s2 40 to -1",
                "cuMemAdvise 40 3 for 1",
                "cuMemAdvise 40 6 for -1",
                "cuDevicePrimaryCtxSetFlags_v2 0x14",
            ]
        );
        Ok(())
    });
}

#[kernel]
fn add_hinted(x: &[u32], y: &mut [u32]) {
    for (i, out) in grid::each(y) {
        *out += x[i];
    }
}

#[test]
fn a_hint_reaches_both_forms_of_a_kernel() {
    with_stand_in("registers=20", || {
        let (gpu, kernel) = (Gpu::open(0)?, cudarun::Kernel::named("add_hinted")?);
        kernel.set_attribute(&gpu, FunctionAttribute::PREFERRED_SHARED_MEMORY_CARVEOUT, 25)?;
        assert_eq!(calls_about(&["cuFuncSet"]), ["cuFuncSetAttribute 9=25"; 2]);
        assert_eq!(kernel.attribute(&gpu, FunctionAttribute::NUM_REGS)?, 20);
        add_hinted(gpu.fitted(), &gpu.zeros(1)?, &mut gpu.zeros(1)?)
    });
}

#[test]
fn refusals_name_their_cause() {
    with_stand_in("", || {
        let (gpu, invalid) = (Gpu::open(0)?, ErrorKind::InvalidArgument);
        assert_fails(gpu.set_limit(Limit::StackBytes, 1 << 40), invalid, &["ask for less"]);
        assert_fails(gpu.capture(|_| gpu.set_limit(Limit::StackBytes, 1)), invalid, &["capture"]);
        fail_next("cuCtxGetLimit", 215);
        assert_fails(gpu.limit(Limit::PersistingL2Bytes), ErrorKind::Unsupported, &[]);
        let kernel = gpu.load(&Code::ptx(EMPTY))?.function::<()>("empty")?;
        fail_next("cuFuncGetAttribute", 1);
        let width = kernel.attribute(FunctionAttribute::REQUIRED_CLUSTER_WIDTH);
        assert_fails(width, ErrorKind::Unsupported, &["newer driver"]);
        // SAFETY: null is allowed.
        assert_fails(unsafe { gpu.wait_raw_event(std::ptr::null_mut()) }, invalid, &["null"]);
        Ok(())
    });
}

#[test]
fn each_failure_is_an_error_and_leaks_nothing() {
    with_stand_in("memory=20000000", || {
        fail_each_call(MemoryOptions::new(), |gpu| {
            Gpu::open_by_uuid(gpu.uuid()?)?;
            Gpu::open_by_pci_address(gpu.pci_address()?)?;
            gpu.set_limit(Limit::MallocBytes, 5000)?;
            assert_eq!(gpu.limit(Limit::MallocBytes)?, 5000);
            gpu.set_waiting(Waiting::Yield)?;
            gpu.start_nsight()?;

            let (managed, pooled) = (gpu.managed::<u8>(8)?, gpu.zeros::<u8>(8)?);
            gpu.advise(&managed, Advice::ReadMostly)?;
            gpu.prefetch(&managed)?;
            let beside = gpu.pointer_info(pooled.as_ptr().wrapping_add(8))?.unwrap();
            assert_eq!((beside.kind, beside.is_buffer), (MemoryKind::Device, false));

            let kernel = gpu.load(&Code::ptx(EMPTY).max_registers(40))?.function::<()>("empty")?;
            kernel.set_attribute(FunctionAttribute::PREFERRED_SHARED_MEMORY_CARVEOUT, 100)?;
            kernel.attribute(FunctionAttribute::PTX_VERSION)?;
            assert_eq!(kernel.occupancy(gpu.grid(2, 32).cluster(2))?.clusters, Some(7));

            let event = gpu.event()?;
            // SAFETY: the stand-in lets any event be recorded again.
            unsafe {
                gpu.record_raw_event(event.raw_event()?).and(gpu.wait_raw_event(event.raw_event()?))
            }?;
            gpu.stop_nsight()
        })
    });
}
