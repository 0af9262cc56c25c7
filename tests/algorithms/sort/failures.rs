//! A sort that fails says why, and leaves its data as it was.

use cudarun::algorithms::{self, SortOptions};
use cudarun::{DeviceCopy, EmulatorOptions, ErrorKind, Result, Slice, Stream};

use super::{LONG, TILES, gpu, mixed};
use crate::inputs::random;

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.err().expect("it should fail");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
}

#[test]
fn wrong_arguments_are_refused() -> Result<()> {
    let gpu = gpu();
    let (mut keys, mut short) = (gpu.upload(&[3u32, 1, 2])?, gpu.zeros::<u32>(2)?);
    let (mut four, mut more) = (gpu.zeros::<u32>(4)?, gpu.zeros::<u32>(4)?);
    let (offsets, by) = (gpu.upload(&[0u32, 3])?, |bits| SortOptions::new().bits(bits));
    for (outcome, words) in [
        (algorithms::sort_pairs(&gpu, &mut keys, &mut short), "lengths are 2 and 3"),
        (algorithms::argsort(&gpu, &keys, &mut four), "lengths are 4 and 3"),
        (algorithms::segmented_sort_pairs(&gpu, &mut keys, &mut short, &offsets), "2 and 3"),
        (algorithms::segmented_sort(&gpu, &mut keys, &offsets.slice(..0)), "`offsets`"),
        (algorithms::top_k(&gpu, &keys, &mut short, &mut four), "lengths are 4 and 2"),
        (algorithms::top_k(&gpu, &keys, &mut more, &mut four), "cannot take 4 elements from 3"),
        (by(8..33).sort(&gpu, &mut keys), "within 0..32"),
        (by(0..8).sort(&gpu, &mut gpu.zeros::<f32>(2)?), "unsigned integer"),
    ] {
        assert_fails(outcome, ErrorKind::InvalidArgument, words);
    }
    assert_eq!(keys.to_vec()?, [3, 1, 2]);
    Ok(())
}

#[test]
fn bad_offsets_sort_nothing_and_fail_one_read() -> Result<()> {
    let (gpu, given) = (gpu(), mixed::<u32>(LONG, 1));
    let (mut keys, mut values) = (gpu.upload(&given)?, gpu.upload(&given)?);
    for (offsets, words) in [
        ([0, 9000, 20, 10], "`offsets[2]` is 20, which is less than the 9000 before it"),
        ([0, 50, 9000, 17_002], "`offsets[3]` is 17002, but there are only 17001 keys"),
        ([usize::MAX, 0, 5, 9], "`offsets[0]`"),
    ] {
        algorithms::segmented_sort_pairs(&gpu, &mut keys, &mut values, &gpu.upload(&offsets)?)?;
        assert_fails(keys.to_vec(), ErrorKind::KernelPanic, words);
        assert!(keys.to_vec()? == given && values.to_vec()? == given);
    }
    algorithms::segmented_sort(&gpu, &mut keys, &gpu.upload(&[0i32, 7, -1])?)?;
    assert_fails(keys.to_vec(), ErrorKind::KernelPanic, "`offsets[2]` is negative");
    assert!(keys.to_vec()? == given);
    Ok(())
}

#[test]
fn bad_offsets_fail_a_read_when_there_is_nothing_to_sort() -> Result<()> {
    let gpu = gpu();
    let (other, offsets) = (gpu.stream()?, gpu.upload(&[0u32, 9])?);
    for (given, options) in
        [(&[7u32][..], SortOptions::new()), (&[7, 5], SortOptions::new().bits(3..3))]
    {
        for (stream, read) in [(&*gpu, 0), (&other, 0), (&other, 1)] {
            let mut data = [gpu.upload(given)?, gpu.upload(given)?];
            let [keys, values] = &mut data;
            options.segmented_sort_pairs(stream, keys, values, &offsets)?;
            assert_fails(data[read].to_vec(), ErrorKind::KernelPanic, "`offsets[1]` is 9");
            assert_fails(stream.sync(), ErrorKind::KernelPanic, "`offsets[1]` is 9");
            assert!(data[0].to_vec()? == given && data[1].to_vec()? == given);
        }
    }
    Ok(())
}

/// Gives `sort` more and more memory, until it has enough.
fn starve<K: DeviceCopy + PartialEq, V: DeviceCopy + PartialEq>(
    keys: &[K],
    values: &[V],
    sort: impl Fn(&Stream, &mut Slice<K>, &mut Slice<V>, &Slice<u32>) -> Result<()>,
) -> Result<()> {
    let least = size_of_val(keys) + size_of_val(values) + 4096;
    for bytes in (least..).step_by(6000) {
        let gpu = EmulatorOptions::new().checks(false).memory(bytes).open()?;
        let (mut sorted, mut moved) = (gpu.upload(keys)?, gpu.upload(values)?);
        let Err(error) =
            sort(&gpu, &mut sorted, &mut moved, &gpu.upload(&[0, 99, keys.len() as u32])?)
        else {
            assert!(bytes > least && sorted.to_vec()? != keys);
            break;
        };
        assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}");
        assert!(sorted.to_vec()? == keys && moved.to_vec()? == values, "with {bytes} bytes");
    }
    Ok(())
}

#[test]
fn running_out_of_memory_changes_nothing() -> Result<()> {
    let keys = mixed::<u16>(TILES[0] + 200, 2);
    let (words, bytes) = (mixed::<u32>(keys.len(), 3), random(keys.len(), 4, |it| [it as u8; 7]));
    starve(&keys, &words, |stream, keys, values, _| algorithms::sort_pairs(stream, keys, values))?;
    starve(&keys, &bytes, |stream, keys, values, _| algorithms::sort_pairs(stream, keys, values))?;
    starve(&keys, &words, algorithms::segmented_sort_pairs)
}
