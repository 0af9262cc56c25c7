//! Sorts, beside CUB's `DeviceRadixSort` and `DeviceSegmentedSort`. CUB has no top-k, so that is set beside its sort.

use std::cell::RefCell;

use cudarun::algorithms::{self, SortKey};
use cudarun::prelude::*;
use cudarun::raw::Use;
use cudarun::{Error, Result};
use cudarun_examples::Outcome;

use crate::contest::Bench;
use crate::peer::Peer;

const LARGE: usize = 1 << 26;

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Random,
    Equal,
    Sorted,
    /// One bit in eight is set.
    Sparse,
}

pub fn run(bench: &Bench, peer: &Peer) -> Outcome {
    for len in [1 << 10, 1 << 12, 1 << 16, 1 << 20, LARGE] {
        keys::<u32>(bench, peer, "", Input::Random, len)?;
        pairs::<u32>(bench, peer, len)?;
    }
    for (name, input) in
        [("equal ", Input::Equal), ("sorted ", Input::Sorted), ("sparse ", Input::Sparse)]
    {
        keys::<u32>(bench, peer, name, input, LARGE)?;
    }
    keys::<u64>(bench, peer, "", Input::Random, LARGE)?;
    pairs::<u64>(bench, peer, LARGE)?;
    for size in [8, 100, 1000, 3000, 50_000, 1_000_000] {
        segments(bench, peer, size)?;
    }
    [(10, 1 << 20), (10, LARGE), (10_000, LARGE)]
        .into_iter()
        .try_for_each(|it| top_k(bench, peer, it))
}

#[kernel]
fn random_words(words: &mut [u32], seed: u64, draws: u32) {
    for (index, word) in grid::each(words) {
        let mut random = Philox::new(seed, index as u64);
        *word = (0..draws).fold(u32::MAX, |all, _| all & random.next_u32());
    }
}

#[kernel]
fn find_difference(ours: &[u32], theirs: &mut [u32], differs: &mut u32) {
    for (index, word) in grid::each(theirs) {
        if *word != ours[index] {
            atomic::store(differs, 1);
        }
    }
}

fn make<K: SortKey>(gpu: &Gpu, input: Input, len: usize, seed: u64) -> Result<Buffer<K>> {
    let mut keys = gpu.zeros::<K>(len)?;
    let draws = match input {
        Input::Equal => 0,
        Input::Random | Input::Sorted => 1,
        Input::Sparse => 3,
    };
    random_words(gpu.fitted(), &mut keys.cast_mut()?, seed, draws)?;
    if input == Input::Sorted {
        algorithms::sort(gpu, &mut keys)?;
    }
    Ok(keys)
}

fn agree<K: SortKey>(gpu: &Gpu, ours: &Slice<K>, theirs: &mut Slice<K>) -> Result<()> {
    let mut differs = gpu.zeros(1)?;
    find_difference(gpu.fitted(), &ours.cast()?, &mut theirs.cast_mut()?, &mut differs)?;
    if differs.to_vec()? == [0] { Ok(()) } else { Err(Error::other("the result is not CUB's")) }
}

fn keys<K: SortKey>(bench: &Bench, peer: &Peer, what: &str, input: Input, len: usize) -> Outcome {
    let (gpu, ty) = (&bench.gpu, std::any::type_name::<K>());
    let Some(case) = bench.case(&format!("sort {what}{ty}"), len) else { return Ok(()) };
    let (given, cub) =
        (make::<K>(gpu, input, len, 1)?, peer.call(gpu, &format!("keys_{ty}"), len)?);
    let (keys, mut theirs) = (RefCell::new(gpu.zeros(len)?), gpu.zeros::<K>(len)?);
    bench.compare_after(
        (&case, len, true),
        &|stream| stream.copy(&given, &mut keys.borrow_mut()),
        &mut |stream| algorithms::sort(stream, &mut keys.borrow_mut()),
        // SAFETY: both have `len` keys.
        &mut |stream| unsafe {
            cub.queue(stream, [Use::read(&keys.borrow()), Use::write(&mut theirs)])
        },
    )?;
    let mut ours = given;
    algorithms::sort(gpu, &mut ours)?;
    Ok(agree(gpu, &ours, &mut theirs)?)
}

