//! Captures, threads, and inputs that a panic has reached.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result, algorithms};
use cudarun_tests::assert_fails;

use crate::inputs::{assert_same, random, running};

#[kernel]
fn spoil(x: &mut [u32]) {
    assert!(x.is_empty(), "spoilt");
}

#[test]
fn each_replay_gives_the_results_for_its_own_input() -> Result<()> {
    let gpu = Gpu::auto()?;
    for len in [0, 100, 13_000] {
        let (mut x, mut flags) = (gpu.zeros::<u32>(len)?, gpu.zeros(len)?);
        let (mut sums, mut kept, mut distinct) =
            (gpu.zeros(len)?, gpu.zeros(len)?, gpu.zeros(len)?);
        let (mut values, mut places, mut bins) =
            (gpu.zeros(3)?, gpu.zeros(3)?, gpu.zeros::<u32>(4)?);
        let offsets = gpu.upload(&[len / 3, len])?;
        let graph = gpu.capture(|s| {
            algorithms::sum_into(s, &x, &mut values.slice_mut(0..1))?;
            algorithms::max_into(s, &x, &mut values.slice_mut(1..2))?;
            algorithms::segmented_sum(s, &x, &offsets, &mut values.slice_mut(2..))?;
            algorithms::inclusive_prefix_sum(s, &x, &mut distinct)?;
            algorithms::inclusive_prefix_sum(s, &distinct, &mut sums)?;
            algorithms::argmin_into(s, &x, &mut places.slice_mut(0..1))?;
            algorithms::select_into(s, &x, &flags, &mut kept, &mut places.slice_mut(1..2))?;
            algorithms::unique_into(s, &x, &mut distinct, &mut places.slice_mut(2..))?;
            algorithms::histogram(s, &x, 0..4, &mut bins)
        })?;
        for seed in 0..3 {
            let mut host = random(len, seed, |bits| bits as u32 % 7);
            x.write(&host)?;
            flags.write(&Vec::from_iter(host.iter().map(|&it| it as u8 % 2)))?;
            graph.launch()?;

            let greatest = host.iter().copied().max().unwrap_or(0);
            assert_eq!(
                values.to_vec()?,
                [host.iter().sum(), greatest, host[len / 3..].iter().sum()]
            );
            let add = u32::wrapping_add;
            assert_same(&sums.to_vec()?, &running(&running(&host, 0, add), 0, add));
            let counts =
                [0, 1, 2, 3].map(|bin| host.iter().filter(|&&it| it == bin).count() as u32);
            assert_eq!(bins.to_vec()?, counts);
            let least = (0..len).min_by_key(|&i| host[i]).unwrap_or(0);
            let odd = Vec::from_iter(host.iter().copied().filter(|it| it % 2 == 1));
            host.dedup();
            assert_eq!(places.to_vec()?, [least, odd.len(), host.len()]);
            assert_same(&kept.slice(..odd.len()).to_vec()?, &odd);
            assert_same(&distinct.slice(..host.len()).to_vec()?, &host);
        }
    }
    Ok(())
}

#[test]
fn a_form_that_waits_names_its_twin_in_a_capture() -> Result<()> {
    let (gpu, kind) = (Gpu::auto()?, ErrorKind::InvalidArgument);
    let (x, mut out) = (gpu.filled(5, 1u8)?, gpu.zeros(5)?);
    let graph = gpu.capture(|s| {
        assert_fails(algorithms::sum(s, &x), kind, &["`sum_into`", "in a capture"]);
        assert_fails(algorithms::argmax(s, &x), kind, &["`argmax_into`"]);
        assert_fails(algorithms::select(s, &x, &x, &mut out), kind, &["`select_into`"]);
        assert_fails(algorithms::unique(s, &x, &mut out), kind, &["`unique_into`"]);
        Ok(())
    })?;
    graph.launch()?;
    assert_eq!(out.to_vec()?, [0; 5]);
    Ok(())
}

#[test]
fn threads_may_share_a_stream_or_have_their_own() -> Result<()> {
    let gpu = Gpu::auto()?;
    let len = if gpu.is_software() { 9000 } else { 9_000_000 };
    let work = |stream: Stream, value: u64| -> Result<()> {
        let (x, mut sums) = (stream.filled(len, value)?, stream.zeros(len)?);
        for _ in 0..3 {
            algorithms::prefix_sum(&stream, &x, &mut sums)?;
            assert_eq!(algorithms::sum(&stream, &sums)?, value * (len * (len - 1) / 2) as u64);
        }
        Ok(())
    };
    let shared = gpu.stream()?;
    let streams = [shared.clone(), shared, gpu.stream()?, gpu.stream()?];
    std::thread::scope(|scope| {
        let start = |(stream, value)| scope.spawn(move || work(stream, value));
        let threads = Vec::from_iter(streams.into_iter().zip(1..).map(start));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

#[test]
fn a_panic_that_reached_the_input_reaches_each_result() -> Result<()> {
    let (gpu, kind) = (Gpu::auto()?, ErrorKind::KernelPanic);
    for len in [5, 13_000] {
        let (s, mut x, flags) = (gpu.stream()?, gpu.zeros(len)?, gpu.zeros(len)?);
        spoil(s.over(1), &mut x)?;
        assert_fails(algorithms::sum(&s, &x), kind, &["spoilt"]);
        assert_fails(algorithms::argmin(&s, &x), kind, &["spoilt"]);
        assert_fails(algorithms::select(&s, &x, &flags, &mut gpu.zeros(len)?), kind, &["spoilt"]);
        assert_fails(algorithms::unique(&s, &x, &mut gpu.zeros(len)?), kind, &["spoilt"]);
        let mut outs = [gpu.zeros(len)?, gpu.zeros(1)?, gpu.zeros(1)?];
        algorithms::prefix_sum(&s, &x, &mut outs[0])?;
        algorithms::segmented_sum(&s, &x, &gpu.upload(&[0, 1])?, &mut outs[1])?;
        algorithms::histogram(&s, &x, .., &mut outs[2])?;
        outs.iter().for_each(|out| assert_fails(out.to_vec(), kind, &["spoilt"]));
        // The scratch that they used is clean again.
        assert_eq!(algorithms::sum(&s, &gpu.filled(len, 1)?)?, len);
    }
    Ok(())
}
