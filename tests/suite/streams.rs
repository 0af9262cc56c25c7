//! Work on a buffer happens in program order, whichever streams and threads it is on.

use std::thread;
use std::time::Duration;

use cudarun::Result;
use cudarun::prelude::*;

use crate::twins::*;

/// Long enough that, on a GPU, work which failed to wait would finish first.
const SLOW: u32 = 5_000;
const LEN: usize = 64;

fn copy(stream: &Stream, from: &Slice<u32>, to: &mut Slice<u32>, micros: u32) -> Result<()> {
    slow_copy(stream.grid(1, 32), from, to, micros)
}

#[test]
fn a_reader_waits_for_a_writer_on_another_stream() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (a, b) = (gpu.stream()?, gpu.stream()?);
    let (source, mut middle, mut end) = (gpu.filled(LEN, 7)?, gpu.zeros(LEN)?, gpu.zeros(LEN)?);
    copy(&a, &source, &mut middle, SLOW)?;
    copy(&b, &middle, &mut end, 0)?;
    // The buffers keep them alive.
    drop((a, b, gpu));
    assert_eq!(end.to_vec()?, [7; LEN]);
    Ok(())
}

#[test]
fn a_writer_waits_for_every_reader() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (a, b, c) = (gpu.stream()?, gpu.stream()?, gpu.stream()?);
    for (a_micros, b_micros) in [(SLOW, 0), (0, SLOW)] {
        let (mut shared, mut seen_by_a, mut seen_by_b) =
            (gpu.filled(LEN, 1)?, a.zeros(LEN)?, b.zeros(LEN)?);
        copy(&a, &shared, &mut seen_by_a, a_micros)?;
        copy(&b, &shared, &mut seen_by_b, b_micros)?;
        c.fill(&mut shared, 2)?;
        assert_eq!(
            [shared.to_vec()?, seen_by_a.to_vec()?, seen_by_b.to_vec()?],
            [[2; LEN], [1; LEN], [1; LEN]]
        );
    }
    Ok(())
}

#[test]
fn a_host_write_waits_for_every_reader() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (other, mut shared) = (gpu.stream()?, gpu.upload(&[1; LEN])?);
    let (mut first, mut second) = (gpu.zeros(LEN)?, other.zeros(LEN)?);
    copy(&gpu, &shared, &mut first, 0)?;
    copy(&other, &shared, &mut second, SLOW)?;
    shared.write(&[2; LEN])?;
    assert_eq!([first.to_vec()?, second.to_vec()?], [[1; LEN]; 2]);
    Ok(())
}

#[test]
fn a_dropped_buffer_is_not_reused_while_another_stream_reads_it() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (other, source, mut seen) = (gpu.stream()?, gpu.filled(LEN, 1)?, gpu.zeros(LEN)?);
    copy(&other, &source, &mut seen, SLOW)?;
    drop(source);
    let _successors = [gpu.filled(LEN, 2u32)?, gpu.upload(&[3u32; LEN])?];
    assert_eq!(seen.to_vec()?, [1; LEN]);
    Ok(())
}

#[test]
fn a_raw_pointer_in_an_argument_is_ordered_like_its_buffer() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (other, buffer) = (gpu.stream()?, gpu.upload(&[1.0f32; 4])?);
    let span = Span { data: buffer.as_ptr().wrapping_add(1), len: 2 };
    // SAFETY: the span lies in `buffer`.
    unsafe {
        slow_double(gpu.grid(1, 32), span, SLOW)?;
        slow_double(other.grid(1, 32), span, SLOW)?;
    }
    assert_eq!(buffer.to_vec()?, [1.0, 4.0, 4.0, 1.0]);
    Ok(())
}

#[test]
fn three_threads_allocate_launch_and_drop() -> Result<()> {
    fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
        thread::scope(|scope| scope.spawn(work).join().unwrap())
    }
    let gpu = elsewhere(Gpu::auto)?;
    let (x, mut y) = elsewhere(|| Result::<_>::Ok((gpu.upload(&[3.0])?, gpu.zeros(1)?)))?;
    elsewhere(|| square(gpu.over(1), &x, &mut y))?;
    elsewhere(|| drop((x, gpu)));
    assert_eq!(y.to_vec()?, [9.0]);
    Ok(())
}

#[test]
fn threads_share_buffers_in_either_order_without_deadlock() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (a, b) = (gpu.upload(&[2.0])?, gpu.upload(&[3.0])?);
    let run = |first: &Slice<f32>, second: &Slice<f32>| -> Result<f32> {
        let (mut product, mut sum) = (gpu.zeros(1)?, gpu.zeros(1)?);
        for _ in 0..100 {
            matmul(gpu.stream()?.over(1), 1, 1, 1, first, second, &mut product)?;
            saxpy(gpu.over(1), 1.0, &product, &mut sum)?;
        }
        Ok(sum.to_vec()?[0])
    };
    thread::scope(|scope| {
        let threads =
            [(&a, &b), (&b, &a), (&a, &b), (&b, &a)].map(|(x, y)| scope.spawn(|| run(x, y)));
        assert_eq!(threads.map(|thread| thread.join().unwrap().unwrap()), [600.0; 4]);
    });
    Ok(())
}

#[test]
fn events_mark_and_time_work() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (other, source, mut target) = (gpu.stream()?, gpu.zeros(LEN)?, gpu.zeros(LEN)?);
    let start = gpu.event()?;
    let elapsed = gpu.time(|stream| copy(stream, &source, &mut target, SLOW))?;
    copy(&gpu, &source, &mut target, SLOW)?;
    let end = gpu.event()?;
    other.wait(&end)?;
    other.sync()?;
    assert!(end.is_done()? && gpu.is_done()?);
    assert!(Duration::ZERO < elapsed && elapsed <= end.since(&start)?);
    assert_eq!(start.since(&end)?, Duration::ZERO);
    Ok(())
}

#[test]
fn a_closure_carries_its_own_error_out() -> Result<()> {
    let error = Gpu::auto()?
        .time(|_| "x".parse::<u8>().map(drop).map_err(cudarun::Error::other))
        .unwrap_err();
    assert_eq!(error.kind(), cudarun::ErrorKind::Other);
    assert_eq!(error.downcast_ref(), "x".parse::<u8>().err().as_ref());
    Ok(())
}

#[test]
fn priorities_are_held_to_the_devices_range() -> Result<()> {
    let gpu = Gpu::auto()?;
    let urgent = gpu.stream_with_priority(u32::MAX)?;
    assert_eq!((gpu.priority(), urgent.priority()), (0, gpu.max_priority()));
    assert_eq!(urgent.filled(2, 1)?.to_vec()?, [1, 1]);
    Ok(())
}

#[test]
fn work_is_not_lost_while_another_thread_syncs_its_stream() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (other, one, mut sum) = (gpu.stream()?, gpu.upload(&[1.0])?, gpu.zeros(1)?);
    thread::scope(|scope| {
        let adder = scope.spawn(|| {
            for round in 1..=200 {
                (0..3).try_for_each(|_| saxpy(gpu.grid(1, 1), 1.0, &one, &mut sum))?;
                assert_eq!(other.duplicate(&sum)?.to_vec()?, [3.0 * round as f32]);
            }
            Ok(())
        });
        while !adder.is_finished() {
            gpu.sync()?;
        }
        adder.join().unwrap()
    })
}
