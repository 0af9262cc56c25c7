//! Calls that fail, and devices that are lost.

use std::process::Command;
use std::time::Duration;

use cudarun::{ErrorKind, MemoryOptions, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::executor::block_on;
use cudarun_tests::project::Outcome;

use crate::kernels::{stir, stirred};
use crate::limits::assert_works;
use crate::stand_in::*;
use crate::{cases, open};

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_device_that_is_lost_fails_every_later_call() {
    for call in cases(["vkQueueSubmit", "vkGetSemaphoreCounterValue"]) {
        with_stand_in(call, || {
            let gpu = open()?;
            let (other, mut x, pinned) = (gpu.stream()?, gpu.zeros(100)?, gpu.pinned::<u8>(9)?);
            let graph = other.capture(|s| stir(s.fitted(), 1, &mut x))?;
            let event = gpu.event()?;
            gpu.sync()?;
            // Just once: the driver need not say it again.
            fail(&settings(), DEVICE_LOST, 1);
            let lost = |outcome: Result<()>| {
                assert_fails(
                    outcome,
                    ErrorKind::DeviceFault,
                    &["VK_ERROR_DEVICE_LOST", "was lost"],
                );
            };
            let _ = stir(gpu.fitted(), 1, &mut x);
            lost(block_on(gpu.done()));
            lost(gpu.sync());
            lost(other.sync_timeout(Duration::from_secs(100)));
            lost(stir(other.fitted(), 1, &mut x));
            lost(graph.launch());
            lost(event.sync());
            lost(x.to_vec().map(drop));
            lost(gpu.zeros::<u8>(1).map(drop));
            lost(gpu.stream().map(drop));
            drop((graph, event, x, pinned, other, gpu));
            lost(open().map(drop));
            Ok(())
        });
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_work_that_cannot_be_submitted_is_never_taken_for_done() {
    for call in cases(["vkQueueSubmit", "vkEndCommandBuffer"]) {
        with_stand_in(call, || {
            let gpu = open()?;
            let mut x = gpu.zeros(100)?;
            gpu.sync()?;
            fail(&settings(), OUT_OF_HOST_MEMORY, 1);
            let _ = stir(gpu.fitted(), 1, &mut x);
            assert_fails(x.to_vec(), ErrorKind::DeviceFault, &["lost queued work", &settings()]);
            Ok(())
        });
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_allocation_that_fails_at_any_point_leaves_nothing() {
    with_stand_in("", || {
        let gpu = open()?;
        MemoryOptions::new().driver().apply(&gpu)?;
        assert_works(&gpu).and(gpu.sync()).and(gpu.trim(0))?;
        let before = live_objects();
        for call in ["vkCreateBuffer", "vkAllocateMemory", "vkBindBufferMemory", "vkMapMemory"] {
            fail(call, OUT_OF_DEVICE_MEMORY, u64::MAX);
            assert_fails(gpu.pinned::<u8>(1 << 20), ErrorKind::OutOfMemory, &[call]);
            fail(call, 0, 0);
            assert_eq!(live_objects(), before, "{call}");
        }
        assert_works(&gpu)
    });
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_call_that_is_refused_can_be_made_again() {
    with_stand_in("", || {
        let gpu = open()?;
        let mut x = gpu.zeros(3)?;
        // It is tried in two ways, and the second may start with a trial of the device.
        fail("vkCreateComputePipelines", UNKNOWN, 2);
        assert_fails(
            stir(gpu.fitted(), 1, &mut x),
            ErrorKind::InvalidModule,
            &["`stir`", "VK_ERROR_UNKNOWN"],
        );
        stir(gpu.fitted(), 2, &mut x).and(gpu.sync())?;
        fail("vkBeginCommandBuffer", OUT_OF_HOST_MEMORY, 1);
        assert_fails(stir(gpu.fitted(), 3, &mut x), ErrorKind::OutOfMemory, &["`stir`"]);
        for call in ["vkCreateCommandPool", "vkAllocateCommandBuffers", "vkEndCommandBuffer"] {
            fail(call, OUT_OF_HOST_MEMORY, 1);
            assert_fails(
                gpu.capture(|s| stir(s.fitted(), 4, &mut x)),
                ErrorKind::OutOfMemory,
                &[call],
            );
        }
        gpu.capture(|s| stir(s.fitted(), 5, &mut x))?.launch()?;
        assert_eq!(x.to_vec()?, [stirred(0, [2, 5]); 3]);
        Ok(())
    });
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_device_that_fails_to_open_leaves_nothing() {
    with_stand_in("", || {
        for (call, destroyed) in
            ["vkCreateCommandPool", "vkCreateSemaphore", "vkMapMemory"].into_iter().zip(1..)
        {
            fail(call, OUT_OF_HOST_MEMORY, 1);
            assert_fails(open(), ErrorKind::OutOfMemory, &[call]);
            assert_eq!((live_objects(), count("vkDestroyDevice")), ([0; 4], destroyed));
        }
        assert_works(&open()?)
    });
}

/// The other tests' silence means something only if a missing barrier is heard.
#[test]
#[ignore = "needs Vulkan"]
fn vulkan_validation_ends_a_process_whose_barriers_are_left_out() -> Result<()> {
    const MARK: &str = "LEAVE_OUT_BARRIERS";
    if std::env::var_os(MARK).is_some() {
        let gpu = open()?;
        let mut x = gpu.zeros::<u32>(4)?;
        fail("vkCmdPipelineBarrier", 0, u64::MAX);
        return gpu.capture(|s| s.zero(&mut x).and(s.zero(&mut x))).map(drop);
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args(["barriers_are_left_out", "--ignored"])
        .env(MARK, "1")
        .env("CUDARUN_VULKAN", path());
    let Outcome { is_success, text } = Outcome::of(&mut command);
    let is_validated = std::env::var("CUDARUN_VULKAN_VALIDATE").is_ok_and(|it| it == "1");

    let is_heard = text.contains("validation failed") && text.contains("WRITE_AFTER_WRITE");
    assert_eq!((is_heard, !is_success), (is_validated, is_validated), "{text}");
    Ok(())
}
