//! Threads that wait for others of their own warp or block.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

#[kernels]
mod kernels {
    #[kernel]
    pub fn under_lock(totals: &mut [u32], rounds: u32) {
        let (lock, own) = (shared::<u32>(), &mut totals[block::idx().x as usize]);
        for round in 0..rounds {
            while atomic::compare_and_swap(lock, 0, 1) != 0 {}
            *own += thread::idx().x + round;
            grid::fence();
            atomic::store(lock, 0);
        }
    }

    /// The lock is given back inside the loop that takes it.
    #[kernel]
    pub fn unlock_on_leaving(total: &mut u32) {
        let lock = shared::<u32>();
        loop {
            if atomic::swap(lock, 1) == 0 {
                *total += 1;
                grid::fence();
                atomic::store(lock, 0);
                break;
            }
        }
    }

    /// The last thread goes first.
    #[kernel]
    pub fn backwards(order: &mut [u32], sums: &mut [u32]) {
        let (turn, own) = (shared::<u32>(), thread::idx().x);
        while atomic::load(turn) != block::dim().x - 1 - own {}
        order[own as usize] = atomic::add(turn, 1);
        sums[own as usize] = warp::sum(own) + block::count(own % 2 == 0);
    }

    /// Two threads in different branches take turns.
    #[kernel]
    pub fn rally(ball: &mut u32, other: u32, strokes: u32) {
        for stroke in 0..strokes {
            if thread::idx().x == 0 {
                while atomic::load(ball) != 2 * stroke + 1 {}
                atomic::add(ball, 1);
            } else if thread::idx().x == other {
                while atomic::load(ball) != 2 * stroke {}
                atomic::swap(ball, 2 * stroke + 1);
            }
        }
    }

    /// Its threads make different numbers of fences, before and after a barrier.
    #[kernel(block = 64)]
    pub fn fence_often(counts: &mut [u32]) {
        let own = thread::idx().x as usize;
        for turn in 0..2 {
            for _ in 0..own / 4 {
                counts[own ^ (turn * 63)] += 1;
                grid::fence();
            }
            block::sync();
        }
    }

    #[kernel(block = 64)]
    pub fn by_mail(mailboxes: &mut [u64], x: &[u32], out: &mut [u32]) {
        let own = thread::idx().x as usize;
        if own.is_multiple_of(2) {
            out[own] = grid::receive(mailboxes, 63 - own);
        } else {
            grid::send(mailboxes, own, x[own]);
        }
    }
}

#[test]
fn every_thread_of_a_block_gets_a_lock() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut totals = gpu.zeros::<u32>(3)?;
    kernels::under_lock(gpu.grid(3, 70), &mut totals, 3)?;
    assert_eq!(totals.to_vec()?, [3 * (69 * 70 / 2) + 3 * 70; 3]);
    let mut total = gpu.zeros::<u32>(1)?;
    kernels::unlock_on_leaving(gpu.grid(1, 96), &mut total)?;
    assert_eq!(total.to_vec()?, [96]);
    Ok(())
}

#[test]
fn threads_may_wait_for_later_ones() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut order, mut sums) = (gpu.zeros::<u32>(64)?, gpu.zeros::<u32>(64)?);
    kernels::backwards(gpu.grid(1, 64), &mut order, &mut sums)?;
    assert_eq!(order.to_vec()?, Vec::from_iter((0..64).rev()));
    assert_eq!(sums.to_vec()?, [[496 + 32; 32], [1520 + 32; 32]].concat());
    for other in [1, 9, 40] {
        let mut ball = gpu.zeros::<u32>(1)?;
        kernels::rally(gpu.grid(1, 64), &mut ball, other, 50)?;
        assert_eq!(ball.to_vec()?, [100]);
    }
    Ok(())
}

#[test]
fn no_thread_waits_for_mail_from_one_that_has_panicked() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (x, mut out) = (gpu.upload(&Vec::from_iter(0..64))?, gpu.zeros::<u32>(64)?);
    kernels::by_mail(gpu.grid(1, 64), &mut gpu.zeros(64)?, &x, &mut out)?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..64).map(|i| if i % 2 == 0 { 63 - i } else { 0 })));
    kernels::by_mail(gpu.grid(1, 64), &mut gpu.zeros(64)?, &x.slice(..63), &mut out)?;
    assert_fails(out.to_vec(), ErrorKind::KernelPanic, &["the len is 63 but the index is 63"]);
    Ok(())
}

#[test]
fn a_fence_waits_for_no_other_thread() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut counts = gpu.zeros::<u32>(64)?;
    kernels::fence_often(gpu.grid(1, 64), &mut counts)?;
    assert_eq!(counts.to_vec()?, [15; 64]);
    Ok(())
}
