//! `over`, `grid` and `shared_bytes`.

use cudarun::prelude::*;
use cudarun::{Attribute, ErrorKind, Result};
use cudarun_tests::assert_fails;

use crate::twins::*;

#[test]
fn grid_is_exact_for_any_integer_type() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(6)?;
    shape(gpu.grid((2u8, 3i64, 4usize), (5u32, 6)), &mut out)?;
    assert_eq!(out.to_vec()?, [2, 3, 4, 5, 6, 1]);
    shape(gpu.grid(7u64, 9i16), &mut out)?;
    assert_eq!(out.to_vec()?, [7, 1, 1, 9, 1, 1]);
    Ok(())
}

#[test]
fn over_reaches_every_cell_once() -> Result<()> {
    let gpu = Gpu::auto()?;
    for (w, h, d) in [(1, 1, 1), (1025, 1, 1), (33, 17, 1), (2, 300, 1), (5, 6, 7), (1, 1, 100)] {
        let mut cells = gpu.zeros((w * h * d) as usize)?;
        visit(gpu.over((w, h, d)), w, h, d, &mut cells)?;
        assert!(cells.to_vec()?.iter().all(|&visits| visits == 1), "{w} x {h} x {d}");
    }
    Ok(())
}

#[test]
fn over_takes_the_declared_block() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(6)?;
    bounded_shape(gpu.over(200), &mut out)?;
    assert_eq!(out.to_vec()?, [3, 1, 1, 96, 1, 1]);
    fixed_block(gpu.over((40, 9)), &mut out)?;
    assert_eq!(out.to_vec()?[..2], [16, 4]);

    // `matmul` requires `block.x == 64`.
    let (a, mut c) = (gpu.upload(&[1.0, 2.0, 3.0, 4.0])?, gpu.zeros(4)?);
    matmul(gpu.over(4), 2, 2, 2, &a, &a, &mut c)?;
    assert_eq!(c.to_vec()?, [7.0, 10.0, 15.0, 22.0]);
    Ok(())
}

#[test]
fn no_threads_is_no_launch() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(6)?;
    for launch in
        [gpu.over(0), gpu.over((5, 0)), gpu.grid(0, 32), gpu.grid((1, 1, 0), 32), gpu.grid(1, 0)]
    {
        shape(launch, &mut out)?;
    }
    assert_eq!(out.to_vec()?, [0; 6]);
    Ok(())
}

#[test]
fn a_shape_out_of_range_is_refused_and_never_truncated() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(6)?;
    for (launch, phrase) in [
        (gpu.over(-1), "(-1, 1, 1) is negative"),
        (gpu.grid((1u64 << 32) + 1, 1), "4294967297 blocks along x"),
        (gpu.grid((1, 65536), 1), "65536 blocks along y"),
        (gpu.grid(1, (1u64 << 32) + 32), "4294967328 threads along x"),
        (gpu.grid(1, (1, 1, 65)), "65 threads along z"),
        (gpu.grid(1, (64, 32)), "2048 threads"),
        (gpu.grid(1, 1025), "1025 threads along x"),
        (gpu.grid(1u32 << 31, 1), "2147483648 blocks along x"),
        (gpu.over(u64::MAX), "blocks along x"),
        (gpu.over(1u64 << 31), "#[large_grid]"),
        (gpu.over(1).shared_bytes((1u64 << 32) + 4), "4294967300 bytes"),
        (gpu.over(1).shared_bytes(-4), "`shared_bytes` is negative"),
    ] {
        assert_fails(shape(launch, &mut out), ErrorKind::InvalidLaunch, &["`shape`", phrase]);
    }
    assert_fails(
        bounded_shape(gpu.grid(1, 128), &mut out),
        ErrorKind::InvalidLaunch,
        &["at most 96"],
    );
    assert_fails(
        fixed_block(gpu.grid(1, 64), &mut out),
        ErrorKind::InvalidLaunch,
        &["built for [16, 4, 1]"],
    );
    assert_eq!(out.to_vec()?, [0; 6]);
    Ok(())
}

#[test]
fn shared_memory_is_opted_into_up_to_the_limit() -> Result<()> {
    const STATIC_BYTES: usize = 4096;
    let gpu = Gpu::auto()?;
    let most = gpu.attribute(Attribute::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as usize - STATIC_BYTES;
    // The second is over 48 KiB only with the static part.
    for bytes in [400, most.min((48 << 10) - 4), most] {
        let values: Vec<u32> = (0..bytes as u32 / 4).collect();
        let mut x = gpu.upload(&values)?;
        reverse(gpu.grid(1, 256).shared_bytes(bytes), &mut x)?;
        assert!(x.to_vec()?.iter().eq(values.iter().rev()));
    }
    let over = reverse(gpu.grid(1, 256).shared_bytes(most + 1), &mut gpu.zeros(1)?);
    assert_fails(
        over,
        ErrorKind::InvalidLaunch,
        &["4096 of static", &(most + STATIC_BYTES).to_string()],
    );
    Ok(())
}

#[test]
fn over_refuses_a_block_with_more_axes_than_it_was_given() -> Result<()> {
    #[kernel(block = (4, 2))]
    fn flat(visits: &mut [u32]) {
        atomic::add(&mut visits[0], 1);
    }
    #[kernel(block = (4, 1, 2))]
    fn deep(visits: &mut [u32]) {
        atomic::add(&mut visits[0], 1);
    }
    let (gpu, kind) = (Gpu::auto()?, ErrorKind::InvalidLaunch);
    let mut visits = gpu.zeros(1)?;
    assert_fails(flat(gpu.over(4), &mut visits), kind, &["[4, 2, 1]", "`over((width, height))`"]);
    assert_fails(deep(gpu.over((4, 1)), &mut visits), kind, &["along z", "height, depth))`"]);
    let tall = gpu.over((4, 2)).cluster((1, 1, 2));
    assert_fails(flat(tall, &mut visits), kind, &["its cluster is [1, 1, 2]"]);
    flat(gpu.over((4, 1)), &mut visits)?;
    deep(gpu.over((4, 1, 1)), &mut visits)?;
    assert_eq!(visits.to_vec()?, [16]);
    Ok(())
}
