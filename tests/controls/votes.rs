//! What collectives cost, and those that newer GPUs have an instruction for.

use cudarun::Result;
use cudarun::prelude::*;

use crate::{count, devices};

#[kernels]
mod votes {
    pub fn value(i: usize) -> i32 {
        (i as i32 * 37 % 11 - 5) << 28
    }

    #[kernel]
    pub fn words(gone: usize, out: &mut [[u32; 7]]) {
        let (i, own) = (thread::index(), value(thread::index()));
        if i != gone {
            out[i] = [
                warp::sum(own) as u32,
                warp::min(own) as u32,
                warp::max(own) as u32,
                warp::min(own as u32),
                block::max(own as u32),
                warp::match_any(own),
                warp::match_any((own as i64) << 32),
            ];
        }
    }

    #[kernel]
    pub fn by_hand(out: &mut [u32]) {
        let mut sum = 1 << warp::lane();
        for round in 0..5 {
            sum |= warp::shuffle_down(sum, 16 >> round);
        }
        out[thread::index()] = sum;
    }

    #[kernel(block = 256)]
    pub fn once(x: &mut [f32]) {
        x[thread::index()] = block::sum(x[thread::index()]);
    }

    fn total(x: f32) -> f32 {
        block::sum(x)
    }

    /// All these calls share one piece of shared memory.
    #[kernel]
    pub fn again(rounds: u32, x: &mut [f32]) {
        let mut sum = total(total(x[thread::index()]));
        (0..rounds).for_each(|_| sum = total(sum / 1024.0));
        x[thread::index()] = sum;
    }
}

#[test]
fn integers_are_reduced_and_matched_among_the_live_lanes() -> Result<()> {
    for gpu in devices() {
        let mut out = gpu.zeros(37)?;
        votes::words(gpu.grid(1, 37), 5, &mut out)?;
        let live = || (0..37).filter(|&i| i != 5);
        let out = out.to_vec()?;
        for i in live() {
            let lanes = || live().filter(|it| it / 32 == i / 32);
            let values = || lanes().map(votes::value);
            let same = lanes()
                .filter(|&it| votes::value(it) == votes::value(i))
                .map(|it| 1 << (it % 32))
                .sum();
            let wanted = [
                values().fold(0, i32::wrapping_add) as u32,
                values().min().unwrap() as u32,
                values().max().unwrap() as u32,
                values().map(|it| it as u32).min().unwrap(),
                live().map(|it| votes::value(it) as u32).max().unwrap(),
                same,
                same,
            ];
            assert_eq!(out[i], wanted, "thread {i}");
        }
    }
    assert_eq!(
        (count("votes::words", "redux.sync"), count("votes::words", "shfl.sync.down")),
        (5, 0)
    );
    Ok(())
}

#[test]
fn shuffles_in_a_row_count_the_lanes_once() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(43)?;
    votes::by_hand(gpu.grid(1, 43), &mut out)?;
    let wanted =
        (0..43).map(|i| u32::MAX << (i % 32) & if i < 32 { u32::MAX } else { (1 << 11) - 1 });
    assert_eq!(out.to_vec()?, Vec::from_iter(wanted));
    assert_eq!(count("by_hand", "vote.sync"), 1);
    Ok(())
}

#[test]
fn a_block_waits_for_the_last_call_only_if_there_was_one() -> Result<()> {
    assert_eq!(count("votes::once", "\tbar"), 1);
    let gpu = Gpu::auto()?;
    let mut x = gpu.filled(512, 1.0)?;
    votes::again(gpu.grid(1, 512), 3, &mut x)?;
    assert_eq!(x.to_vec()?, [512.0 * 64.0; 512]);
    Ok(())
}
