//! Jumps over several levels, and more of them than a driver likes to nest.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

cases! {
    cases {
        macro_rules! twelve {
            ($each:ident, $base:expr) => {
                $each!($base); $each!($base + 1); $each!($base + 2); $each!($base + 3); $each!($base + 4); $each!($base + 5);
                $each!($base + 6); $each!($base + 7); $each!($base + 8); $each!($base + 9); $each!($base + 10); $each!($base + 11);
            };
        }
        macro_rules! many {
            ($each:ident) => {
                twelve!($each, 0); twelve!($each, 12); twelve!($each, 24); twelve!($each, 36); twelve!($each, 48);
                twelve!($each, 60); twelve!($each, 72); twelve!($each, 84); twelve!($each, 96); twelve!($each, 108);
            };
        }

        fn early(key: u32, words: &mut [u64; 4]) -> u32 {
            macro_rules! step {
                ($at:expr) => {
                    words[(key as usize + $at) % 4] += $at;
                    if key == $at { return $at * 3; }
                };
            }
            many!(step);
            1
        }
    }

    fn jumps_leave_any_number_of_levels(n, log) {
        let mut steps = 0u32;
        let found = 'outer: loop {
            'middle: for i in 0..n % 7 {
                'inner: for j in 0..(n + i) % 5 + 1 {
                    let kept = 'block: {
                        for k in 0..j + n % 3 {
                            steps += 1;
                            match noise(n, steps.into()) % 23 {
                                0 => break 'outer i * 100 + j,
                                1 => continue 'middle,
                                2 => break 'middle,
                                3 => continue 'inner,
                                4 => break 'inner,
                                5 => break 'block k,
                                6 if steps < 40 => continue 'outer,
                                7 if steps > 30 => return log.see(steps),
                                _ => {}
                            }
                        }
                        77
                    };
                    if steps < 100 {
                        log.see(kept);
                    }
                }
            }
            steps += 9;
            if steps > 60 {
                break 5;
            }
        };
        log.see((found, steps));
    }

    fn a_thread_keeps_what_its_last_round_made(n, log) {
        const STEPS: [u32; 7] = [5, 1, 4, 9, 2, 6, 3];
        let (mut low, mut high) = (n % 8, n / 2);
        let last = loop {
            let step = STEPS[(low + high) as usize % 7];
            if low >= high {
                break step * 100 + low;
            }
            (low, high) = (low + step, high - 1);
        };
        log.see([last, low, high]);
    }

    fn many_ways_out(n, log) {
        let mut words = [0; 4];
        log.see(early(2 * n, &mut words));
        for round in 0..n % 3 + 1 {
            macro_rules! skip {
                ($at:expr) => {
                    words[(n as usize + $at) % 4] ^= $at * 5;
                    if 2 * n + round == $at { continue; }
                };
            }
            many!(skip);
            words[0] += 1;
        }
        log.see(words);
    }
}

#[kernel]
fn spin(rounds: u32, out: &mut [u32]) {
    for (index, out) in grid::each(out) {
        let mut state = index as u32;
        for _ in 0..rounds {
            state = state.rotate_left(5).wrapping_mul(77).wrapping_add(7);
        }
        *out = state;
    }
}

/// Mesa's software driver ends a thread's loops after 65,535 rounds, and says nothing.
#[test]
fn a_long_loop_is_right_or_an_error() -> Result<()> {
    let gpu = Gpu::auto()?;
    for rounds in [20_000, 2_000_000] {
        let mut out = gpu.zeros::<u32>(2)?;
        spin(gpu.grid(1, 2), rounds, &mut out)?;
        let step = |state: u32, _| state.rotate_left(5).wrapping_mul(77).wrapping_add(7);
        match out.to_vec() {
            Ok(found) => assert_eq!(found, [0, 1].map(|first| (0..rounds).fold(first, step))),
            refused => {
                assert!(rounds > 65_535 && gpu.is_software() && !gpu.is_emulated());
                assert_fails(refused, ErrorKind::Unsupported, &["spin", "65,535"]);
            }
        }
    }
    Ok(())
}
