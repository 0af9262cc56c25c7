//! Segmented sorts.

use cudarun::Result;
use cudarun::algorithms::{self, SortOptions};

use super::records::Entry;
use super::{
    Key, LONG, STRIDE, TILES, WINDOW, assert_gathered, gpu, mixed, same_key, sorted_indices,
};
use crate::inputs::{around, random};

/// Segments of these lengths, from `first` on.
fn offsets(first: usize, lengths: &[usize]) -> Vec<usize> {
    lengths.iter().fold(vec![first], |mut offsets, len| {
        offsets.push(offsets[offsets.len() - 1] + len);
        offsets
    })
}

fn wanted<K: Key>(keys: &[K], offsets: &[usize], is_descending: bool) -> Vec<usize> {
    let mut indices: Vec<_> = (0..keys.len()).collect();
    for pair in offsets.windows(2) {
        let within = sorted_indices(&keys[pair[0]..pair[1]], is_descending);
        indices.splice(pair[0]..pair[1], within.iter().map(|index| index + pair[0]));
    }
    indices
}

/// There are `spare` keys before the segments, and as many after them.
fn check<K: Key, V: Key>(spare: usize, lengths: &[usize], is_descending: bool) -> Result<()> {
    let (gpu, offsets) = (gpu(), offsets(spare, lengths));
    let len = offsets[lengths.len()] + spare;
    let (keys, values) = (mixed::<K>(len, 1), random(len, 2, V::from_bits));
    let (mut sorted, mut moved) = (gpu.upload(&keys)?, gpu.upload(&values)?);
    let options = if is_descending { SortOptions::new().descending() } else { SortOptions::new() };
    options.segmented_sort_pairs(&gpu, &mut sorted, &mut moved, &gpu.upload(&offsets)?)?;
    let wanted = wanted(&keys, &offsets, is_descending);
    assert_gathered(&sorted.to_vec()?, &keys, &wanted, same_key);
    assert_gathered(&moved.to_vec()?, &values, &wanted, same_key);
    Ok(())
}

#[test]
fn many_tiny_and_empty_segments() -> Result<()> {
    check::<f32, u32>(0, &random(1500, 1, |bits| bits as usize % 9), false)?;
    check::<i64, u64>(3, &random(100, 2, |bits| bits as usize % 130), true)?;
    check::<u8, u32>(0, &[[0; 3000].as_slice(), &[5, 1, 2], &[0; 3000]].concat(), false)?;
    check::<u16, u32>(STRIDE + 5, &random(30, 4, |bits| bits as usize % 1200), false)?;
    check::<Entry, u16>(1, &[40, 0, 300], true)?;
    [&[][..], &[0], &[1]].into_iter().try_for_each(|lengths| {
        [0, 5].into_iter().try_for_each(|spare| check::<u32, u32>(spare, lengths, false))
    })
}

#[test]
fn segments_around_a_window_and_a_tile() -> Result<()> {
    // Each is the last to start in its run, and has just enough room in that window, or just too little.
    for len in around(&[WINDOW - STRIDE + 1, WINDOW]) {
        check::<i16, u32>(1, &[STRIDE - 2, len, 7], false)?;
    }
    check::<u32, u32>(0, &[STRIDE, STRIDE, 0, WINDOW, STRIDE - 1, WINDOW + 1], false)?;
    check::<half::f16, u32>(2, &[TILES[0], 9, TILES[0] + 1, LONG, 1], true)?;
    check::<i8, u64>(1, &[5, TILES[1] + 1, 30, 2 * TILES[1], 2], false)
}

#[test]
fn each_replay_takes_the_offsets_that_it_finds() -> Result<()> {
    let gpu = gpu();
    let (mut keys, mut offsets) = (gpu.zeros::<u16>(LONG)?, gpu.zeros::<u32>(4)?);
    let graph = gpu.capture(|stream| algorithms::segmented_sort(stream, &mut keys, &offsets))?;
    for (seed, ends) in [(1, [0, 10, 10, LONG]), (2, [5, 8500, LONG, LONG]), (3, [0, 1, 20, 300])] {
        let given = mixed(LONG, seed);
        keys.write(&given)?;
        offsets.write(&ends.map(|end| end as u32))?;
        graph.launch()?;
        assert_gathered(&keys.to_vec()?, &given, &wanted(&given, &ends, false), same_key);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_segments_of_every_size_at_once() -> Result<()> {
    let lengths = random(150, 3, |bits| bits as usize % (1 << ((bits >> 40) % 18)));
    check::<f32, u32>(7, &lengths, false)?;
    check::<i64, u64>(0, &lengths, true)?;
    check::<u8, u8>(0, &lengths, true)
}
