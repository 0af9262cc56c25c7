//! What tuning does to a device's buffers and streams.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::isolate::isolated;

/// It panics on a value of `limit` or more, once it has changed it.
#[kernel]
pub fn add(x: &mut [u32], amount: u32, limit: u32) {
    if let Some(x) = x.get_mut(thread::index()) {
        let old = *x;
        *x += amount;
        assert!(old < limit, "{old} is too much");
    }
}

#[kernel]
fn only_check(x: &[u32]) {
    assert!(x[0] == 0);
}

#[kernel]
fn race(x: &mut [u32]) {
    x[0] += thread::index() as u32;
}

#[kernel]
fn add_rows(x: ShapedMut<u32, 3>) {
    for (_, x) in grid::each(x) {
        *x += 1;
    }
}

/// Runs `body` on the device at hand, with nothing kept on disk.
macro_rules! on_any_device {
    (|$gpu:ident| $body:block) => {
        isolated(
            |command| _ = command.env("CUDARUN_TUNING", "off"),
            || {
                let $gpu = Gpu::auto()?;
                $body
                Ok(())
            },
        )
    };
}

#[test]
fn every_trial_starts_from_the_same_contents_and_leaves_them() {
    on_any_device!(|gpu| {
        let (mut x, mut y) = (gpu.filled(1000, 5u32)?, gpu.pinned::<u32>(1000)?);
        let mut calls = 0;
        let mut work = |s: &Stream, threads: u32| {
            calls += 1;
            add(s.grid(1000u32.div_ceil(threads), threads), &mut x, 1, 6)?;
            let mut temporary = s.duplicate(&x)?;
            add(s.over(1000), &mut temporary, 1, 7)?;
            s.copy(&temporary, &mut y)
        };
        let times = gpu.time_each(&[32, 2000, 256], &mut work)?;
        assert!(times[0].is_ok() && times[2].is_ok());
        assert_fails(times[1].clone(), ErrorKind::InvalidLaunch, &["2000 threads"]);
        assert_ne!(gpu.tune(1000, &[2000, 32, 256], &mut work)?, 2000);
        assert_eq!((calls, x.to_vec()?, y.to_vec()?), (6, vec![5; 1000], vec![0; 1000]));
    });
}

#[test]
fn the_answer_is_remembered_by_place_key_and_candidates() {
    on_any_device!(|gpu| {
        let (mut x, mut calls) = (gpu.zeros(8)?, Vec::new());
        for (key, candidates) in [(1, [8, 32]), (1, [8, 32]), (2, [8, 32]), (1, [8, 64])] {
            let mut count = 0;
            gpu.stream()?.run_tuned(key, &candidates, |s, threads| {
                count += 1;
                add(s.grid(1, threads), &mut x, 1, 99)
            })?;
            calls.push(count);
        }
        assert_eq!((calls, x.to_vec()?), (vec![3, 1, 3, 3], vec![4; 8]));

        fn generic<const MOST: u32>(gpu: &Gpu, x: &mut Slice<u32>) -> Result<u32> {
            gpu.tune(1, &[1, 2], |s, it| {
                add(s.grid(1, if it == MOST { 1 } else { 2000 }), x, 1, 99)
            })
            .inspect(|&best| assert_eq!(best, MOST))
        }
        generic::<1>(&gpu, &mut x).and(generic::<2>(&gpu, &mut x))?;
    });
}

#[test]
fn a_trial_that_panics_is_an_error_and_harms_nothing() {
    on_any_device!(|gpu| {
        let mut x = gpu.filled(64, 5u32)?;
        let outcome = gpu.tune((), &[9, 3], |s, limit| add(s.over(64), &mut x, 1, limit));
        assert_fails(outcome, ErrorKind::KernelPanic, &["a trial of 3", "5 is too much"]);
        assert_eq!(x.to_vec()?, [5; 64]);
        let outcome = gpu.tune((), &[1], |s, threads| only_check(s.over(threads), &x));
        assert_fails(outcome, ErrorKind::KernelPanic, &["a trial of 1"]);
        add(gpu.over(64), &mut x, 1, 9)?;
        assert_eq!(x.to_vec()?, [6; 64]);
        gpu.sync()?;
    });
}

