//! Processes that end, or fork, while a device has work.

#![allow(unsafe_code)]

use std::ffi::c_int;

use cudarun::ErrorKind;
use cudarun_tests::assert_fails;
use cudarun_tests::isolate::isolated;

use crate::kernels::{pick, stir};
use crate::limits::assert_works;
use crate::{cases, open};

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_process_ends_cleanly_with_work_in_flight() {
    for launches in cases(["1", "1", "1", "2", "30", "300"]) {
        isolated(
            // A software driver may then be compiling as the process ends.
            |command| {
                _ = command.env("LAUNCHES", launches).env("MESA_SHADER_CACHE_DISABLE", "true")
            },
            || {
                let gpu = open()?;
                let (other, mut x, mut y) = (gpu.stream()?, gpu.zeros(20_000)?, gpu.zeros(100)?);
                for salt in 0..std::env::var("LAUNCHES").unwrap().parse().unwrap() {
                    stir(gpu.fitted(), salt, &mut x)?;
                    pick(other.fitted(), 0, [0; 64], 0, &mut y)?;
                }
                other.on_done(drop)?;
                std::mem::forget((x, y));
                Ok(())
            },
        );
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_forked_child_gets_errors_and_its_parent_goes_on() {
    unsafe extern "C" {
        fn fork() -> c_int;
        fn waitpid(child: c_int, status: &mut c_int, options: c_int) -> c_int;
        safe fn _exit(status: c_int) -> !;
    }
    isolated(
        |_| {},
        || {
            let gpu = open()?;
            let mut x = gpu.zeros(9)?;
            stir(gpu.fitted(), 1, &mut x)?;
            // SAFETY: the child calls only cudarun, which takes no lock there.
            let child = unsafe { fork() };
            if child == 0 {
                let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(move || {
                    assert_fails(
                        stir(gpu.fitted(), 1, &mut x),
                        ErrorKind::Unsupported,
                        &["forked"],
                    );
                    assert_fails(x.to_vec(), ErrorKind::Unsupported, &["forked"]);
                }));
                _exit(checked.is_err().into());
            }
            let mut status = -1;
            // SAFETY: it is our child.
            assert_eq!((unsafe { waitpid(child, &mut status, 0) }, status), (child, 0));
            assert_works(&gpu)
        },
    );
}
