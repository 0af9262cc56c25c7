//! The safe casts between slices.

use cudarun::ErrorKind;
use cudarun::device::{CastError, cast_slice, cast_slice_mut, try_cast_slice, try_cast_slice_mut};
use cudarun::prelude::*;

#[kernel]
fn sum_words(bytes: &[u8], out: &mut [u32]) {
    out[0] = cast_slice::<u8, u32>(bytes).iter().fold(0, |sum, it| sum.wrapping_add(*it));
}

#[kernel]
fn double(y: &mut [f32]) {
    for (_, it) in grid::each(cast_slice_mut::<f32, F32x4>(y)) {
        *it = *it + *it;
    }
}

/// For each start and length, the words' sum or a code for the error.
#[kernel(block = 64)]
fn try_each(out: &mut [u32]) {
    let (room, me) = (shared::<[u8; 16]>(), thread::index());
    if let Some(byte) = room.get_mut(me) {
        *byte = me as u8;
    }
    block::sync();
    out[me] = match try_cast_slice::<u8, u32>(&room[me / 8..][..me % 8]) {
        Ok(words) => words.iter().sum(),
        Err(CastError::Misaligned) => 1,
        Err(CastError::LeftoverBytes) => 2,
    };
}

#[kernel]
fn own_variable(x: &mut [u32]) {
    let mut bytes = [1u8, 2, 3, 4, 5, 6, 7, x[0] as u8];
    if let Ok([a, b]) = try_cast_slice_mut::<u8, u32>(&mut bytes) {
        *a ^= *b;
    }
    x[0] = u32::from(bytes[3]);
}

#[test]
fn a_bad_cast_in_a_kernel_is_the_host_s_panic() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let words = [0x0102_0304u32, 0x10, 0x2000];
    let bytes: &[u8] = cast_slice(&words);
    let buffer = gpu.upload(bytes)?;
    let run = |part: std::ops::Range<usize>| {
        let mut out = gpu.zeros(1)?;
        sum_words(gpu.grid(1, 1), &buffer.slice(part), &mut out)?;
        out.to_vec()
    };
    assert_eq!(run(4..12)?, [0x2010]);
    assert_eq!(run(4..4)?, [0]);
    for part in [2..6, 4..11] {
        let error = run(part.clone()).unwrap_err();
        let panic = std::panic::catch_unwind(|| cast_slice::<u8, u32>(&bytes[part])).unwrap_err();
        let text = panic.downcast_ref::<String>().map(String::as_str);
        assert_eq!(error.kind(), ErrorKind::KernelPanic);
        assert!(
            error.to_string().contains(text.or(panic.downcast_ref().copied()).unwrap()),
            "{error}"
        );
        _ = gpu.sync();
    }
    Ok(())
}

#[test]
fn a_cast_to_vectors_moves_them_whole() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let mut y = gpu.upload(&(0..40).map(|it| it as f32).collect::<Vec<_>>())?;
    double(gpu.fitted(), &mut y)?;
    assert_eq!(y.to_vec()?, (0..40).map(|it| 2.0 * it as f32).collect::<Vec<_>>());
    let ptx = crate::ptx("casts::double");
    assert!(ptx.contains("ld.global.v4.f32") && ptx.contains("st.global.v4.f32"), "{ptx}");
    Ok(())
}

#[test]
fn the_try_form_tells_what_is_wrong() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(64)?;
    try_each(gpu.over(64), &mut out)?;
    let out = out.to_vec()?;
    assert_eq!(out[..8], [0, 2, 2, 2, 0x0302_0100, 2, 2, 2]);
    assert_eq!(out[8..32], [1; 24]);
    assert_eq!(out[36], 0x0706_0504);
    Ok(())
}

#[test]
fn a_variable_gets_the_alignment_that_a_cast_needs() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let mut x = gpu.upload(&[0x30])?;
    own_variable(gpu.grid(1, 1), &mut x)?;
    assert_eq!(x.to_vec()?, [0x34]);
    crate::assert_in_registers("casts::own_variable");
    Ok(())
}
