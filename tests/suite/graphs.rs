//! Capture and replay.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use cudarun::jit::Code;
use cudarun::prelude::*;
use cudarun::{Error, ErrorKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::executor::block_on;

use crate::twins::*;

#[test]
fn a_capture_runs_nothing_and_each_replay_sees_the_latest_input() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut x, mut sum) = (gpu.upload(&[1.0, 2.0])?, gpu.zeros(2)?);
    let graph = gpu.capture(|s| (0..3).try_for_each(|_| saxpy(s.over(2), 1.0, &x, &mut sum)))?;
    assert_eq!(sum.to_vec()?, [0.0; 2]);
    graph.launch()?;
    x.write(&[10.0, 20.0])?;
    graph.launch()?;
    assert_eq!(sum.to_vec()?, [33.0, 66.0]);
    gpu.capture(|_| Ok(()))?.launch()
}

#[test]
fn a_replay_is_ordered_against_other_streams() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (other, mut input, mut output) = (gpu.stream()?, gpu.zeros(8)?, gpu.zeros(8)?);
    let graph = gpu.capture(|s| slow_copy(s.grid(1, 32), &input, &mut output, 2000))?;
    slow_copy(other.grid(1, 32), &other.filled(8, 1)?, &mut input, 2000)?;
    graph.launch()?;
    other.fill(&mut input, 2)?;
    assert_eq!(other.duplicate(&output)?.to_vec()?, [1; 8]);
    Ok(())
}

#[test]
fn a_captured_buffer_or_module_may_be_dropped_before_the_replay() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (x, mut y) = (gpu.upload(&[3.0])?, gpu.zeros(1)?);
    let load = || gpu.load(&Code::ptx(include_str!("../kernels/plain.ptx")));
    let graph = gpu.capture(|s| {
        // Loading a module is when a dropped one would be unloaded.
        drop(load()?);
        let square = load()?.function::<(u32, &[f32], &mut [f32])>("square")?;
        // SAFETY: both have one element.
        unsafe { square.launch(s.over(1), 1, &x, &mut y) }
    })?;
    drop(x);
    gpu.trim(0)?;
    let _successors = [gpu.filled(1, 5.0f32)?, gpu.upload(&[7.0])?];
    graph.launch()?;
    drop((graph, gpu));
    assert_eq!(y.to_vec()?, [9.0]);
    Ok(())
}

#[test]
fn temporaries_are_set_up_by_each_replay() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (x, mut escaped, mut addresses) = (gpu.upload(&[2.0])?, None, Vec::new());
    let graph = gpu.capture(|s| {
        let mut latest = s.duplicate(&x)?;
        for _ in 0..6 {
            let mut next = s.filled(1, 1.0)?;
            saxpy(s.over(1), 2.0, &latest, &mut next)?;
            addresses.push(next.as_ptr());
            latest = next;
        }
        escaped = Some(latest);
        Ok(())
    })?;
    assert_eq!(addresses[2..], addresses[..4], "two blocks serve the whole chain");
    let escaped = escaped.unwrap();
    assert_eq!(escaped.to_vec()?, [0.0]);
    for _ in 0..3 {
        graph.launch()?;
        assert_eq!(escaped.to_vec()?, [191.0]);
    }
    Ok(())
}

#[test]
fn an_update_changes_later_replays_only() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (one, mut sum) = (gpu.upload(&[1.0])?, gpu.zeros(1)?);
    let mut graph = gpu.capture(|s| saxpy(s.over(1), 1.0, &one, &mut sum))?;
    graph.launch()?;
    drop(one);
    let ten = gpu.upload(&[10.0])?;
    assert!(graph.update(|s| saxpy(s.over(1), 2.0, &ten, &mut sum))?);
    graph.launch()?;
    assert!(!graph.update(|s| (0..2).try_for_each(|_| saxpy(s.over(1), 50.0, &ten, &mut sum)))?);
    graph.launch()?;
    let failed = graph.update(|s| s.zero(&mut sum).and(Err(Error::other("no"))));
    assert_fails(failed, ErrorKind::Other, &["no"]);
    graph.launch()?;
    assert_eq!(sum.to_vec()?, [2021.0]);
    Ok(())
}

