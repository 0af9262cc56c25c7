//! `#[unroll]` changes a loop's code, and never its result.

#![deny(unused)]

use cudarun::Result;
use cudarun::prelude::*;

use crate::{count, ptx};

#[kernels]
mod helpers {
    const PAIR: u8 = 2;

    pub fn mix<const N: usize>(x: &[u32], mut hash: u32) -> u32 {
        #[unroll(N)]
        for &value in x {
            hash = hash.rotate_left(5) ^ value;
        }
        hash
    }

    /// Every kind of loop and of exit.
    pub fn wander(x: &[u32], n: usize) -> [u32; 5] {
        let (mut i, mut odd) = (0, 0u32);
        #[unroll(PAIR + 1)]
        while i < n {
            i += 1;
            if x[i - 1] % 2 == 0 {
                continue;
            }
            odd = odd.wrapping_mul(3).wrapping_add(x[i - 1]);
        }
        let (mut value, mut steps) = (n as u32 + 1, 0);
        let steps = #[unroll(4)]
        loop {
            if value == 1 {
                break steps;
            }
            (value, steps) = (if value % 2 == 0 { value / 2 } else { 3 * value + 1 }, steps + 1);
        };
        let (mut nested, mut backwards) = (0u32, 0u32);
        #[unroll(2)]
        'rows: for row in 0..n {
            #[unroll(5)]
            for column in 0..row {
                match x[column] as usize + row {
                    13 => continue 'rows,
                    40 => break 'rows,
                    sum => nested = nested.wrapping_mul(7).wrapping_add(sum as u32),
                }
            }
        }
        #[unroll(7)]
        for i in (-3..n as i32).rev().step_by(2) {
            backwards = backwards.wrapping_mul(5).wrapping_add(i as u32);
        }
        let mut unknown = 0;
        #[unroll]
        for value in &x[..n] {
            unknown += value;
        }
        [odd, steps, nested, backwards, unknown]
    }
}

#[kernels(uses(helpers))]
mod loops {
    #[kernel]
    pub fn wander(x: &[u32], out: &mut [[u32; 5]]) {
        out[thread::index()] = helpers::wander(x, thread::index());
    }

    #[kernel]
    pub fn by_six(x: &[u32], out: &mut [u32]) {
        out[thread::index()] = helpers::mix::<6>(&x[..thread::index()], 1);
    }

    #[kernel]
    pub unsafe fn never(x: &[u32], out: &mut [u32]) {
        #[unroll(1)]
        for i in 0..4 {
            out[i] = x[i];
        }
    }

    #[kernel]
    pub unsafe fn all(x: &[u32], out: &mut [u32]) {
        #[unroll]
        for i in 0..300 {
            out[i] = x[i];
        }
    }

    #[kernel]
    pub unsafe fn search(x: &[u32], out: &mut [u32]) {
        let mut at = 0;
        #[unroll(3)]
        while at != 7 {
            at = x[at as usize];
            out[0] += 1;
        }
    }

    /// The hint is not for the loop that makes the iterator.
    #[kernel]
    pub unsafe fn after_another(x: &[u32], out: &mut [u32]) {
        #[unroll(1)]
        for i in 0..x[..4].iter().sum::<u32>() {
            out[i as usize] = i;
        }
    }

    #[kernel(block = 32)]
    pub fn uneven(totals: &mut [u32]) {
        #[unroll(4)]
        for round in 0..=thread::index() {
            atomic::max(&mut totals[round], warp::ballot(true).count_ones());
        }
    }
}

#[test]
fn results_are_the_hosts_for_any_number_of_rounds() -> Result<()> {
    let (gpu, x) = (Gpu::auto()?, (0..32).map(|i| i * i % 19).collect::<Vec<u32>>());
    let (mut wandered, mut mixed) = (gpu.zeros(32)?, gpu.zeros(32)?);
    loops::wander(gpu.grid(1, 32), &gpu.upload(&x)?, &mut wandered)?;
    loops::by_six(gpu.grid(1, 32), &gpu.upload(&x)?, &mut mixed)?;
    assert_eq!(wandered.to_vec()?, Vec::from_iter((0..32).map(|n| helpers::wander(&x, n))));
    assert_eq!(mixed.to_vec()?, Vec::from_iter((0..32).map(|n| helpers::mix::<6>(&x[..n], 1))));
    Ok(())
}

#[test]
fn a_loop_has_as_many_copies_as_it_asks_for() {
    // The seventh is for the rounds that are left over.
    assert_eq!(crate::general_ptx("loops::by_six").matches("ld.global").count(), 7);
    assert_eq!(count("loops::never", "ld.global"), 1);
    assert_eq!(count("loops::search", "ld.global.nc"), 3);
    assert_eq!(count("loops::after_another", "st.global"), 1);
    assert_eq!(count("loops::after_another", "nounroll"), 1);
    assert!(!ptx("loops::all").contains("bra"));
    for name in ["loops::by_six", "loops::never", "loops::search"] {
        assert!(ptx(name).contains(".pragma \"nounroll\""), "{name}");
    }
}

#[test]
fn lanes_with_different_numbers_of_rounds_stay_in_step() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut totals = gpu.zeros(32)?;
    loops::uneven(gpu.over(32), &mut totals)?;
    assert_eq!(totals.to_vec()?, (1..=32).rev().collect::<Vec<u32>>());
    Ok(())
}
