//! Histograms.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use cudarun::algorithms::{self, Binned};
use cudarun::half::{bf16, f16};
use cudarun::{ErrorKind, Gpu, Result};
use cudarun_tests::assert_fails;

use crate::inputs::{assert_same, random};

fn check<T>(gpu: &Gpu, x: &[T], range: RangeInclusive<T>, bins: usize) -> Result<()>
where
    T: Binned + Into<i128> + Debug,
{
    let (first, last) = ((*range.start()).into(), (*range.end()).into());
    let (mut wanted, mut counts) = (vec![0u32; bins], gpu.filled(bins, 9)?);
    for value in x.iter().map(|&it| it.into()).filter(|it| (first..=last).contains(it)) {
        wanted[((value - first) * bins as i128 / (last - first + 1)) as usize] += 1;
    }
    algorithms::histogram(gpu, &gpu.upload(x)?, range, &mut counts)?;
    assert_same(&counts.to_vec()?, &wanted);
    Ok(())
}

#[test]
fn integers_fall_in_exact_bins() -> Result<()> {
    let gpu = Gpu::auto()?;
    for len in [0, 1, 2047, 2048, 5001] {
        check(&gpu, &random(len, 1, |bits| bits as u8), 0..=255, 256)?;
        check(&gpu, &vec![0u32; len], 0..=9, 10)?;
    }
    for bins in [1, 7, 199, 1000] {
        check(&gpu, &random(2000, 2, |bits| bits as i8), -99..=99, bins)?;
        check(&gpu, &random(2000, 2, |bits| bits as i32 % 600), -490..=489, bins)?;
        check(&gpu, &random(2000, 2, |bits| bits as i64), i64::MIN..=i64::MAX, bins)?;
        let last = u64::MAX - 12_345;
        let edge = |bin| (u128::from(last) * bin / bins as u128) as u64;
        let edges = (0..=bins as u128).flat_map(|bin| [0, 1, 2].map(|up| edge(bin) + up));
        check(&gpu, &Vec::from_iter(edges), 0..=last, bins)?;
    }
    // Shared memory has no room for these.
    check(&gpu, &random(9000, 3, |bits| bits as u16), 0..=u16::MAX, 1 << 16)
}

#[test]
fn any_kind_of_range_and_of_count_serves() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (x, mut counts) = (gpu.upload(&[9u8, 0, 1, 128, 255, 4])?, gpu.filled(2, 9usize)?);
    algorithms::histogram(&gpu, &x.slice(1..), .., &mut counts)?;
    assert_eq!(counts.to_vec()?, [3, 2]);
    algorithms::histogram(&gpu, &x, 0..4, &mut counts)?;
    assert_eq!(counts.to_vec()?, [2, 0]);
    algorithms::histogram(&gpu, &x, 4..4, &mut counts)?;
    assert_eq!(counts.to_vec()?, [0, 0]);
    algorithms::histogram(&gpu, &x, .., &mut counts.slice_mut(..0))
}

#[test]
fn floats_on_an_edge_go_above_it() -> Result<()> {
    let gpu = Gpu::auto()?;
    let x = [-0.0, 0.0, 48.5, 49.0, 98.0, 147.0, -0.5, f32::NAN, f32::INFINITY];
    let mut counts = gpu.zeros::<u32>(3)?;
    macro_rules! each {
        ($($convert:expr),*) => {$(
            let buffer = gpu.upload(&x.map($convert))?;
            let [start, end] = [0.0, 147.0].map($convert);
            algorithms::histogram(&gpu, &buffer, start..end, &mut counts)?;
            assert_eq!(counts.to_vec()?, [3, 1, 1]);
            algorithms::histogram(&gpu, &buffer, start..=end, &mut counts)?;
            assert_eq!(counts.to_vec()?, [3, 1, 2]);
        )*};
    }
    each!(|it: f32| it, <f64 as From<f32>>::from, f16::from_f32, bf16::from_f32);
    // All are equal, so the range from the least to the greatest has no width.
    algorithms::histogram(&gpu, &gpu.filled(5, 2.0f32)?, 2.0..=2.0, &mut counts)?;
    assert_eq!(counts.to_vec()?, [5, 0, 0]);
    Ok(())
}

#[test]
fn a_wrong_range_is_refused_and_changes_nothing() -> Result<()> {
    let (gpu, kind) = (Gpu::auto()?, ErrorKind::InvalidArgument);
    let (x, mut counts) = (gpu.zeros::<f64>(3)?, gpu.filled(2, 7u32)?);
    assert_fails(
        algorithms::histogram(&gpu, &x, 2.0..1.0, &mut counts),
        kind,
        &["2.0..1.0", "swap"],
    );
    assert_fails(algorithms::histogram(&gpu, &x, 0.0.., &mut counts), kind, &["both its ends"]);
    assert_fails(algorithms::histogram(&gpu, &x, 0.0..f64::NAN, &mut counts), kind, &["NaN"]);
    assert_fails(algorithms::histogram(&gpu, &x, f64::MIN..f64::MAX, &mut counts), kind, &["wide"]);
    let (x, start) = (gpu.zeros::<u32>(3)?, 5);
    assert_fails(algorithms::histogram(&gpu, &x, start..1, &mut counts), kind, &["swap"]);
    assert_eq!(counts.to_vec()?, [7, 7]);
    Ok(())
}
