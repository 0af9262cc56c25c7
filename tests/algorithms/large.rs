//! Long inputs. Those of more elements than 32 bits can count take 13 GB.

use cudarun::{ErrorKind, Gpu, Result, algorithms};
use cudarun_tests::assert_fails;

use crate::inputs::{assert_same, random, running};

/// Past 4,096 tiles, a block of a reduction takes several. The emulator would take too long.
#[test]
#[ignore = "needs a GPU"]
fn gpu_algorithms_agree_on_long_random_input() -> Result<()> {
    let (gpu, x) = (Gpu::open(0)?, random(40_000_001, 1, |bits| bits as i32));
    let (buffer, mut out) = (gpu.upload(&x)?, gpu.zeros(x.len())?);
    let sums = running(&x, 0, i32::wrapping_add);
    assert_eq!(Some(&algorithms::sum(&gpu, &buffer)?), sums.last());
    assert_eq!(algorithms::argmin(&gpu, &buffer)?, (0..x.len()).min_by_key(|&i| x[i]));
    algorithms::inclusive_prefix_sum(&gpu, &buffer, &mut out)?;
    assert_same(&out.to_vec()?, &sums);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_algorithms_count_past_32_bits() -> Result<()> {
    let (gpu, len) = (Gpu::open(0)?, (1 << 32) + 70_001);
    let (mut x, mut out) = (gpu.filled(len, 1u8)?, gpu.zeros(len)?);
    let tail = |all: &cudarun::Slice<u8>, end: usize| all.slice(end - 4..end).to_vec();
    x.slice_mut(len - 4..).write(&[0, 200, 0, 3])?;
    let ones = len - 4;

    assert_eq!(algorithms::sum(&gpu, &x)?, (ones + 203) as u8);
    assert_eq!(algorithms::argmin(&gpu, &x)?, Some(ones));
    assert_eq!(algorithms::argmax(&gpu, &x)?, Some(ones + 1));
    assert_eq!(algorithms::max(&gpu, &x)?, Some(200));

    algorithms::prefix_sum(&gpu, &x, &mut out)?;
    assert_eq!(tail(&out, len)?, [0, 0, 200, 200].map(|more| (ones + more) as u8));
    let mut counts = gpu.zeros::<usize>(256)?;
    algorithms::histogram(&gpu, &out.slice(..ones), .., &mut counts)?;
    assert_eq!(
        counts.to_vec()?,
        Vec::from_iter((0..256).map(|value| (ones - value).div_ceil(256)))
    );
    algorithms::histogram(&gpu, &x, .., &mut counts)?;
    assert_eq!(counts.slice(..4).to_vec()?, [2, ones, 0, 1]);
    let outcome = algorithms::histogram(&gpu, &x, .., &mut gpu.zeros::<u32>(256)?);
    assert_fails(outcome, ErrorKind::InvalidArgument, &["`u64`"]);

    let mut sums = gpu.zeros(3)?;
    algorithms::segmented_sum(&gpu, &x, &gpu.upload(&[5, ones - 9, ones, len])?, &mut sums)?;
    assert_eq!(sums.to_vec()?, [(ones - 14) as u8, 9, 203]);

    assert_eq!(algorithms::select(&gpu, &x, &x, &mut out)?, ones + 2);
    assert_eq!(tail(&out, ones + 2)?, [1, 1, 200, 3]);
    assert_eq!(algorithms::unique(&gpu, &x, &mut out)?, 5);
    assert_eq!(tail(&out, 5)?, [0, 200, 0, 3]);
    Ok(())
}
