//! Loading PTX.

use cudarun::__private::general;
use cudarun::prelude::*;
use cudarun::{ErrorKind, Kernel};
use cudarun_tests::assert_fails;
use cudarun_tests::plain::{saxpy, square};

use crate::harness::*;

#[kernels(ptx = "kernels/loading/newer_instruction.ptx")]
unsafe extern "C" {
    safe fn newer_instruction();
}

#[kernels(ptx = "kernels/loading/hopper_only.ptx")]
unsafe extern "C" {
    safe fn hopper_only();
}

#[kernels(ptx = "kernels/loading/large_parameter.ptx")]
unsafe extern "C" {
    safe fn large_parameter(table: [u8; 5000]);
}

#[kernels(ptx = "kernels/loading/saved_on_windows.ptx")]
unsafe extern "C" {
    safe fn saved_on_windows();
}

fn loads() -> Vec<String> {
    calls_about(&["ModuleLoad"])
}

#[test]
fn a_module_loads_once_per_device_on_first_use() {
    with_stand_in("devices=2", || {
        let gpus = [Gpu::open(0)?, Gpu::open(0)?, Gpu::open(0)?, Gpu::open(1)?];
        assert_eq!(loads(), [""; 0]);
        std::thread::scope(|scope| {
            let threads = gpus.each_ref().map(|gpu| {
                scope.spawn(move || {
                    let (x, mut y) = (gpu.zeros(1)?, gpu.zeros(1)?);
                    square(gpu.over(1), &x, &mut y)?;
                    saxpy(gpu.over(1), 1.0, &x, &mut y)
                })
            });
            threads.into_iter().try_for_each(|thread| thread.join().unwrap())
        })?;
        assert_eq!(loads().len(), 2);
        Ok(())
    });
}

/// Each function once, though a Rust kernel's is looked up twice in a row.
fn functions_found() -> Vec<String> {
    let mut calls = calls_about(&["GetFunction"]);
    calls.dedup();
    calls
}

#[test]
fn preload_loads_every_kernel_that_suits_the_device() {
    with_stand_in("capability=89,version=13050", || {
        Gpu::open(0)?.preload()?;
        let loaded = calls_about(&["GetFunction"]);
        for kernel in Kernel::all() {
            let is_loaded =
                loaded.iter().any(|call| call.ends_with(&format!(" {}", kernel.symbol())));
            assert_eq!(
                is_loaded,
                !["hopper_only", "on_blackwell"].contains(&kernel.name()),
                "{kernel:?}"
            );
        }
        Ok(())
    });
}

#[kernel]
fn with_two_images(n: usize, x: &mut [u32]) {
    if thread::index() < n {
        x[thread::index()] = 1;
    }
}

#[test]
fn a_general_image_is_loaded_by_preload_or_when_it_is_first_needed() {
    let loads =
        || functions_found().iter().filter(|call| call.ends_with(" with_two_images")).count();
    with_stand_in("capability=89,version=13050", || {
        let gpu = Gpu::open(0)?;
        with_two_images(gpu.over(4), 4, &mut gpu.zeros(4)?)?;
        assert_eq!(loads(), 1);
        gpu.preload()?;
        assert_eq!(loads(), 1);
        with_two_images(gpu.grid(1, 4), 1 << 40, &mut gpu.zeros(4)?)?;
        assert_eq!((loads(), Kernel::named("with_two_images")?.general_launches()), (0, 1));
        Ok(())
    });
}

#[test]
fn preload_reports_a_failure_and_still_loads_the_rest() {
    with_stand_in("", || {
        assert_fails(Gpu::open(0)?.preload(), ErrorKind::Unsupported, &["newer_instruction"]);
        let has_two_forms = |&kernel: &&'static Kernel| !std::ptr::eq(general(kernel), kernel);
        let forms = Kernel::all().count() + Kernel::all().filter(has_two_forms).count();
        assert_eq!(functions_found().len(), forms - 1);
        Ok(())
    });
}

#[test]
fn newer_ptx_loads_unless_it_uses_something_newer() {
    with_stand_in("version=12020", || {
        let gpu = Gpu::open(0)?;
        square(gpu.over(1), &gpu.zeros(1)?, &mut gpu.zeros(1)?)?;
        assert_eq!(loads(), ["cuModuleLoadDataEx sm_75 9.0", "cuModuleLoadDataEx sm_75 8.2"]);

        let refused = newer_instruction(gpu.over(1));
        assert_eq!(
            refused.clone().unwrap_err().jit_log(),
            Some("Not a name of any known instruction: 'novel'")
        );
        assert_fails(
            refused,
            ErrorKind::Unsupported,
            &["needs PTX 9.5", "CUDA 12.2", "PTX 8.2", "'novel'"],
        );
        Ok(())
    });
}

#[test]
fn ptx_for_another_gpu_names_both() {
    with_stand_in("capability=100", || {
        assert_fails(
            hopper_only(Gpu::open(0)?.over(1)),
            ErrorKind::Unsupported,
            &["sm_90a", "is sm_100"],
        );
        Ok(())
    });
}

#[test]
fn ptx_for_a_newer_gpu_names_both() {
    with_stand_in("capability=70", || {
        let gpu = Gpu::open(0)?;
        let launch = square(gpu.over(1), &gpu.zeros(1)?, &mut gpu.zeros(1)?);
        assert_fails(
            launch,
            ErrorKind::Unsupported,
            &["kernels/plain.ptx", "built for sm_75", "is sm_70"],
        );
        Ok(())
    });
}

#[test]
fn parameters_over_an_old_drivers_limit_give_both_sizes() {
    with_stand_in("version=12000", || {
        let launch = large_parameter(Gpu::open(0)?.over(1), [0; 5000]);
        assert_fails(launch, ErrorKind::Unsupported, &["5000 bytes", "limit is 4096"]);
        Ok(())
    });
}

#[test]
fn a_failed_load_is_tried_again() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        fail_next("cuModuleLoadDataEx", 2);
        assert_fails(
            saved_on_windows(gpu.over(1)),
            ErrorKind::OutOfMemory,
            &["saved_on_windows.ptx"],
        );
        saved_on_windows(gpu.over(1))
    });
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_takes_the_same_files_the_same_way() -> cudarun::Result<()> {
    let gpu = Gpu::open(0)?;
    saved_on_windows(gpu.over(1))?;
    if gpu.driver_version() >= (12, 1) {
        large_parameter(gpu.over(1), [0; 5000])?;
    }
    let refused = newer_instruction(gpu.over(1)).unwrap_err();
    assert!(refused.jit_log().is_some_and(|log| log.contains("novel")), "{refused}");
    gpu.sync()
}
