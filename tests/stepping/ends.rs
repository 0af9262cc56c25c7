//! Threads that return or panic while others go on to barriers and collectives.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

#[kernels]
mod kernels {
    /// Only a panic ends it.
    #[kernel]
    pub fn past_the_end(x: &mut [u32], rounds: u64) {
        for row in 0..rounds {
            for _ in 0..rounds {
                x[thread::idx().x as usize] += 1;
                assert!(x[thread::idx().x as usize] < 5 + thread::idx().x, "in row {row}");
                block::sync();
            }
        }
    }

    /// Each thread returns in a round of its own, and the loop has no other end.
    #[kernel]
    pub fn dwindle(seen: &mut [u32]) {
        let (x, y, z) = (thread::idx().x, thread::idx().y, thread::idx().z);
        let own = (z * block::dim().y + y) * block::dim().x + x;
        for round in 0.. {
            if round == own % 7 {
                return;
            }
            seen[own as usize] += block::count(true) + 1000 * warp::ballot(true).count_ones();
        }
    }

    /// The barrier waits until the other threads have ended.
    #[kernel]
    pub fn outlast(count: &mut u32, seen: &mut [u32], stay: u32) {
        let own = thread::idx().x;
        if own < stay {
            block::sync();
            seen[own as usize] = atomic::load(count);
        } else {
            atomic::add(count, 1);
        }
        seen[own as usize] += 1000;
    }

    /// Half of each warp is at the barrier, and the rest has work left.
    #[kernel]
    pub fn by_halves(out: &mut [u32], bit: u32) {
        let (own, cells) = (thread::idx().x as usize, shared::<[u32; 1024]>());
        let mut value = 7;
        if own & bit as usize == 0 {
            cells[own] = own as u32;
            block::sync();
            value = cells[own ^ 64];
        }
        out[own] = value;
    }
}

#[test]
fn a_loop_ends_once_all_its_threads_have_panicked() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut x = gpu.zeros::<u32>(40)?;
    kernels::past_the_end(gpu.grid(1, 40), &mut x, u64::MAX)?;
    assert_fails(x.to_vec(), ErrorKind::KernelPanic, &["in row 0"]);
    Ok(())
}

#[test]
fn counts_leave_out_those_that_have_returned() -> Result<()> {
    let gpu = Gpu::auto()?;
    for (x, y, z) in [(5, 3, 3), (32, 2, 1), (16, 16, 4), (3, 1, 1)] {
        let threads = x * y * z;
        let mut seen = gpu.zeros::<u32>(threads as usize)?;
        kernels::dwindle(gpu.grid(1, (x, y, z)), &mut seen)?;
        let weigh = |own: u32, round: u32| -> u32 {
            let staying = (0..threads).filter(|other| other % 7 > round);
            staying.map(|other| if other / 32 == own / 32 { 1001 } else { 1 }).sum()
        };
        let expected = (0..threads).map(|own| (0..own % 7).map(|round| weigh(own, round)).sum());
        assert_eq!(seen.to_vec()?, expected.collect::<Vec<u32>>());
    }
    Ok(())
}

#[test]
fn a_barrier_waits_for_threads_that_are_yet_to_end() -> Result<()> {
    let gpu = Gpu::auto()?;
    for stay in [5, 32, 70] {
        let mut seen = gpu.zeros::<u32>(96)?;
        kernels::outlast(gpu.grid(1, 96), &mut gpu.zeros(1)?, &mut seen, stay)?;
        let expected = (0..96).map(|own| if own < stay { 1096 - stay } else { 1000 });
        assert_eq!(seen.to_vec()?, Vec::from_iter(expected));
    }
    for bit in [1, 16, 32] {
        let mut out = gpu.zeros::<u32>(1024)?;
        kernels::by_halves(gpu.grid(1, 1024), &mut out, bit)?;
        assert_eq!(
            out.to_vec()?,
            Vec::from_iter((0..1024).map(|own| if own & bit == 0 { own ^ 64 } else { 7 }))
        );
    }
    Ok(())
}
