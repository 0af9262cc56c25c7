//! `select` and `unique`.

use std::fmt::Debug;

use cudarun::glam::{Vec3, Vec3A};
use cudarun::half::f16;
use cudarun::{DeviceCopy, ErrorKind, Gpu, Result, algorithms};
use cudarun_tests::assert_fails;

use crate::inputs::{assert_same, lengths, random};

#[derive(Clone, Copy, Debug, DeviceCopy, PartialEq)]
#[repr(C)]
struct Padded {
    kind: u8,
    weight: f32,
    mass: f64,
    id: u16,
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C, packed)]
struct Packed(u8, f32);

/// The views start at `skip`. The rest of the output must stay.
fn check<T: DeviceCopy + PartialEq + Debug>(
    gpu: &Gpu,
    x: &[T],
    flags: &[u8],
    skip: usize,
) -> Result<()> {
    let (buffer, marks, mut out) = (gpu.upload(x)?, gpu.upload(flags)?, gpu.upload(x)?);
    let (view, marks) = (buffer.slice(skip..), marks.slice(skip..));
    let kept = Vec::from_iter((skip..x.len()).filter(|&i| flags[i] != 0).map(|i| x[i]));
    assert_eq!(algorithms::select(gpu, &view, &marks, &mut out.slice_mut(skip..))?, kept.len());
    assert_same(&out.to_vec()?, &[&x[..skip], &kept, &x[skip + kept.len()..]].concat());
    Ok(())
}

fn check_unique<T: DeviceCopy + PartialEq + Debug>(gpu: &Gpu, x: &[T], skip: usize) -> Result<()> {
    let (buffer, mut out, mut wanted) = (gpu.upload(x)?, gpu.zeros(x.len())?, x[skip..].to_vec());
    wanted.dedup();
    let kept = algorithms::unique(gpu, &buffer.slice(skip..), &mut out)?;
    // Their text shows a NaN and the sign of a zero.
    let text = |all: &[T]| Vec::from_iter(all.iter().map(|it| format!("{it:?}")));
    assert_same(&text(&out.slice(..kept).to_vec()?), &text(&wanted));
    Ok(())
}

#[test]
fn any_share_of_any_length_is_kept_in_order() -> Result<()> {
    let gpu = Gpu::auto()?;
    let shares: [fn(u64) -> u8; 4] =
        [|_| 0, |_| 1, |bits| bits as u8 & 0x80, |bits| u8::from(bits % 999 == 0)];
    for (case, len) in lengths().enumerate() {
        for share in [shares[case % 4], shares[2]] {
            let len = len + case % 3;
            check(&gpu, &Vec::from_iter(0..len as u32), &random(len, 1, share), case % 3)?;
        }
    }
    check(&gpu, &Vec::from_iter(0..140_000u32), &random(140_000, 1, shares[2]), 0)
}

#[test]
fn elements_of_any_size_are_moved_whole() -> Result<()> {
    let (gpu, len) = (Gpu::auto()?, 4200);
    let flags = random(len, 2, |bits| bits as u8 % 3);
    for skip in [0, 1] {
        check(&gpu, &random(len, 3, |bits| bits as u8), &flags, skip)?;
        check(&gpu, &random(len, 3, |bits| bits as i16), &flags, skip)?;
        check(&gpu, &random(len, 3, |bits| bits as f64), &flags, skip)?;
        check(&gpu, &random(len, 3, |bits| !u128::from(bits)), &flags, skip)?;
        check(&gpu, &random(len, 3, u64::to_le_bytes), &flags, skip)?;
        check(&gpu, &random(len, 3, |bits| [bits as u8, 1, (bits >> 8) as u8]), &flags, skip)?;
        check(&gpu, &random(len, 3, |bits| Vec3::new(bits as f32, 1.0, 2.0)), &flags, skip)?;
        let padded = |bits| Padded { kind: bits as u8, weight: 1.0, mass: bits as f64, id: 7 };
        check(&gpu, &random(len, 3, padded), &flags, skip)?;
        check(&gpu, &vec![[0u32; 0]; len], &flags, skip)?;
    }
    Ok(())
}

#[test]
fn unique_keeps_what_dedup_does() -> Result<()> {
    let gpu = Gpu::auto()?;
    for len in [0, 1, 2, 4096, 4097, 9000] {
        check_unique(&gpu, &random(len, 4, |bits| bits as u32 % 2), len % 2)?;
        check_unique(&gpu, &vec![7u8; len], 0)?;
        check_unique(&gpu, &Vec::from_iter(0..len as i16), 0)?;
    }
    let float = |bits: u64| [0.0, -0.0, f32::NAN, f32::INFINITY, -1.0, 1.0][bits as usize % 6];
    check_unique(&gpu, &random(500, 5, float), 0)?;
    check_unique(&gpu, &random(500, 5, |bits| f64::from(float(bits))), 1)?;
    check_unique(&gpu, &random(500, 5, |bits| f16::from_f32(float(bits))), 1)?;
    check_unique(&gpu, &random(500, 5, |bits| u128::from(bits & 1) << 127), 0)?;
    check_unique(&gpu, &random(500, 5, |bits| [0, 0, bits as u8 & 0x80]), 1)?;
    check_unique(&gpu, &random(500, 5, |bits| Vec3A::new(1.0, 0.0, float(bits))), 0)?;
    check_unique(&gpu, &[[0u8; 0]; 5], 0)?;
    let padded = |bits: u64| {
        let (weight, mass) = (float(bits % 3), float((bits >> 8) % 2).into());
        Padded { kind: (bits >> 16) as u8 % 2, weight, mass, id: (bits >> 32) as u16 & 0x8000 }
    };
    check_unique(&gpu, &random(2000, 6, padded), 1)
}

#[test]
fn a_short_output_serves_if_the_kept_elements_fit() -> Result<()> {
    let (gpu, kind) = (Gpu::auto()?, ErrorKind::InvalidArgument);
    let (x, flags) = (gpu.upload(&[1, 1, 2, 3u32])?, gpu.upload(&[1, 0, 1, 1])?);
    let mut out = gpu.zeros(3)?;
    let phrases = ["keeps 3 elements", "room for 2"];
    assert_fails(algorithms::select(&gpu, &x, &flags, &mut out.slice_mut(..2)), kind, &phrases);
    assert_fails(algorithms::unique(&gpu, &x, &mut out.slice_mut(..2)), kind, &phrases);
    assert_fails(algorithms::select(&gpu, &x, &flags.slice(1..), &mut out), kind, &["3 and 4"]);
    assert_eq!(out.to_vec()?, [0; 3]);
    assert_eq!(algorithms::select(&gpu, &x, &flags, &mut out)?, 3);
    assert_eq!(out.to_vec()?, [1, 2, 3]);

    let (stream, mut count) = (gpu.stream()?, gpu.zeros(1)?);
    let (x, flags) = (gpu.zeros(9000)?, gpu.filled(9000, 1)?);
    algorithms::select_into(&stream, &x, &flags, &mut out, &mut count)?;
    assert_fails(count.to_vec(), ErrorKind::KernelPanic, &["9000 elements are kept"]);
    Ok(())
}

#[test]
fn unique_refuses_a_misaligned_float() -> Result<()> {
    let gpu = Gpu::auto()?;
    let outcome = algorithms::unique(&gpu, &gpu.filled(4, Packed(1, 2.0))?, &mut gpu.zeros(4)?);
    assert_fails(outcome, ErrorKind::InvalidArgument, &["Packed", "`cast`"]);
    Ok(())
}
