//! Copies of every size and shape.

use cudarun::prelude::*;
use cudarun::{ErrorKind, MemoryOptions, Result};
use cudarun_tests::assert_fails;

use crate::twins::*;

fn numbered(len: usize, first: u32) -> Vec<[u32; 3]> {
    (first..).take(len).map(|number| [number, !number, number.reverse_bits()]).collect()
}

/// The emulator copies directly unless it is told otherwise, so this is a new one.
fn open_with_staging() -> Result<Gpu> {
    let gpu = Gpu::auto()?;
    if !gpu.is_emulated() {
        return Ok(gpu);
    }
    let gpu = Gpu::emulated()?;
    MemoryOptions::new().copy_threads(3).apply(&gpu).map(|()| gpu)
}

#[test]
fn each_way_of_copying_meets_the_next_without_a_gap() -> Result<()> {
    let gpu = open_with_staging()?;
    let mut limits = vec![16 << 10, 256 << 10, 4 << 20];
    limits.extend((!gpu.is_emulated()).then_some(50 << 20));
    for len in limits.into_iter().flat_map(|bytes| [bytes / 12, bytes / 12 + 1]) {
        let (mut buffer, values) = (gpu.filled(len + 2, [9u32; 3])?, numbered(len, 1));
        buffer.slice_mut(1..=len).write(&values)?;
        assert!(buffer.slice(1..=len).to_vec()? == values, "{len}");
        let ends = [buffer.slice(..1).to_vec()?, buffer.slice(len + 1..).to_vec()?];
        assert_eq!(ends, [[[9; 3]]; 2]);
    }
    Ok(())
}

#[test]
fn a_large_copy_is_ordered_like_a_small_one() -> Result<()> {
    let gpu = Gpu::auto()?;
    let len = if gpu.is_emulated() { 1 << 10 } else { 4 << 20 };
    let (mut large, mut seen) = (gpu.filled(len, 1u32)?, gpu.zeros(4)?);
    slow_copy(gpu.stream()?.grid(1, 32), &large.slice(len - 4..), &mut seen, 20_000)?;
    large.write(&vec![2; len])?;
    slow_copy(gpu.grid(1, 32), &seen, &mut large.slice_mut(..4), 20_000)?;
    assert_eq!(large.to_vec()?[..5], [1, 1, 1, 1, 2]);
    Ok(())
}

#[test]
fn many_writes_behind_slow_work_each_arrive() -> Result<()> {
    let gpu = open_with_staging()?;
    // Of each size there are more than can be set aside at once.
    for (len, writes) in [(1000, 100), (50_000, 30)] {
        let (mut input, mut ends) = (gpu.zeros(len)?, gpu.zeros(writes)?);
        let values = numbered(len + writes, 0);
        slow_copy(gpu.grid(1, 32), &gpu.zeros(1)?, &mut gpu.zeros(1)?, 5000)?;
        for turn in 0..writes {
            input.write(&values[turn..turn + len])?;
            gpu.copy(&input.slice(len - 1..), &mut ends.slice_mut(turn..=turn))?;
        }
        assert_eq!(ends.to_vec()?, values[len - 1..][..writes]);
    }
    Ok(())
}

#[test]
fn a_rectangle_moves_between_any_pitches() -> Result<()> {
    let gpu = Gpu::auto()?;
    let image = gpu.upload(&(0..35).collect::<Vec<u8>>())?;
    let (mut tile, mut pinned) = (gpu.filled(11, 99)?, gpu.pinned(6)?);
    gpu.copy_2d(&image.slice(8..), 7, &mut tile.slice_mut(1..), 3, (2, 3))?;
    gpu.capture(|s| s.copy_2d(&tile.slice(1..), 3, &mut pinned, 2, (2, 3)))?.launch()?;
    assert_eq!(tile.to_vec()?, [99, 8, 9, 99, 15, 16, 99, 22, 23, 99, 99]);
    assert_eq!(*pinned.host()?, [8, 9, 15, 16, 22, 23]);

    gpu.copy_2d(&image, usize::MAX, &mut tile, usize::MAX, (3, 1))?;
    gpu.copy_2d(&image, 0, &mut tile, 0, (0, 9))?;
    assert_eq!(tile.slice(..4).to_vec()?, [0, 1, 2, 99]);
    for (pitch, height, phrase) in [
        (1, 2, "`to_pitch` is only 1"),
        (5, 3, "12 elements of `to`"),
        (2, usize::MAX, "of `from`"),
    ] {
        let outcome = gpu.copy_2d(&image, 7, &mut tile, pitch, (2, height));
        assert_fails(outcome, ErrorKind::InvalidArgument, &[phrase]);
    }
    Ok(())
}
