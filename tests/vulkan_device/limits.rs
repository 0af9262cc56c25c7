//! Devices that have little, or lack something.

use cudarun::{ErrorKind, Gpu, MemoryOptions, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::isolate::isolated;

use crate::kernels::{halve, stir, stirred};
use crate::stand_in::with_stand_in;
use crate::{cases, open};

pub fn assert_works(gpu: &Gpu) -> Result<()> {
    let mut x = gpu.upload(&[1, 2])?;
    stir(gpu.fitted(), 3, &mut x)?;
    assert_eq!(x.to_vec()?, [stirred(1, [3]), stirred(2, [3])]);
    Ok(())
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_refuses_more_than_any_device_has() -> Result<()> {
    let gpu = open()?;
    for bytes in [gpu.memory()?.total + 1, 1 << 50, isize::MAX as usize] {
        assert_fails(gpu.zeros::<u8>(bytes), ErrorKind::OutOfMemory, &[]);
        assert_fails(gpu.pinned::<u8>(bytes), ErrorKind::OutOfMemory, &[]);
    }
    assert_works(&gpu)
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_names_its_limit_on_one_buffer() {
    with_stand_in("largest=67108864", || {
        let gpu = open()?;
        let phrases = ["at most 67108608 bytes in one buffer", "split"];
        assert_fails(gpu.zeros::<u8>(65 << 20), ErrorKind::OutOfMemory, &phrases);
        assert_fails(gpu.pinned::<u8>(65 << 20), ErrorKind::OutOfMemory, &phrases);
        let halves = [gpu.filled(60 << 20, 1u8)?, gpu.filled(67108608, 2u8)?];
        assert_eq!(
            [halves[0].slice(..1).to_vec()?, halves[1].slice(67108607..).to_vec()?],
            [[1], [2]]
        );
        assert_works(&gpu)
    });
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_that_is_full_can_be_read_and_works_again() {
    for settings in cases(["heap=200000000", "allocations=64"]) {
        with_stand_in(settings, || {
            let gpu = open()?;
            MemoryOptions::new().driver().apply(&gpu)?;
            assert_works(&gpu)?;
            let mut held = Vec::new();
            for bytes in [4 << 20, 64 << 10, 256] {
                held.extend(std::iter::from_fn(|| gpu.filled(bytes, 9u8).ok()).take(1000));
            }
            assert_fails(gpu.zeros::<u8>(4 << 20), ErrorKind::OutOfMemory, &["Vulkan device"]);
            assert!(held[0].to_vec()? == vec![9; 4 << 20]);
            assert_eq!(held[0].slice(..2).to_vec()?, [9; 2]);
            drop(held);
            gpu.zeros::<u8>(50 << 20).and(assert_works(&gpu))
        });
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_without_f64_refuses_only_the_kernels_that_have_it() {
    with_stand_in("f64=0", || {
        let gpu = open()?;
        assert!(gpu.vulkan_device().unwrap().lacks_optional.iter().any(|it| it.contains("f64")));
        let mut x = gpu.filled(3, 1.0)?;
        assert_fails(
            halve(gpu.fitted(), &mut x),
            ErrorKind::Unsupported,
            &["`halve`", "shaderFloat64"],
        );
        assert_eq!(x.to_vec()?, [1.0; 3]);
        assert_works(&gpu)
    });
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_without_the_baseline_is_listed_and_does_not_open() {
    with_stand_in("i64=0", || {
        assert!(Gpu::vulkan_devices()?[0].lacks_required.contains(&"shaderInt64"));
        assert_fails(Gpu::vulkan(0), ErrorKind::Unsupported, &["lacks shaderInt64", "driver"]);
        Ok(())
    });
}

#[test]
fn a_loader_that_is_absent_or_is_no_loader_is_named() {
    for path in cases(["/absent/libvulkan.so", "libm.so.6", "/dev/null"]) {
        isolated(
            |command| _ = command.env("CUDARUN_VULKAN", path),
            || {
                assert_fails(
                    Gpu::vulkan(0),
                    ErrorKind::NoDriver,
                    &[&std::env::var("CUDARUN_VULKAN").unwrap()],
                );
                Ok(())
            },
        );
    }
}