#[test]
fn what_cannot_be_recorded_is_an_error_that_harms_nothing() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut x, pinned, event) = (gpu.zeros::<u32>(1)?, gpu.pinned::<u32>(1)?, gpu.event()?);
    let (earlier, mut kept) = (gpu.capture(|_| Ok(()))?, None);
    let graph = gpu.capture(|s| {
        let from_elsewhere = thread::scope(|scope| scope.spawn(|| s.sync()).join().unwrap());
        for outcome in [
            s.sync(),
            gpu.sync(),
            from_elsewhere,
            s.is_done().map(drop),
            s.event().map(drop),
            s.wait(&event),
            event.sync(),
            block_on(s.done()),
            block_on(s.download(&x)).map(drop),
            s.on_done(drop),
            s.upload(&[1u32]).map(drop),
            x.write(&[1]),
            x.to_vec().map(drop),
            pinned.host().map(drop),
            s.capture(|_| Ok(())).map(drop),
            earlier.launch(),
        ] {
            assert_fails(outcome, ErrorKind::InvalidArgument, &["in a capture"]);
        }
        kept = Some(s.clone());
        s.fill(&mut x, 7)
    })?;
    assert_fails(kept.unwrap().zero(&mut x), ErrorKind::InvalidArgument, &["has ended"]);
    catch_unwind(AssertUnwindSafe(|| gpu.capture(|_| std::panic::resume_unwind(Box::new(())))))
        .unwrap_err();
    graph.launch()?;
    assert_eq!(x.to_vec()?, [7]);
    Ok(())
}

#[test]
fn other_threads_work_is_not_recorded_and_they_may_share_a_graph() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (one, mut recorded, mut direct) = (gpu.upload(&[1.0])?, gpu.zeros(1)?, gpu.zeros(1)?);
    let graph = gpu.capture(|s| {
        let meanwhile = || {
            saxpy(gpu.over(1), 1.0, &one, &mut direct)?;
            gpu.pinned::<u8>(1).map(drop).and_then(|()| gpu.trim(0))?;
            direct.to_vec()
        };
        assert_eq!(thread::scope(|scope| scope.spawn(meanwhile).join().unwrap())?, [1.0]);
        saxpy(s.over(1), 1.0, &one, &mut recorded)
    })?;
    thread::scope(|scope| {
        (0..4).for_each(|_| _ = scope.spawn(|| (0..25).for_each(|_| graph.launch().unwrap())));
    });
    assert_eq!([recorded.to_vec()?, direct.to_vec()?], [[100.0], [1.0]]);
    Ok(())
}

#[test]
fn dot_shows_the_steps_and_their_buffers() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut x, mut y) = (gpu.zeros(2)?, gpu.zeros(2)?);
    let graph =
        gpu.capture(|s| s.fill(&mut x, 1.0).and_then(|()| square(s.grid(1, 32), &x, &mut y)))?;
    let expected = r#"digraph {
    step0 [shape=box, label="fill"];
    buffer0 [label="8 bytes"];
    step0 -> buffer0 [label="to"];
    step1 [shape=box, label="square\n[1, 1, 1] blocks of [32, 1, 1]"];
    step0 -> step1 [style=bold];
    buffer0 -> step1 [label="x"];
    buffer1 [label="8 bytes"];
    step1 -> buffer1 [label="y"];
}
"#;
    assert_eq!(graph.to_dot(), expected);
    Ok(())
}

#[kernel(block = 1)]
fn add_to(total: &mut [u32], more: &[u32]) {
    total[0] += more[0];
}

#[test]
fn work_on_the_stream_that_is_being_captured_is_recorded() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut total, same) = (gpu.zeros::<u32>(1)?, gpu.clone());
    let mut graph = gpu.capture(|s| {
        let mut step = gpu.filled(1, 1)?;
        add_to(s.over(1), &mut step, &same.filled(1, 1)?)?;
        add_to(gpu.over(1), &mut total, &step)
    })?;
    assert_eq!(total.to_vec()?, [0]);
    (0..3).try_for_each(|_| graph.launch())?;
    assert_eq!(total.to_vec()?, [6]);

    graph.update(|_| gpu.fill(&mut total, 9))?;
    assert_eq!(total.to_vec()?, [6]);
    graph.launch()?;
    add_to(gpu.over(1), &mut total, &gpu.filled(1, 1)?)?;
    assert_eq!(total.to_vec()?, [10]);
    Ok(())
}

#[test]
fn another_stream_cannot_run_ahead_of_recorded_work_that_it_needs() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (other, mut total) = (gpu.stream()?, gpu.zeros::<u32>(1)?);
    let graph = gpu.capture(|s| {
        add_to(s.over(1), &mut total, &other.filled(1, 4)?)?;
        let cure = ["`from` is written by the capture", "queue it on the capture's stream"];
        assert_fails(other.duplicate(&total), ErrorKind::InvalidArgument, &cure);
        Ok(())
    })?;
    graph.launch()?;
    assert_eq!(other.duplicate(&total)?.to_vec()?, [4]);
    Ok(())
}
