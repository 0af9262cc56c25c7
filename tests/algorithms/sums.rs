//! Sums and prefix sums.

use std::fmt::Debug;

use cudarun::algorithms::{self, Summable};
use cudarun::half::{bf16, f16};
use cudarun::{ErrorKind, Gpu, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::random::digest;

use crate::inputs::{around, assert_same, floats, lengths, random, running};

/// The views start at `skip`, and the elements around the output must stay.
fn check<T>(gpu: &Gpu, all: &[T], skip: usize, add: fn(T, T) -> T) -> Result<()>
where
    T: Summable + Default + PartialEq + Debug,
{
    let (buffer, x) = (gpu.upload(all)?, &all[skip..]);
    let (view, inclusive) = (buffer.slice(skip..), running(x, T::default(), add));
    assert_eq!(algorithms::sum(gpu, &view)?, inclusive.last().copied().unwrap_or_default());

    let mut out = gpu.zeros(all.len() + 1)?;
    algorithms::inclusive_prefix_sum(gpu, &view, &mut out.slice_mut(skip..all.len()))?;
    let zeros = vec![T::default(); skip + 1];
    assert_same(&out.to_vec()?, &[&zeros[1..], &inclusive, &zeros[..1]].concat());
    algorithms::prefix_sum(gpu, &view, &mut out.slice_mut(skip..all.len()))?;
    let exclusive = [&zeros[..], &inclusive].concat();
    assert_same(&out.to_vec()?, &[&exclusive[..all.len()], &zeros[..1]].concat());
    Ok(())
}

#[test]
fn words_have_the_right_sums_at_each_length_and_offset() -> Result<()> {
    let gpu = Gpu::auto()?;
    for (len, skip) in lengths().flat_map(|len| [(len, 0), (len, 1 + len % 3)]) {
        check(&gpu, &random(len + skip, 1, |bits| bits as u32), skip, u32::wrapping_add)?;
    }
    Ok(())
}

#[test]
fn each_type_of_integer_wraps() -> Result<()> {
    let gpu = Gpu::auto()?;
    macro_rules! each {
        ($($ty:ident)*) => {$(
            for (len, skip) in [(0, 0), (4095, 0), (8193, 0), (9000, 1)] {
                let x = random(len, 2, |bits| (u128::from(bits) * u128::from(bits)) as $ty ^ bits as $ty);
                check(&gpu, &x, skip, $ty::wrapping_add)?;
            }
        )*};
    }
    each!(u8 i8 u16 i16 i32 u64 i64 usize isize u128 i128);
    Ok(())
}

#[test]
fn floats_that_do_not_round_have_a_loops_sums() -> Result<()> {
    let gpu = Gpu::auto()?;
    for (len, skip) in [(0, 0), (1, 0), (4097, 0), (10_000, 3)] {
        check(&gpu, &random(len, 3, |bits| f32::from(bits as i8)), skip, |a, b| a + b)?;
        check(&gpu, &random(len, 3, |bits| f64::from(bits as i32)), skip, |a, b| a + b)?;
    }
    Ok(())
}

#[test]
fn the_levels_of_the_tree_of_tiles_meet() -> Result<()> {
    let gpu = Gpu::auto()?;
    // A tile has 2,048 of these.
    for len in around(&[32 << 11]).chain([65 << 11]) {
        check(&gpu, &random(len, 4, u128::from), 0, u128::wrapping_add)?;
    }
    Ok(())
}

#[test]
fn halves_are_added_in_f32() -> Result<()> {
    let gpu = Gpu::auto()?;
    macro_rules! each {
        ($($ty:ident)*) => {$(
            let (x, mut sums) = (gpu.filled(9000, $ty::ONE)?, gpu.zeros(9000)?);
            assert_eq!(algorithms::sum(&gpu, &x)?, $ty::from_f32(9000.0));
            algorithms::prefix_sum(&gpu, &x, &mut sums)?;
            assert_same(&sums.to_vec()?, &Vec::from_iter((0..9000).map(|i| $ty::from_f32(i as f32))));
        )*};
    }
    each!(f16 bf16);
    Ok(())
}

#[test]
fn zeros_infinities_and_nans_are_as_in_the_standard_library() -> Result<()> {
    let gpu = Gpu::auto()?;
    let canonical = |it: f32| if it.is_nan() { f32::NAN.to_bits() } else { it.to_bits() };
    let mut late = vec![1.0; 9000];
    (late[5000], late[8500]) = (f32::INFINITY, f32::NEG_INFINITY);
    for x in
        [vec![], vec![-0.0; 5000], vec![-0.0, 0.0], vec![1.0, f32::NAN, 2.0], vec![1e-45; 9], late]
    {
        let (buffer, mut sums) = (gpu.upload(&x)?, gpu.zeros(x.len())?);
        assert_eq!(canonical(algorithms::sum(&gpu, &buffer)?), canonical(x.iter().sum()));
        algorithms::inclusive_prefix_sum(&gpu, &buffer, &mut sums)?;
        let wanted = Vec::from_iter(running(&x, -0.0, |a, b| a + b).into_iter().map(canonical));
        assert_same(&Vec::from_iter(sums.to_vec()?.into_iter().map(canonical)), &wanted);
        algorithms::prefix_sum(&gpu, &buffer, &mut sums)?;
        assert!(sums.to_vec()?.first().is_none_or(|first| first.to_bits() == 0));
    }
    Ok(())
}

/// The digest is the emulator's, and an H100's.
#[test]
fn floats_have_the_same_bits_on_every_device_and_at_any_offset() -> Result<()> {
    let (gpu, x) = (Gpu::auto()?, floats(140_000, 5));
    let exact = running(&Vec::from_iter(x.iter().copied().map(f64::from)), 0.0, |a, b| a + b);
    for skip in [0, 1] {
        let buffer = gpu.upload(&[&[0.0][..skip], &x].concat())?;
        let (view, mut sums) = (buffer.slice(skip..), gpu.zeros(x.len())?);
        algorithms::inclusive_prefix_sum(&gpu, &view, &mut sums)?;
        let mut all = sums.to_vec()?;
        assert!(all.iter().zip(&exact).all(|(&sum, exact)| (f64::from(sum) - exact).abs() < 0.1));
        let offsets = gpu.upload(&[0u32, 77, 139_000])?;
        algorithms::segmented_sum(&gpu, &view, &offsets, &mut sums.slice_mut(..2))?;
        all.extend(sums.slice(..2).to_vec()?.into_iter().chain([algorithms::sum(&gpu, &view)?]));
        assert_eq!(digest(all.iter().map(|sum| sum.to_bits().into())), 2_976_308_555);
    }
    Ok(())
}

#[test]
fn a_wrong_length_is_refused_and_changes_nothing() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (x, mut out) = (gpu.filled(3, 1u32)?, gpu.filled(2, 7)?);
    let kind = ErrorKind::InvalidArgument;
    assert_fails(algorithms::prefix_sum(&gpu, &x, &mut out), kind, &["`sums`", "2 and 3"]);
    assert_fails(algorithms::inclusive_prefix_sum(&gpu, &x, &mut out), kind, &["2 and 3"]);
    assert_fails(algorithms::sum_into(&gpu, &x, &mut out), kind, &["`sum_into`", "length is 2"]);
    assert_eq!(out.to_vec()?, [7, 7]);
    Ok(())
}
