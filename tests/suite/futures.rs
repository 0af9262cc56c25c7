//! Futures, timeouts and callbacks.

use std::sync::mpsc::channel;
use std::time::Duration;

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::executor::block_on;

use crate::twins::*;

const PATIENCE: Duration = Duration::from_secs(60);

#[test]
fn done_waits_for_the_work_even_if_the_stream_is_gone() -> Result<()> {
    let stream = Gpu::auto()?.stream()?;
    slow_copy(stream.grid(1, 32), &stream.zeros(4)?, &mut stream.zeros(4)?, 5000)?;
    let (event, done) = (stream.event()?, stream.done());
    drop(stream);
    block_on(done)?;
    assert!(event.is_done()?);
    Ok(())
}

#[test]
fn a_download_has_the_values_at_its_place_in_the_program() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (other, mut x) = (gpu.stream()?, gpu.zeros(5000)?);
    slow_copy(gpu.grid(1, 256), &gpu.filled(5000, 1)?, &mut x, 2000)?;
    let (first, part) = (other.download(&x), other.download(&x.slice(1..3)));
    gpu.fill(&mut x, 2)?;
    let (second, none) = (gpu.download(&x), gpu.download(&x.slice(..0)));
    drop((x, gpu, other));
    assert_eq!((block_on(second)?, block_on(first)?), (vec![2; 5000], vec![1; 5000]));
    assert_eq!((block_on(part)?, block_on(none)?), (vec![1; 2], vec![]));
    Ok(())
}

#[test]
fn a_future_dropped_or_forgotten_in_mid_copy_exposes_nothing() -> Result<()> {
    let gpu = Gpu::auto()?;
    let other = gpu.stream()?;
    for abandon in [drop, std::mem::forget] {
        let mut slow = gpu.zeros(64)?;
        slow_copy(gpu.grid(1, 32), &gpu.filled(64, 1)?, &mut slow, 5000)?;
        abandon(gpu.download(&slow));
        drop(slow);
        // If it took over either block, the abandoned copy would land on its values.
        let successor = other.download(&other.filled(64, 2u32)?);
        other.sync().and_then(|()| gpu.sync())?;
        assert_eq!(block_on(successor)?, [2; 64]);
    }
    Ok(())
}

#[test]
fn callbacks_come_in_order_and_may_call_cudarun() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (sender, received) = channel();
    gpu.on_done(|_| std::panic::resume_unwind(Box::new(())))?;
    for number in 0..20u32 {
        let (x, sender) = (gpu.filled(1, number)?, sender.clone());
        gpu.on_done(move |outcome| sender.send(outcome.and_then(|()| x.to_vec())).unwrap())?;
    }
    for number in 0..20 {
        assert_eq!(received.recv_timeout(PATIENCE).unwrap()?, [number]);
    }
    Ok(())
}

#[test]
fn a_wait_that_times_out_can_be_made_again() -> Result<()> {
    let gpu = Gpu::auto()?;
    // Later waits complete after this callback, however fast the device is.
    let (release, released) = channel::<()>();
    gpu.on_done(move |_| _ = released.recv_timeout(PATIENCE))?;
    assert_fails(gpu.sync_timeout(Duration::from_millis(5)), ErrorKind::TimedOut, &["5ms"]);
    drop(release);
    gpu.sync_timeout(Duration::MAX)
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_waits_time_out_on_a_long_kernel_and_burn_no_core() -> Result<()> {
    // In hundredths of a second, for the whole process.
    let cpu_time = || {
        let stat = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
        let fields = stat.rsplit(')').next().unwrap().split_whitespace().skip(11).take(2);
        fields.map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
    };
    let gpu = Gpu::open(0)?;
    slow_copy(gpu.grid(1, 1), &gpu.zeros(1)?, &mut gpu.zeros(1)?, 600_000)?;
    let before = cpu_time();
    assert_fails(gpu.sync_timeout(Duration::from_millis(10)), ErrorKind::TimedOut, &[]);
    block_on(gpu.done())?;
    assert!(cpu_time() - before < 25, "{} ticks", cpu_time() - before);
    Ok(())
}

#[test]
fn a_callback_can_wait_for_any_stream() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (sender, receiver) = std::sync::mpsc::channel();
    let streams = [gpu.stream()?, gpu.stream()?];
    let both_inside = std::sync::Arc::new(std::sync::Barrier::new(2));
    for stream in &streams {
        let (streams, sender, both_inside) = (streams.clone(), sender.clone(), both_inside.clone());
        stream.on_done(move |_| {
            both_inside.wait();
            let waits = streams.iter().try_for_each(|stream| {
                let sevens = stream.filled(2, 7u32)?;
                stream.sync_timeout(Duration::from_secs(60))?;
                block_on(stream.done())?;
                block_on(stream.download(&sevens)).map(|found| assert_eq!(found, [7, 7]))
            });
            sender.send(waits).unwrap();
        })?;
    }
    (0..2).try_for_each(|_| receiver.recv_timeout(Duration::from_secs(120)).unwrap())
}

#[test]
fn a_wait_behind_a_slow_callback_says_so() -> Result<()> {
    let stream = Gpu::auto()?.stream()?;
    let (release, held) = std::sync::mpsc::channel::<()>();
    stream.on_done(move |_| _ = held.recv())?;
    stream.sync()?;
    assert_fails(
        stream.sync_timeout(Duration::ZERO),
        ErrorKind::TimedOut,
        &["is done", "`on_done`"],
    );
    drop(release);
    Ok(())
}
