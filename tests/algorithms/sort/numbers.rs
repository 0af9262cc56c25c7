//! Whole buffers of numbers.

use cudarun::algorithms::{self, SortOptions};
use cudarun::{Gpu, Result, kernel};

use super::{
    Key, LONG, TILES, WINDOW, assert_gathered, gpu, mixed, same_key, skewed, sorted_indices,
};
use crate::inputs::{around, random};

fn check_keys<K: Key>(gpu: &Gpu, keys: &[K], is_descending: bool) -> Result<()> {
    let sort = if is_descending { algorithms::sort_descending } else { algorithms::sort };
    let mut sorted = gpu.upload(keys)?;
    sort(gpu, &mut sorted)?;
    assert_gathered(&sorted.to_vec()?, keys, &sorted_indices(keys, is_descending), same_key);
    Ok(())
}

fn check_pairs<K: Key, V: Key>(gpu: &Gpu, keys: &[K], is_descending: bool) -> Result<()> {
    let sort =
        if is_descending { algorithms::sort_pairs_descending } else { algorithms::sort_pairs };
    let (values, wanted) =
        (random(keys.len(), 9, V::from_bits), sorted_indices(keys, is_descending));
    let (mut sorted, mut moved) = (gpu.upload(keys)?, gpu.upload(&values)?);
    sort(gpu, &mut sorted, &mut moved)?;
    assert_gathered(&sorted.to_vec()?, keys, &wanted, same_key);
    assert_gathered(&moved.to_vec()?, &values, &wanted, same_key);
    Ok(())
}

fn check_type<K: Key>(lengths: &[usize]) -> Result<()> {
    let gpu = gpu();
    for &len in lengths {
        let keys = mixed::<K>(len, len as u64);
        check_keys(&gpu, &keys, false)?;
        check_pairs::<K, u32>(&gpu, &keys, true)?;
        check_pairs::<K, f64>(&gpu, &keys, false)?;
    }
    Ok(())
}

fn check_all_types(lengths: &[usize]) -> Result<()> {
    macro_rules! each {
        ($($ty:ty),*) => {$(check_type::<$ty>(lengths)?;)*};
    }
    each!(u8, i8, u16, i16, u32, i32, u64, i64, usize, isize, u128, i128);
    each!(half::f16, half::bf16, f32, f64);
    Ok(())
}

#[test]
fn every_type_of_key() -> Result<()> {
    check_all_types(&[300, TILES[0] + 50])
}

#[test]
fn lengths_around_each_block_and_tile() -> Result<()> {
    let gpu = gpu();
    for len in around(&[1, 9, 18, 288, 1024, WINDOW / 2, WINDOW, TILES[0], 2 * TILES[0]]) {
        check_pairs::<i16, u32>(&gpu, &mixed(len, 1), false)?;
    }
    around(&[2 * TILES[1]]).try_for_each(|len| check_pairs::<i16, u64>(&gpu, &mixed(len, 2), true))
}

fn check_skewed(len: usize) -> Result<()> {
    let gpu = gpu();
    skewed(len).iter().try_for_each(|keys| check_pairs::<u32, u32>(&gpu, keys, false))?;
    skewed(len).iter().try_for_each(|keys| check_keys::<f32>(&gpu, keys, true))
}

#[test]
fn equal_sorted_and_reversed_keys() -> Result<()> {
    [200, LONG].into_iter().try_for_each(check_skewed)
}

#[test]
fn a_range_of_bits() -> Result<()> {
    let gpu = gpu();
    for (len, bits) in [(500, 3..9), (LONG, 0..19), (LONG, 21..32), (LONG, 5..6), (LONG, 32..32)] {
        let keys = mixed::<u32>(len, 5);
        let counted = |&key: &u32| (u64::from(key) % (1 << bits.end)) >> bits.start;
        let counted: Vec<_> = keys.iter().map(counted).collect();
        for options in [(SortOptions::new(), false), (SortOptions::new().descending(), true)] {
            let (mut sorted, mut moved) = (gpu.upload(&keys)?, gpu.upload(&keys)?);
            options.0.bits(bits.clone()).sort_pairs(&gpu, &mut sorted, &mut moved)?;
            for found in [sorted.to_vec()?, moved.to_vec()?] {
                assert_gathered(&found, &keys, &sorted_indices(&counted, options.1), same_key);
            }
        }
    }
    Ok(())
}

