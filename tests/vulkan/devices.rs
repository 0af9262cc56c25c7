//! Listing, choosing and opening devices.

use std::process::Command;

use cudarun::prelude::*;
use cudarun::{DeviceKind, ErrorKind, MemoryKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::isolate::{in_child, isolated};

use crate::kernels::add_one;
use crate::open;

fn without_cuda(command: &mut Command) {
    command.env_remove("CUDARUN_DEVICE").env("CUDARUN_DRIVER", "/absent/libcuda.so.1");
}

#[test]
fn the_emulator_says_what_it_is() -> Result<()> {
    let gpu = Gpu::emulated()?;
    assert_eq!((gpu.kind(), gpu.is_software()), (DeviceKind::Emulator, true));
    assert_eq!(gpu.vulkan_device(), None);
    Ok(())
}

#[test]
fn a_name_that_is_nearly_vulkans_is_refused() {
    for name in ["vulkan:", "vulkan:x", "vulkan:-1", "vulkan1", "vulkan:0:0"] {
        isolated(
            |command| _ = command.env("CUDARUN_DEVICE", name),
            || {
                assert_fails(Gpu::auto(), ErrorKind::InvalidArgument, &["`vulkan` or `vulkan:1`"]);
                Ok(())
            },
        );
    }
}

#[test]
fn with_no_vulkan_driver_only_a_call_for_one_fails() {
    let prepare = |command: &mut Command| {
        without_cuda(command);
        command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|it| (it, "/absent/icd.json")));
    };
    isolated(prepare, || {
        assert_fails(Gpu::vulkan(0), ErrorKind::NoDriver, &["Vulkan"]);
        assert_fails(Gpu::vulkan_devices(), ErrorKind::NoDriver, &["Vulkan"]);
        assert!(Gpu::auto()?.is_emulated());
        Ok(())
    });
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_devices_describe_themselves() -> Result<()> {
    let (gpu, all) = (open()?, Gpu::vulkan_devices()?);
    let own = gpu.vulkan_device().unwrap();
    assert!(all.iter().map(|it| it.number).eq(0..all.len()));
    assert!(all.is_sorted_by_key(|it| !it.is_gpu) && all[own.number] == own);
    assert!(own.lacks_required.is_empty() && own.version >= (1, 2) && !own.driver.is_empty());
    assert_eq!(
        (gpu.name(), gpu.uuid()?, gpu.driver_version()),
        (&*own.name, own.uuid, own.version)
    );
    assert_eq!((gpu.is_emulated(), gpu.is_software(), gpu.ordinal()), (false, !own.is_gpu, None));
    assert_eq!(gpu.compute_capability(), (0, 0));
    assert_eq!(format!("{gpu:?}"), format!("Vulkan device {} ({})", own.number, own.name));
    for number in [all.len(), usize::MAX] {
        assert_fails(Gpu::vulkan(number), ErrorKind::NoDevice, &[&format!("device {number}")]);
    }
    Ok(())
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_device_opened_by_several_threads_at_once_is_one_device() {
    isolated(
        |command| _ = command.env("CUDARUN_DEVICE", " vulkan:0\r"),
        || {
            let start = || {
                let gpu = Gpu::vulkan(0)?;
                let mut x = gpu.zeros(3)?;
                add_one(gpu.fitted(), &mut x).map(|()| x)
            };
            for thread in [(); 4].map(|()| std::thread::spawn(start)) {
                let mut x = thread.join().unwrap()?;
                add_one(Gpu::auto()?.fitted(), &mut x)?;
                assert_eq!(x.to_vec()?, [2; 3]);
            }
            Ok(())
        },
    );
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_gpu_comes_before_the_emulator_and_a_software_driver_does_not() {
    let Some(text) = in_child(without_cuda, || {
        let is_fit = |it: &cudarun::VulkanDevice| it.is_gpu && it.lacks_required.is_empty();
        let (best, gpu) = (Gpu::vulkan_devices()?.into_iter().find(is_fit), Gpu::auto()?);
        assert_eq!((gpu.is_emulated(), gpu.vulkan_device()), (best.is_none(), best));
        println!("took {:?}", gpu.kind());
        Ok(())
    }) else {
        return;
    };
    assert_eq!(text.contains("took Emulator"), text.contains("run on the CPU emulator"), "{text}");
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_buffers_and_events_stay_on_their_device() -> Result<()> {
    let (gpu, other) = (open()?, Gpu::emulated()?);
    let (mut ours, mut theirs) = (gpu.filled(2, 5)?, other.filled(2, 7)?);
    let cure = ["Vulkan device", "`to_vec` and `upload`"];
    assert_fails(add_one(gpu.fitted(), &mut theirs), ErrorKind::InvalidLaunch, &cure);
    assert_fails(add_one(other.fitted(), &mut ours), ErrorKind::InvalidLaunch, &cure);
    assert_fails(gpu.copy(&theirs, &mut ours), ErrorKind::InvalidArgument, &cure);
    assert_fails(gpu.enable_peer_access(&other), ErrorKind::Unsupported, &cure);
    assert_fails(gpu.wait(&other.event()?), ErrorKind::InvalidArgument, &["Vulkan device"]);
    gpu.enable_peer_access(&open()?)?;
    assert_eq!([ours.to_vec()?, theirs.to_vec()?], [[5; 2], [7; 2]]);
    Ok(())
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_pointers_tell_of_their_buffers() -> Result<()> {
    let gpu = open()?;
    let (plain, pinned) = (gpu.zeros::<u16>(10)?, gpu.pinned(10)?);
    for (slice, kind) in [(&*plain, MemoryKind::Device), (&*pinned, MemoryKind::Pinned)] {
        let info = gpu.pointer_info(slice.as_ptr().wrapping_add(9))?.unwrap();
        assert_eq!((info.kind, info.start, info.bytes), (kind, slice.as_ptr().cast(), 20));
        assert_eq!((info.is_buffer, info.ordinal), (true, None));
    }
    assert_eq!(gpu.pointer_info(DevicePtr::<u8>::from_address(1))?, None);
    Ok(())
}
