//! Kernels and variables bound to `.cu` files, cubins and fatbins.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Kernel, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::cpp::*;
use cudarun_tests::isolate::isolated;
use cudarun_tests::plain;
use half::f16;

#[test]
fn nested_structs_arrive_field_for_field() -> Result<()> {
    let gpu = Gpu::auto()?;
    let body = Body {
        id: 1,
        position: Float4([0.0, 0.0, 0.0, 2.0]),
        mass: 3.0,
        drag: f16::from_f32(4.0),
        kind: 1,
        is_fixed: 1,
        inertia: [0.0, 0.0, 5.0, 0.0],
        ..Body::default()
    };
    let (others, mut out) = (gpu.upload(&[body, Body { id: 6, ..body }])?, gpu.zeros(8)?);
    // SAFETY: the lengths are as it asks.
    unsafe { describe(gpu.grid(1, 1), body, &others, &mut out)? };
    assert_eq!(out.to_vec()?, [1.0, 2.0, 3.0, 4.0, 1.0, 1.0, 5.0, 6.0]);
    Ok(())
}

#[test]
fn defines_unions_bit_fields_references_and_renamed_parameters() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (one, mut int, mut real) = (gpu.grid(1, 1), gpu.zeros(2)?, gpu.zeros(1)?);
    sum_pair(one, Pair([1, 0, 20], 300), &mut int)?;
    subtract_from(one, 10, 3, &mut int.slice_mut(1..))?;
    odd(
        one,
        &gpu.upload(&[Odd { either: 0.5, bits: 7 << 4 | 1, after: 100.0 }])?,
        None,
        &mut real,
    )?;
    assert_eq!((int.to_vec()?, real.to_vec()?), (vec![321, 7], vec![107.5]));
    Ok(())
}

#[test]
fn declared_templates_are_instantiated() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (one, mut halves, mut bytes, mut negated) =
        (gpu.grid(1, 1), gpu.zeros(3)?, gpu.zeros(3)?, gpu.zeros(1)?);
    repeat::<f16, 2>(one, &mut halves, f16::ONE)?;
    repeat::<i8, 3>(one, &mut bytes, -1)?;
    negate(one, &gpu.upload(&[2.5])?, &mut negated)?;
    assert_eq!(halves.to_vec()?, [f16::ONE, f16::ONE, f16::ZERO]);
    assert_eq!((bytes.to_vec()?, negated.to_vec()?), (vec![-1; 3], vec![-2.5]));
    assert_fails(repeat::<i8, 2>(one, &mut bytes, 0), ErrorKind::Unsupported, &["T = i8, N = 2"]);
    Ok(())
}

#[test]
fn variables_are_ordered_with_launches_on_any_stream() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (weights, launches) = (WEIGHTS.on(&gpu)?, LAUNCHES.on(&gpu)?);
    let (other, x, mut before, mut after) =
        (gpu.stream()?, gpu.filled(4, 10.0)?, gpu.zeros(4)?, gpu.zeros(4)?);
    assert_eq!(weights.get()?, [1.0, 2.0, 3.0, 4.0]);

    weigh(other.over(4), &x, &mut before, 5000)?;
    weights.write(&[0.5; 4])?;
    weigh(gpu.over(4), &x, &mut after, 5000)?;
    let mut count = 0;
    launches.read(&mut count)?;
    assert_eq!(
        (count, before.to_vec()?, after.to_vec()?),
        (8, vec![10.0, 20.0, 30.0, 40.0], vec![5.0; 4])
    );
    Ok(())
}

/// What `__CUDA_ARCH__` is in the newest of `built` that this device runs.
fn best_of(gpu: &Gpu, built: &[u32]) -> Vec<i32> {
    let (major, minor) = gpu.compute_capability();
    built
        .iter()
        .rfind(|&&number| number <= major * 10 + minor)
        .map(|&number| number as i32 * 10)
        .into_iter()
        .collect()
}

#[test]
fn the_newest_architecture_that_runs_is_taken() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(1)?;
    which(gpu.grid(1, 1), &mut out)?;
    assert_eq!(out.to_vec()?, best_of(&gpu, &[75, 80, 90, 100]));

    let launch = on_blackwell(gpu.grid(1, 1), &mut gpu.zeros(1)?);
    if gpu.compute_capability().0 >= 10 {
        return launch;
    }
    assert_fails(launch, ErrorKind::Unsupported, &["`on_blackwell`", "not in the build for sm_"]);
    Ok(())
}

#[test]
fn a_kernel_tells_its_resources_and_occupancy() -> Result<()> {
    let gpu = Gpu::auto()?;
    let reverse = Kernel::named("cudarun_tests::plain::reverse")?;
    let resources = reverse.resources(&gpu)?;
    assert!(resources.static_shared_bytes == 4096 && resources.registers > 0, "{resources:?}");
    assert_eq!(Kernel::named("bounded_shape")?.resources(&gpu)?.max_block_threads, 96);

    let [light, heavy] =
        [0, 58 << 10].map(|bytes| reverse.occupancy(gpu.grid(1, 256).shared_bytes(bytes)).unwrap());
    assert!(
        light.fraction == 1.0
            && (1..light.blocks_per_multiprocessor).contains(&heavy.blocks_per_multiprocessor)
    );
    assert_fails(Kernel::named("verse"), ErrorKind::InvalidArgument, &["`verse`"]);
    Ok(())
}

#[test]
fn ptx_from_a_newer_toolkit_runs() -> Result<()> {
    #[kernels(ptx = "kernels/loading/nvcc_13_5.ptx")]
    unsafe extern "C" {
        #[link_name = "square"]
        safe fn newer_square(#[len(x, y)] n: u32, x: &[f32], y: &mut [f32]);
    }
    let gpu = Gpu::auto()?;
    let mut y = gpu.zeros(2)?;
    newer_square(gpu.over(2), &gpu.upload(&[3.0, 4.0])?, &mut y)?;
    assert_eq!(y.to_vec()?, [9.0, 16.0]);
    Ok(())
}

#[test]
fn machine_code_is_unsupported_on_the_emulator() -> Result<()> {
    let gpu = Gpu::emulated()?;
    assert_fails(
        from_cubin(gpu.over(1), &mut gpu.zeros(1)?),
        ErrorKind::Unsupported,
        &["emulator needs PTX"],
    );
    Ok(())
}

#[test]
#[ignore = "needs a GPU of compute capability 9.0"]
fn gpu_starts_cubins_with_the_jit_turned_off() {
    isolated(
        |command| _ = command.env("CUDA_DISABLE_PTX_JIT", "1").env("CUDA_CACHE_DISABLE", "1"),
        || {
            let gpu = Gpu::open(0)?;
            let (one, mut out) = (gpu.grid(1, 1), gpu.zeros(3)?);
            which(one, &mut out)?;
            from_cubin(one, &mut out.slice_mut(1..))?;
            from_fatbin(one, &mut out.slice_mut(2..))?;
            assert_eq!(out.to_vec()?, [900; 3]);
            let from_ptx = plain::shape(one, &mut gpu.zeros(6)?).unwrap_err();
            assert_eq!(
                from_ptx.driver_name(),
                Some("CUDA_ERROR_JIT_COMPILATION_DISABLED"),
                "{from_ptx}"
            );
            Ok(())
        },
    );
}