#[test]
fn views_at_odd_offsets_on_another_stream() -> Result<()> {
    let gpu = gpu();
    for len in [100, LONG] {
        let (keys, values) = (mixed::<i16>(len + 4, 6), mixed::<u32>(len + 4, 7));
        let (mut sorted, mut moved) = (gpu.upload(&keys)?, gpu.upload(&values)?);
        let (mut some_keys, mut some_values) =
            (sorted.slice_mut(1..=len), moved.slice_mut(1..=len));
        algorithms::sort_pairs(&gpu.stream()?, &mut some_keys, &mut some_values)?;
        let inner = sorted_indices(&keys[1..=len], false).into_iter().map(|index| index + 1);
        let wanted: Vec<_> = [0].into_iter().chain(inner).chain(len + 1..len + 4).collect();
        assert_gathered(&sorted.to_vec()?, &keys, &wanted, same_key);
        assert_gathered(&moved.to_vec()?, &values, &wanted, same_key);
    }
    Ok(())
}

#[test]
fn each_replay_sorts_what_the_buffers_then_hold() -> Result<()> {
    let gpu = gpu();
    let (mut keys, mut indices) = (gpu.zeros::<i16>(LONG)?, gpu.zeros::<usize>(LONG)?);
    let graph = gpu.capture(|stream| {
        algorithms::argsort(stream, &keys, &mut indices)?;
        algorithms::sort(stream, &mut keys)
    })?;
    for seed in 0..3 {
        let given = mixed(LONG, seed);
        keys.write(&given)?;
        graph.launch()?;
        assert_eq!(indices.to_vec()?, sorted_indices(&given, false));
        assert_gathered(&keys.to_vec()?, &given, &indices.to_vec()?, same_key);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_many_tiles_at_once() -> Result<()> {
    check_all_types(&[150_001])?;
    check_skewed(500_001)
}

#[kernel]
fn scrambled(keys: &mut [u8]) {
    for (index, key) in grid::each(keys) {
        *key = (index as u8).wrapping_mul(37);
    }
}

/// Counts the keys that are not in a row of `each` zeros, `each` ones and so on.
#[kernel]
fn count_strays(keys: &mut [u8], each: usize, strays: &mut u64) {
    for (index, key) in grid::each(keys) {
        if *key as usize != index / each {
            atomic::add(strays, 1);
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_more_keys_than_32_bits_can_count() -> Result<()> {
    let (gpu, each) = (Gpu::open(0)?, (1 << 24) + 300_001);
    let (mut keys, mut strays) = (gpu.zeros(256 * each)?, gpu.zeros(1)?);
    scrambled(gpu.fitted(), &mut keys)?;
    algorithms::sort(&gpu, &mut keys)?;
    count_strays(gpu.fitted(), &mut keys, each, &mut strays)?;

    let (mut best, mut places) = (gpu.zeros(2)?, gpu.zeros::<usize>(2)?);
    algorithms::top_k(&gpu, &keys, &mut best, &mut places)?;
    assert_eq!(
        (best.to_vec()?, places.to_vec()?),
        (vec![255; 2], vec![255 * each, 255 * each + 1])
    );
    let error = algorithms::top_k(&gpu, &keys, &mut best, &mut gpu.zeros::<u32>(2)?).unwrap_err();
    assert!(error.to_string().contains("use `usize`"), "{error}");

    // The last segment is short, and the one before it is all the rest.
    scrambled(gpu.fitted(), &mut keys)?;
    let offsets = gpu.upload(&[0, 256 * (each - 1), 256 * each])?;
    algorithms::segmented_sort::<u8, usize>(&gpu, &mut keys, &offsets)?;
    let (mut long, mut short) = keys.split_at_mut(256 * (each - 1));
    count_strays(gpu.fitted(), &mut long, each - 1, &mut strays)?;
    count_strays(gpu.fitted(), &mut short, 1, &mut strays)?;
    assert_eq!(strays.to_vec()?, [0]);
    Ok(())
}