fn pairs<K: SortKey>(bench: &Bench, peer: &Peer, len: usize) -> Outcome {
    let (gpu, ty) = (&bench.gpu, std::any::type_name::<K>());
    let Some(case) = bench.case(&format!("sort_pairs {ty}"), len) else { return Ok(()) };
    let cub = peer.call(gpu, &format!("pairs_{ty}"), len)?;
    // Each buffer has the keys, and then the values.
    let given = make::<K>(gpu, Input::Random, 2 * len, 2)?;
    let (both, mut theirs) = (RefCell::new(gpu.zeros(2 * len)?), gpu.zeros::<K>(2 * len)?);
    let sort = |stream: &Stream, both: &mut Slice<K>| {
        let (mut keys, mut values) = both.split_at_mut(len);
        algorithms::sort_pairs(stream, &mut keys, &mut values)
    };
    bench.compare_after(
        (&case, len, true),
        &|stream| stream.copy(&given, &mut both.borrow_mut()),
        &mut |stream| sort(stream, &mut both.borrow_mut()),
        &mut |stream| {
            let (both, (mut sorted, mut moved)) = (both.borrow(), theirs.split_at_mut(len));
            let (keys, values) = both.split_at(len);
            let (sorted, moved) = (Use::write(&mut sorted), Use::write(&mut moved));
            // SAFETY: each has `len` elements.
            unsafe { cub.queue(stream, [Use::read(&keys), sorted, Use::read(&values), moved]) }
        },
    )?;
    let mut ours = given;
    sort(gpu, &mut ours)?;
    Ok(agree(gpu, &ours, &mut theirs)?)
}

fn segments(bench: &Bench, peer: &Peer, size: usize) -> Outcome {
    let (gpu, len) = (&bench.gpu, 1 << 24);
    let Some(case) = bench.case(&format!("segmented_sort by {size}"), len) else { return Ok(()) };
    let offsets: Vec<_> = (0..len).step_by(size).chain([len]).map(|it| it as u32).collect();
    let (given, offsets) = (make::<u32>(gpu, Input::Random, len, 3)?, gpu.upload(&offsets)?);
    let (keys, mut theirs) = (RefCell::new(gpu.zeros(len)?), gpu.zeros::<u32>(len)?);
    let cub = peer.call(gpu, &format!("segments_{size}"), len)?;
    // CUB waits for the device to tell it the segments' sizes, so no graph can hold it.
    bench.compare_after(
        (&case, len, false),
        &|stream| stream.copy(&given, &mut keys.borrow_mut()),
        &mut |stream| algorithms::segmented_sort(stream, &mut keys.borrow_mut(), &offsets),
        &mut |stream| {
            let (keys, sorted) = (keys.borrow(), Use::write(&mut theirs));
            // SAFETY: both have `len` keys, and the offsets are as many as it expects.
            unsafe { cub.queue(stream, [Use::read(&keys), sorted, Use::read(&offsets)]) }
        },
    )?;
    let mut ours = given;
    algorithms::segmented_sort(gpu, &mut ours, &offsets)?;
    Ok(agree(gpu, &ours, &mut theirs)?)
}

fn top_k(bench: &Bench, peer: &Peer, (k, len): (usize, usize)) -> Outcome {
    let Some(case) = bench.case(&format!("top_k {k} beside a sort"), len) else { return Ok(()) };
    let (gpu, cub) = (&bench.gpu, peer.call(&bench.gpu, "keys_u32", len)?);
    let (x, mut sorted) = (make::<u32>(gpu, Input::Random, len, 4)?, gpu.zeros::<u32>(len)?);
    let (mut best, mut indices) = (gpu.zeros(k)?, gpu.zeros::<u32>(k)?);
    bench.compare(
        &case,
        len,
        &mut |stream| algorithms::top_k(stream, &x, &mut best, &mut indices),
        // SAFETY: both have `len` keys.
        &mut |stream| unsafe { cub.queue(stream, [Use::read(&x), Use::write(&mut sorted)]) },
    )?;
    algorithms::sort(gpu, &mut best)?;
    Ok(agree(gpu, &best, &mut sorted.slice_mut(len - k..))?)
}
