//! Tensor maps for a foreign kernel.

use cudarun::jit::Code;
use cudarun::prelude::*;
use cudarun::{ErrorKind, Result, Swizzle, TensorMap, TensorMapMut};
use cudarun_tests::assert_fails;
use half::{bf16, f16};

use crate::harness::*;

#[kernels(ptx = "../examples/kernels/windows.ptx")]
unsafe extern "C" {
    #[requires(matches!(from.window(), [8, 32]), matches!(to.window(), [8, 32]))]
    #[requires(from.swizzle().eq(&to.swizzle()))]
    safe fn copy_windows(from: &TensorMap<f32, 2>, to: &mut TensorMapMut<'_, f32, 2>);
}

fn load<P: cudarun::jit::Parameters>(gpu: &Gpu) -> Result<cudarun::jit::Function<P>> {
    gpu.load(&Code::ptx(include_str!("../../examples/kernels/windows.ptx")))?
        .function("copy_windows")
}

/// It copies 10 by 39 of a 12 by 48 array into 11 by 44 of a 16 by 64 one, which zeros fill up.
fn check_copies(gpu: &Gpu) -> Result<()> {
    let numbers: Vec<_> = (0..12 * 48).map(|it| it as f32).collect();
    let expected = (0..16 * 64).map(|it| match (it / 64, it % 64) {
        (row @ ..10, column @ ..39) => numbers[(row + 1) * 48 + column + 4],
        (..11, ..44) => 0.0,
        _ => -1.0,
    });
    for swizzle in [Swizzle::None, Swizzle::Bytes128] {
        // Three streams, and the source is dropped before the graph runs.
        let (x, mut y) = (gpu.stream()?.upload(&numbers)?, gpu.stream()?.filled(16 * 64, -1.0)?);
        let from = x.shaped([12, 48]).slice([1..11, 4..43]).tensor_map([8, 32], swizzle)?;
        let mut to = y.shaped_mut([16, 64]).slice([0..11, 0..44]).tensor_map([8, 32], swizzle)?;
        let graph = gpu.capture(|s| copy_windows(s.grid((2, 2), 1), &from, &mut to))?;
        drop(x);
        let _reuse = gpu.zeros::<f32>(12 * 48)?;
        graph.launch()?;
        assert_eq!(y.to_vec()?, expected.clone().collect::<Vec<_>>(), "{swizzle:?}");
    }

    let (x, mut y) = (gpu.upload(&numbers[..256])?, gpu.zeros(256)?);
    let from = x.shaped([8, 32]).tensor_map([8, 32], Swizzle::None)?;
    let mut to = y.shaped_mut([8, 32]).tensor_map([8, 32], Swizzle::None)?;
    let function = load::<(&TensorMap<f32, 2>, &mut TensorMapMut<f32, 2>)>(gpu)?;
    // SAFETY: the windows have the kernel's size.
    unsafe { function.launch(gpu.grid(1, 1), &from, &mut to)? };
    assert_eq!(y.to_vec()?, numbers[..256]);
    Ok(())
}

#[test]
fn a_kernel_copies_through_its_maps() -> Result<()> {
    check_copies(&Gpu::emulated()?)
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_copies_through_its_maps() -> Result<()> {
    let gpu = Gpu::open(0)?;
    if gpu.compute_capability() >= (9, 0) {
        return check_copies(&gpu);
    }
    let x = gpu.zeros::<f32>(4)?;
    assert_fails(x.shaped([4]).tensor_map([4], Swizzle::None), ErrorKind::Unsupported, &["sm_90"]);
    Ok(())
}

#[test]
fn a_map_that_cannot_be_made_says_why() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let x = gpu.zeros::<f32>(64 * 64)?;
    let all = x.shaped([64, 64]);
    for (view, window, swizzle, phrase) in [
        (all.slice_axis(0, ..0), [8, 8], Swizzle::None, "empty"),
        (all.slice_axis(1, 1..), [8, 8], Swizzle::None, "must start at"),
        (x.strided([8, 8], [9, 1]), [8, 8], Swizzle::None, "stride of axis 0"),
        (x.strided([1 << 33, 8], [0, 1]), [8, 8], Swizzle::None, "at most 2^32"),
        (all, [0, 8], Swizzle::None, "from 1 to 256"),
        (all, [8, usize::MAX], Swizzle::None, "from 1 to 256"),
        (all, [8, 6], Swizzle::None, "rows of 24 bytes"),
        (all, [8, 32], Swizzle::Bytes64, "at most 64"),
    ] {
        assert_fails(view.tensor_map(window, swizzle), ErrorKind::InvalidArgument, &[phrase]);
    }
    let wide = gpu.zeros::<[f32; 4]>(4)?;
    let refused = wide.shaped([4]).tensor_map([1], Swizzle::None);
    assert_fails(refused, ErrorKind::InvalidArgument, &["1, 2, 4 or 8 bytes"]);

    let mut y = gpu.zeros(64 * 64)?;
    let ragged = y.shaped_mut([64, 64]).slice_axis(1, ..43).tensor_map([8, 32], Swizzle::None);
    assert_fails(ragged, ErrorKind::InvalidArgument, &["rows have 172 bytes"]);
    let mut to = y.shaped_mut([64, 64]).tensor_map([8, 32], Swizzle::None)?;
    let launch = copy_windows(gpu.grid(1, 1), &all.tensor_map([16, 32], Swizzle::None)?, &mut to);
    assert_fails(launch, ErrorKind::InvalidLaunch, &["matches!(from.window(), [8, 32])"]);
    let module = gpu.load(&Code::ptx(
        ".version 8.0\n.target sm_90\n.address_size 64\n.entry k(.param .u64 x) { ret; }",
    ))?;
    assert_fails(
        module.function::<(&TensorMap<f32, 2>,)>("k"),
        ErrorKind::InvalidArgument,
        &["CUtensorMap"],
    );
    Ok(())
}

#[test]
fn the_driver_is_told_the_type_of_the_elements() {
    fn told<T: DeviceCopy>(gpu: &Gpu) -> Result<String> {
        let x = gpu.zeros::<T>(2 * 3 * 16)?;
        let map = x.shaped([2, 3, 16]).tensor_map([1, 2, 16], Swizzle::Bytes128)?;
        // SAFETY: the stand-in runs nothing.
        unsafe {
            load::<(&TensorMap<T, 3>, &TensorMap<T, 3>)>(gpu)?.launch(gpu.grid(1, 1), &map, &map)?
        };
        Ok(calls_about(&["Launch"])[0].rsplit_once(" type ").unwrap().1.into())
    }
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        assert_eq!(told::<bf16>(&gpu)?, "9 [16, 3, 2] [32, 96] [16, 2, 1] swizzle 3");
        let others = [told::<i8>, told::<i32>, told::<u64>, told::<f16>, told::<f32>, told::<f64>];
        let types = others.map(|told| told(&gpu).unwrap().remove(0));
        assert_eq!(types, ['0', '3', '4', '6', '7', '8']);
        Ok(())
    });
}

#[test]
fn sm_89_has_none() {
    with_stand_in("capability=89", || {
        let x = Gpu::open(0)?.zeros::<f32>(4)?;
        assert_fails(
            x.shaped([4]).tensor_map([4], Swizzle::None),
            ErrorKind::Unsupported,
            &["sm_90"],
        );
        Ok(())
    });
}
