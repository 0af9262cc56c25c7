//! Errors, crashes, forks and exits.

use std::cell::RefCell;

use cudarun::ErrorKind;
use cudarun::prelude::*;
use cudarun_tests::assert_fails;
use cudarun_tests::plain::square;

use crate::harness::*;

#[test]
fn an_error_has_the_call_the_name_the_code_and_the_message() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        fail_next("cuStreamSynchronize", 999);
        let error = gpu.sync().unwrap_err();
        assert_eq!(
            error.to_string(),
            "cuStreamSynchronize failed with CUDA_ERROR_UNKNOWN (999): unknown error"
        );
        assert_eq!(
            (error.kind(), error.driver_call(), error.driver_name(), error.driver_code()),
            (ErrorKind::Driver, Some("cuStreamSynchronize"), Some("CUDA_ERROR_UNKNOWN"), Some(999))
        );

        fail_next("cuLaunchKernel", 12345);
        let launch = square(gpu.over(1), &gpu.zeros(1)?, &mut gpu.zeros(1)?);
        assert_fails(
            launch,
            ErrorKind::Driver,
            &["cannot launch `square`", "unknown status (12345)"],
        );
        gpu.sync()
    });
}

#[test]
fn after_a_crash_every_call_names_it_and_every_drop_is_quiet() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let (other, event, x, mut y) = (gpu.stream()?, gpu.event()?, gpu.zeros(1)?, gpu.zeros(1)?);
        fail_next("cuStreamSynchronize", 700);
        assert_fails(gpu.sync(), ErrorKind::DeviceFault, &["compute-sanitizer"]);

        let later = [
            square(other.over(1), &x, &mut y),
            y.to_vec().map(drop),
            other.zeros::<u8>(1).map(drop),
            event.sync(),
            Gpu::open(0).map(drop),
        ];
        for outcome in later {
            assert_fails(
                outcome,
                ErrorKind::DeviceFault,
                &["failed earlier", "ILLEGAL_ADDRESS (700)"],
            );
        }
        calls();
        drop((gpu, other, event, x, y));
        assert_eq!(calls(), [""; 0]);
        Ok(())
    });
}

#[test]
fn a_device_that_other_code_has_reset_is_left_alone() {
    const CONTEXT_IS_DESTROYED: u32 = 709;
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        fail_next("cuStreamSynchronize", CONTEXT_IS_DESTROYED);
        assert_fails(gpu.sync(), ErrorKind::DeviceFault, &["reset the device"]);
        calls();
        drop(gpu);
        assert_eq!(calls(), [""; 0]);
        Ok(())
    });
}

#[test]
fn handles_may_outlive_the_driver() {
    const DEINITIALIZED: u32 = 4;
    thread_local! {
        static KEPT: RefCell<Option<(Buffer<u8>, cudarun::Event, Stream)>> = const { RefCell::new(None) };
    }
    with_stand_in("", || {
        let gpu = open_without_pool()?;
        let handles = (gpu.zeros(1)?, gpu.event()?, gpu.stream()?);
        let teardown = ["cuMemFreeAsync", "cuEventDestroy_v2", "cuStreamDestroy_v2"];
        teardown.iter().for_each(|call| fail_next(call, DEINITIALIZED));
        // They drop among the thread's destructors, where a panic would abort.
        std::thread::spawn(|| KEPT.set(Some(handles))).join().unwrap();
        assert_eq!(calls_about(&["Free", "Destroy"]), teardown);
        Ok(())
    });
}

#[test]
fn a_forked_child_gets_an_error_and_leaves_the_driver_alone() {
    unsafe extern "C" {
        fn fork() -> i32;
        fn waitpid(child: i32, status: *mut i32, options: i32) -> i32;
        fn _exit(status: i32) -> !;
    }
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let buffer = gpu.zeros::<u8>(1)?;
        calls();
        // SAFETY: the only other thread is the test runner's, which is waiting and holds no lock.
        let child = unsafe { fork() };
        if child == 0 {
            let outcomes = [Gpu::open(0).map(drop), gpu.sync(), buffer.to_vec().map(drop)];
            let is_clear =
                outcomes.iter().all(|outcome| format!("{outcome:?}").contains("was forked"));
            drop((gpu, buffer));
            // SAFETY: it ends the child without running the test runner's exit.
            unsafe { _exit(i32::from(!(is_clear && calls().is_empty()))) };
        }
        let mut status = -1;
        // SAFETY: it writes one integer.
        unsafe { waitpid(child, &mut status, 0) };
        assert_eq!((status, buffer.to_vec()?), (0, vec![0]));
        Ok(())
    });
}
