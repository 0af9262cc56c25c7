//! The passes that merge branches and lengthen batches. Each kernel must give the host's results, and have the
//! instructions that its pass is for.

use cudarun::__private::compiled_ptx;
use cudarun::prelude::*;
use cudarun::{ErrorKind, Kernel};
use cudarun_tests::random::Random;

/// A module for each case, whose `work` thread `t` runs.
macro_rules! cases {
    ($($name:ident [$($text:literal: $count:expr),*] |$x:ident, $y:ident, $t:ident| $body:block)*) => {$(
        #[kernels]
        mod $name {
            pub fn work($x: &[u32], $y: &mut [u32], $t: usize) $body

            #[kernel(block = 32)]
            pub fn launch(x: &[u32], y: &mut [u32]) {
                work(x, y, thread::index());
            }
        }

        #[test]
        fn $name() -> cudarun::Result<()> {
            let ptx = compiled_ptx(Kernel::named(concat!(stringify!($name), "::launch"))?);
            $(assert_eq!(ptx.matches($text).count(), $count, "`{}` in {ptx}", $text);)*
            compare($name::work, |gpu, x, y| $name::launch(gpu.grid(1, THREADS), x, y))
        }
    )*};
}

const THREADS: usize = 32;

fn compare(
    host: fn(&[u32], &mut [u32], usize),
    launch: fn(&Gpu, &Slice<u32>, &mut Slice<u32>) -> cudarun::Result<()>,
) -> cudarun::Result<()> {
    let (gpu, mut random) = (Gpu::auto()?, Random(1));
    for len in [32, 33, 34, 35, 47, 64, 99, 128] {
        let x: Vec<_> = (0..len).map(|_| random.below(40) as u32).collect();
        let mut expected = vec![7; len];
        let mut y = gpu.upload(&expected)?;
        (0..THREADS).for_each(|t| host(&x, &mut expected, t));
        launch(&gpu, &gpu.upload(&x)?, &mut y)?;
        assert_eq!(y.to_vec()?, expected, "of {len} elements");
    }
    Ok(())
}

cases! {
    a_test_for_each_of_four_elements ["ld.global.nc.v4": 1, "st.global.v4": 1] |x, y, t| {
        let mut own = [0; 4];
        for k in 0..4 {
            if 4 * t + k < x.len() {
                own[k] = x[4 * t + k] + 1;
            }
        }
        for k in 0..4 {
            if 4 * t + k >= y.len() {
                return;
            }
            y[4 * t + k] = own[3 - k];
        }
    }

    tests_against_different_ends ["st.global.v4": 0] |x, y, t| {
        for k in 0..4 {
            if 4 * t + k < y.len() - k * k {
                y[4 * t + k] = x[t];
            }
        }
    }

    both_arms_store_to_one_place ["st.global.u32": 1] |x, y, t| {
        let mut at = t;
        #[unroll(1)]
        for to in y[t..].iter_mut().step_by(32) {
            if x[at] < 9 || x[at / 2] < x[at / 3] {
                *to = x[at / 2] / (x[at] | 1);
                at /= 2;
            } else {
                *to = x[at / 4] % x[at];
            }
        }
    }

    each_arm_stores_to_its_own_place ["st.global.u32": 2] |x, y, t| {
        #[unroll(1)]
        for [even, odd] in y.as_chunks_mut().0.iter_mut().skip(t).step_by(32) {
            if x[t] < 9 {
                *even = x[t / 2] / (x[t] | 1);
            } else {
                *odd = x[t / 4] % x[t];
            }
        }
    }

    arms_of_a_match_share_their_load ["ld.global.nc": 1] |x, y, t| {
        let (mut at, mut mark, mut rounds) = (t, None, 0);
        while rounds < x.len() as u32 {
            rounds += 1;
            match x.get(at) {
                Some(0..8) => (at, mark) = (at + 3, Some(at)),
                Some(&it) if it > rounds => at += 1,
                _ => {
                    let Some(back) = mark else { break };
                    at = back + 1;
                }
            }
        }
        y[t] = at as u32 * 100 + rounds;
    }

    a_tiny_round_has_long_batches ["ld.global.nc": 16 + 4 + 1] |x, y, t| {
        y[t] = x[t..].iter().fold(0, |hash, it| hash * 3 + it);
    }

    a_clamp_and_an_offset_need_no_check ["panic": 0] |x, y, t| {
        let (Some(own), Some(to)) = (x.get(t), y.get_mut(t)) else { return };
        *to = [3, 1, 4, 1, 5, 9, 2, 6][((*own as i32 - 20).clamp(-3, 4) + 3) as usize];
    }

    only_the_negative_zero_adds_nothing ["add.rn.f32": 2] |x, y, t| {
        let terms = [x[t], x[t / 2]].map(|it| f32::from_bits(it << 31));
        y[t] = terms.iter().sum::<f32>().to_bits() | (terms[0] + 0.0).to_bits() >> 1;
    }

    tuples_are_compared_without_selections ["xor.pred": 0, "not.b32": 0] |x, y, t| {
        let [a, b] = [t, 31 - t].map(|at| (x[at] % 2, !(x[at] / 2 % 2), !x[at]));
        y[t] = u32::from(a > b) + 2 * u32::from((a.0, a.2) <= (b.0, b.2));
    }

    an_inner_loop_keeps_apart_from_the_outer_ones_top ["pmevent": 1] |x, y, t| {
        let (mut at, mut hash) = (t, 1u32);
        'outer: while let Some(first) = x.get(at) {
            let own = first * hash;
            loop {
                hash = hash * 31 + if at % 2 == 0 { hash ^ at as u32 } else { own };
                at += 1;
                if at >= x.len() {
                    break 'outer;
                }
                if hash % 8 == 0 {
                    continue 'outer;
                }
            }
        }
        y[t] = hash;
    }
}

#[kernel(block = 32)]
fn one_short(x: &[u32], y: &mut [u32]) {
    let own = x[thread::index()] as i32;
    y[thread::index()] = [3, 1, 4, 1, 5, 9, 2, 6][(own.clamp(-3, 4) + 2) as usize];
}

#[test]
fn a_clamp_with_too_small_an_offset_keeps_its_check() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    one_short(gpu.grid(1, THREADS), &gpu.filled(THREADS, -9i32 as u32)?, &mut gpu.zeros(THREADS)?)?;
    assert_eq!(gpu.sync().unwrap_err().kind(), ErrorKind::KernelPanic);
    Ok(())
}