#[test]
fn an_earlier_panic_is_neither_lost_nor_blamed_on_a_trial() {
    on_any_device!(|gpu| {
        let mut x = gpu.filled(1, 5u32)?;
        add(gpu.over(1), &mut x, 1, 0)?;
        let mut tune = || gpu.tune((), &[1], |s, amount| add(s.over(1), &mut x, amount, 99));
        let error = tune().unwrap_err();
        assert!(error.kind() == ErrorKind::KernelPanic && !error.to_string().contains("a trial"));
        tune()?;
        assert_fails(x.to_vec(), ErrorKind::KernelPanic, &["5 is too much"]);
    });
}

#[test]
fn the_emulator_checks_every_candidate() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let mut x = gpu.filled(1, 5u32)?;
    let outcome = gpu.tune((), &[1, 64], |s, threads| race(s.grid(1, threads), &mut x));
    assert_fails(outcome, ErrorKind::Sanitizer, &["a trial of 64"]);
    Ok(())
}

#[test]
fn the_rest_of_a_buffer_may_be_written_meanwhile() {
    on_any_device!(|gpu| {
        let mut x = gpu.zeros::<u32>(2 * 3 * 8)?;
        let (mut left, mut right) = x.shaped_mut([2, 3, 8]).split_at(2, 3);
        let (other, mut rounds) = (gpu.stream()?, 0);
        std::thread::scope(|scope| {
            let tuner = scope.spawn(|| {
                (0..10).try_for_each(|key| {
                    gpu.tune(key, &[8, 32], |s, n| add_rows(s.over(n), left.reborrow())).map(drop)
                })
            });
            while !tuner.is_finished() {
                add_rows(other.over(8), right.reborrow()).and(other.sync())?;
                rounds += 1;
            }
            tuner.join().unwrap()
        })?;
        assert_eq!(x.to_vec()?, [0, 0, 0, rounds, rounds, rounds, rounds, rounds].repeat(6));
    });
}

#[test]
fn what_could_not_be_undone_is_refused() {
    on_any_device!(|gpu| {
        let (mut x, other) = (gpu.zeros::<u32>(1)?, gpu.stream()?);
        let outcome = gpu.tune((), &[1], |_, it| add(other.over(1), &mut x, it, 9));
        assert_fails(outcome, ErrorKind::InvalidArgument, &["`x`", "another stream"]);
        let outcome = gpu.tune((), &[1], |_, it| x.write(&[it]));
        assert_fails(outcome, ErrorKind::InvalidArgument, &["a trial of 1", "host memory"]);
        // The stream that it was called on is the trial's too.
        gpu.tune((), &[1], |_, it| add(gpu.over(1), &mut x, it, 9))?;
        assert_eq!(x.to_vec()?, [0]);
    });
}

#[test]
fn there_must_be_a_candidate_that_runs() {
    on_any_device!(|gpu| {
        let mut x = gpu.zeros::<u32>(1)?;
        let mut tune = |all: &[u32]| gpu.tune((), all, |s, it| add(s.grid(1, it), &mut x, 1, 9));
        assert_fails(tune(&[]), ErrorKind::InvalidArgument, &["at least one"]);
        assert_fails(
            tune(&[2000, 3000]),
            ErrorKind::InvalidLaunch,
            &["no candidate", "2000 threads"],
        );
    });
}

#[test]
fn a_capture_takes_a_known_answer_and_starts_no_trial() {
    on_any_device!(|gpu| {
        let mut x = gpu.zeros::<u32>(1)?;
        let mut layer = |stream: &Stream| {
            stream.run_tuned((), &[1, 32], |s, it| add(s.grid(1, it), &mut x, 1, 9)).map(drop)
        };
        assert_fails(gpu.capture(&mut layer), ErrorKind::InvalidArgument, &["once before"]);
        layer(&gpu)?;
        gpu.capture(&mut layer)?.launch()?;
        assert_eq!(x.to_vec()?, [2]);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_prefers_the_candidate_that_does_less() {
    on_any_device!(|gpu| {
        assert!(!gpu.is_emulated());
        let mut x = gpu.zeros::<u32>(1 << 20)?;
        let mut work = |s: &Stream, launches: u32| {
            (0..launches).try_for_each(|_| add(s.over(1 << 20), &mut x, 1, 999))
        };
        assert_eq!(gpu.tune((), &[100, 1, 30], &mut work)?, 1);
    });
}
