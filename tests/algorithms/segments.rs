//! Sums of segments.

use std::fmt::Debug;
use std::iter::Sum;

use cudarun::algorithms::{self, Count, Summable};
use cudarun::{ErrorKind, Gpu, Result};
use cudarun_tests::assert_fails;

use crate::inputs::{around, assert_same, random, running};

/// `lens` are those of what comes before the first segment, of each segment, and of what follows.
fn check<T, O>(gpu: &Gpu, lens: &[usize], item: fn(u64) -> T, offset: fn(usize) -> O) -> Result<()>
where
    T: Summable + Sum + PartialEq + Debug,
    O: Count,
{
    let mut ends = running(lens, 0, |a, b| a + b);
    let x = random(ends.pop().unwrap_or(0), 1, item);
    let wanted =
        Vec::from_iter(ends.windows(2).map(|it| x[it[0]..it[1]].iter().copied().sum::<T>()));
    let offsets = gpu.upload(&Vec::from_iter(ends.into_iter().map(offset)))?;
    let mut sums = gpu.filled(wanted.len(), item(1))?;
    algorithms::segmented_sum(gpu, &gpu.upload(&x)?, &offsets, &mut sums)?;
    assert_same(&sums.to_vec()?, &wanted);
    Ok(())
}

/// Mostly empty and short, with a few that span tiles.
pub fn mixed_lens(count: usize, seed: u64) -> Vec<usize> {
    random(count, seed, |bits| (bits >> 20) as usize % if bits % 300 == 0 { 9000 } else { 4 })
}

#[test]
fn segments_may_be_empty_short_or_long() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut cases = vec![vec![], vec![5], vec![0, 0], vec![3, 4], vec![0; 9000], vec![1; 5000]];
    // A tile has 3,840 items and offsets.
    cases.extend(around(&[3838, 3840, 7679]).map(|len| vec![0, len, 0, 2, 0]));
    cases.extend([vec![4000, 130_000, 1, 4000], mixed_lens(3000, 2), mixed_lens(3000, 3)]);
    cases.push([vec![0, 10], vec![0; 8000], vec![10, 0]].concat());
    for lens in cases {
        check(&gpu, &lens, |bits| u32::from(bits as u8), |at| at as u32)?;
    }
    Ok(())
}

#[test]
fn items_and_offsets_may_be_of_any_type() -> Result<()> {
    let (gpu, lens) = (Gpu::auto()?, mixed_lens(1000, 4));
    check(&gpu, &lens, |bits| bits as i8, |at| at)?;
    check(&gpu, &lens, |bits| bits as u16, |at| at as i32)?;
    check(&gpu, &lens, |bits| bits as i64, |at| at as i64)?;
    check(&gpu, &lens, u128::from, |at| at as u64)?;
    check(&gpu, &lens, |bits| f32::from(bits as i8), |at| at)?;
    check(&gpu, &lens, |bits| f64::from(bits as i32), |at| at as u32)?;
    check(&gpu, &[0, 3, 0, 90, 0], |bits| cudarun::half::f16::from(bits as i8), |at| at)
}

#[test]
fn wrong_offsets_are_named() -> Result<()> {
    let gpu = Gpu::auto()?;
    let x = gpu.filled(10_000, 1u32)?;
    let sum = |offsets: &[i32], segments| {
        let (stream, mut sums) = (gpu.stream()?, gpu.zeros(segments)?);
        algorithms::segmented_sum(&stream, &x, &gpu.upload(offsets)?, &mut sums)?;
        sums.to_vec()
    };
    let kind = ErrorKind::KernelPanic;
    assert_fails(sum(&[0, 9000, 5, 10_000], 3), kind, &["`offsets[2]` is 5", "9000 before it"]);
    assert_fails(sum(&[0, 10_001, 10_000], 2), kind, &["`offsets[1]` is 10001", "10000 elements"]);
    assert_fails(sum(&[-1, 5], 1), kind, &["`offsets[0]` is negative"]);
    assert_fails(sum(&random(9001, 5, |bits| bits as i32 % 12_000), 9000), kind, &["`offsets["]);
    assert_fails(sum(&[0, 5], 2), ErrorKind::InvalidArgument, &["needs 3 offsets", "has 2"]);
    assert_eq!(sum(&[0, 10_000], 1)?, [10_000]);
    Ok(())
}
