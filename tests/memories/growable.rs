//! A buffer that grows in place.

use cudarun::prelude::*;
use cudarun::{EmulatorOptions, ErrorKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::random::Random;
use cudarun_tests::reporting::{FATAL, increment};

#[test]
fn it_behaves_as_a_vec_does_over_several_streams() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (streams, random) = ([gpu.stream()?, gpu.stream()?, gpu.stream()?], &mut Random(1));
    let (mut buffer, mut model) = (gpu.growable::<u32>(1 << 28)?, Vec::new());
    let start = buffer.as_ptr();
    for step in 0..120 {
        let (stream, most) = (random.pick(&streams), *random.pick(&[5, 2000, 700_000]));
        let count = random.below(most);
        match random.below(6) {
            0 | 1 => {
                stream.resize(&mut buffer, count, step)?;
                model.resize(count, step);
            }
            2 => {
                stream.append(&mut buffer, &random.pick(&streams).filled(count, step)?)?;
                model.resize(model.len() + count, step);
            }
            3 => {
                let tail = model.len().saturating_sub(100);
                let old = stream.duplicate(&buffer.slice(tail..))?;
                increment(stream.over(old.len()), &old, &mut buffer.slice_mut(tail..))?;
                model[tail..].iter_mut().for_each(|value| *value += 1);
            }
            4 => {
                buffer.truncate(count);
                buffer.shrink_to_fit()?;
                model.truncate(count);
            }
            _ => assert!(buffer.to_vec()? == model, "at step {step}"),
        }
        assert_eq!((buffer.len(), buffer.as_ptr()), (model.len(), start));
        assert!(buffer.capacity() >= buffer.len());
    }
    assert!(buffer.to_vec()? == model);
    Ok(())
}

#[test]
fn a_graph_outlives_growth_and_keeps_its_memory() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut cache, ones) = (gpu.growable(1 << 24)?, gpu.filled(3, 1)?);
    gpu.resize(&mut cache, 3, 0)?;
    let graph = gpu.capture(|s| increment(s.over(3), &ones, &mut cache))?;
    graph.upload()?;
    gpu.resize(&mut cache, 1 << 20, 9)?;
    graph.launch()?;
    assert_eq!(cache.slice(..4).to_vec()?, [2, 2, 2, 9]);

    cache.truncate(0);
    assert_fails(cache.shrink_to_fit(), ErrorKind::InvalidArgument, &["drop the graph"]);
    graph.launch()?;
    gpu.resize(&mut cache, 2, 7)?;
    assert_eq!(cache.to_vec()?, [7, 7]);

    // The replay is still queued when its graph and its memory go.
    graph.launch()?;
    drop(graph);
    cache.truncate(0);
    cache.shrink_to_fit()?;
    assert_eq!(cache.capacity(), 0);
    let grown = gpu.capture(|s| s.resize(&mut cache, 5, 0));
    assert_fails(grown, ErrorKind::InvalidArgument, &["length in a capture"]);
    gpu.sync()
}

#[test]
fn it_may_be_dropped_with_work_queued() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut cache, mut out) = (gpu.growable(100)?, gpu.zeros(4)?);
    gpu.resize(&mut cache, 4, 5)?;
    let graph = gpu.capture(|s| increment(s.over(4), &cache, &mut out))?;
    drop(cache);
    gpu.memory()?;
    graph.launch()?;
    drop(graph);
    gpu.memory()?;
    assert_eq!(out.to_vec()?, [6; 4]);
    Ok(())
}

#[test]
fn a_replay_does_not_hide_a_panic_in_what_was_added_later() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut cache = gpu.growable(100)?;
    gpu.resize(&mut cache, 2, 0)?;
    let clear = gpu.capture(|s| s.zero(&mut cache))?;
    gpu.resize(&mut cache, 4, 0)?;
    increment(gpu.over(2), &gpu.filled(2, FATAL)?, &mut cache.slice_mut(2..))?;
    clear.launch()?;
    gpu.resize(&mut cache, 5, 0)?;
    assert_fails(cache.to_vec(), ErrorKind::KernelPanic, &[]);
    cache.truncate(0);
    gpu.resize(&mut cache, 1, 8)?;
    assert_eq!(cache.to_vec()?, [8]);
    Ok(())
}

#[test]
fn odd_elements_and_lengths_work() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
    #[repr(C, align(1024))]
    struct Aligned([u32; 256]);

    let gpu = Gpu::auto()?;
    let (mut aligned, mut nothings) = (gpu.growable(3)?, gpu.growable::<[u8; 0]>(9)?);
    gpu.resize(&mut aligned, 3, Aligned([4; 256]))?;
    assert_eq!((aligned.capacity(), aligned.to_vec()?), (3, vec![Aligned([4; 256]); 3]));
    gpu.resize(&mut nothings, 9, [])?;
    nothings.shrink_to_fit()?;
    assert_eq!((nothings.to_vec()?.len(), gpu.growable::<u8>(0)?.to_vec()?), (9, vec![]));

    let invalid = ErrorKind::InvalidArgument;
    assert_fails(gpu.resize(&mut nothings, 10, []), invalid, &["at most 9"]);
    assert_fails(aligned.reserve(usize::MAX), invalid, &["at most 3"]);
    assert_fails(gpu.growable::<u32>(usize::MAX), ErrorKind::OutOfMemory, &[]);
    Ok(())
}

#[test]
fn it_takes_only_the_memory_that_it_uses() -> Result<()> {
    let gpu = EmulatorOptions::new().memory(1 << 20).open()?;
    let (before, mut cache) = (gpu.memory()?.free, gpu.growable::<u8>(1 << 40)?);
    gpu.resize(&mut cache, 1000, 1)?;
    assert_fails(gpu.resize(&mut cache, 2 << 20, 2), ErrorKind::OutOfMemory, &["cannot allocate"]);
    assert_eq!((cache.to_vec()?, gpu.memory()?.free), (vec![1; 1000], before - 1000));
    drop(cache);
    assert_eq!(gpu.memory()?.free, before);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_memory_follows_the_length_and_a_failed_growth_takes_none() -> Result<()> {
    let gpu = Gpu::open(0)?;
    let total = gpu.memory()?.total;
    let mut cache = gpu.growable::<u8>(2 * total)?;
    gpu.resize(&mut cache, 1 << 30, 1)?;
    assert_fails(cache.reserve(total), ErrorKind::OutOfMemory, &["cannot allocate"]);
    assert_eq!((cache.capacity(), cache.slice((1 << 30) - 1..).to_vec()?), (1 << 30, vec![1]));
    cache.truncate(1);
    cache.shrink_to_fit()?;
    assert_eq!((cache.capacity(), cache.to_vec()?), (32 << 20, vec![1]));
    assert_fails(gpu.growable::<u8>(1 << 48), ErrorKind::OutOfMemory, &["addresses"]);
    Ok(())
}
