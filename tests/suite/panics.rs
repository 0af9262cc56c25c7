//! Who hears of a kernel's panic, and who does not.

use cudarun::prelude::*;
use cudarun::{DeviceKind, ErrorKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::executor::block_on;

use crate::twins::*;

const LEN: usize = 200;

#[track_caller]
fn assert_panicked<T>(outcome: Result<T>) {
    assert_fails(outcome, ErrorKind::KernelPanic, &["element 133 of 200 overflows"]);
}

fn fatal_input(stream: &Stream) -> Result<Buffer<u32>> {
    stream.upload(&std::array::from_fn::<_, LEN, _>(|i| if i == 133 { FATAL } else { 0 }))
}

/// The result of a kernel that is going to panic.
fn spoiled(stream: &Stream) -> Result<Buffer<u32>> {
    let mut result = stream.zeros(LEN)?;
    increment(stream.grid(4, 64), &fatal_input(stream)?, &mut result)?;
    Ok(result)
}

fn incremented(stream: &Stream, from: &Slice<u32>) -> Result<Buffer<u32>> {
    let mut result = stream.zeros(LEN)?;
    increment(stream.over(LEN), from, &mut result)?;
    Ok(result)
}

#[test]
fn sync_reports_a_panic_once_and_the_next_launch_works() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (input, mut output) = (gpu.filled(LEN, 1)?, gpu.zeros(LEN)?);
    for _ in 0..3 {
        spoiled(&gpu)?;
        let error = gpu.sync().unwrap_err().to_string();
        let (place, rest) = error.split_once(", ").unwrap();
        let file =
            if gpu.kind() == DeviceKind::Vulkan { "twins.rs:" } else { " src/steps.rs:12:9" };
        assert!(
            place.starts_with("kernel `increment` panicked at ") && place.contains(file),
            "{error}"
        );
        assert_eq!(rest, "in thread (5, 0, 0) of block (2, 0, 0): element 133 of 200 overflows");
        gpu.sync()?;
        increment(gpu.over(LEN), &input, &mut output)?;
        assert_eq!(output.to_vec()?, [2; LEN]);
    }
    gpu.sync()
}

#[test]
fn a_result_fails_every_read_until_it_is_wholly_overwritten() -> Result<()> {
    type Overwrite = fn(&Stream, &mut Slice<u32>) -> Result<()>;
    let gpu = Gpu::auto()?;
    let ways: [Overwrite; 4] = [
        |stream, to| stream.zero(to),
        |stream, to| stream.fill(to, 0),
        |stream, to| stream.copy(&stream.zeros(to.len())?, to),
        |_, to| to.write(&vec![0; to.len()]),
    ];
    for overwrite in ways {
        let mut result = spoiled(&gpu)?;
        assert_panicked(result.to_vec());
        assert_panicked(gpu.sync());
        assert_panicked(result.slice(..1).read(&mut [0]));
        assert_panicked(block_on(gpu.download(&result)));
        overwrite(&gpu, &mut result.slice_mut(1..))?;
        increment(gpu.over(LEN), &gpu.zeros(LEN)?, &mut result)?;
        assert_panicked(result.to_vec());
        overwrite(&gpu, &mut result)?;
        assert_eq!(result.to_vec()?, [0; LEN]);

        // It may also be overwritten before anyone has noticed.
        let mut result = spoiled(&gpu)?;
        overwrite(&gpu, &mut result)?;
        assert_eq!(result.to_vec()?, [0; LEN]);
        assert_panicked(gpu.sync());
    }
    Ok(())
}

#[test]
fn it_follows_the_data_through_kernels_copies_and_streams() -> Result<()> {
    let gpu = Gpu::auto()?;
    for is_noticed in [false, true] {
        let (a, b) = (gpu.stream()?, gpu.stream()?);
        let first = spoiled(&gpu)?;
        if is_noticed {
            assert_panicked(gpu.sync());
        }
        let (mut foreign, mut pinned) = (a.zeros(LEN)?, b.pinned(LEN)?);
        slow_copy(a.grid(1, 32), &first, &mut foreign, 0)?;
        let last = incremented(&b, &b.duplicate(&foreign)?)?;
        b.copy(&last, &mut pinned)?;
        assert_panicked(pinned.host());
        assert_panicked(last.to_vec());
        assert_panicked(foreign.to_vec());
        a.sync().and(b.sync())?;
        assert_eq!(gpu.sync().is_ok(), is_noticed);
    }
    Ok(())
}

#[test]
fn inputs_earlier_results_and_other_streams_are_spared() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (other, input) = (gpu.stream()?, gpu.filled(LEN, 1)?);
    let earlier = incremented(&gpu, &input)?;
    let bad = spoiled(&gpu)?;
    let untouched = gpu.filled(LEN, 7u32)?;
    let (dependent, beside) = (other.duplicate(&bad)?, incremented(&other, &earlier)?);
    assert_eq!(beside.to_vec()?, [3; LEN]);
    assert_panicked(dependent.to_vec());
    assert_eq!(
        [input.to_vec()?, earlier.to_vec()?, untouched.to_vec()?],
        [[1; LEN], [2; LEN], [7; LEN]]
    );
    other.sync()
}

#[test]
fn a_loop_that_records_nothing_new_still_passes_it_on() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (good, fatal) = (gpu.zeros(LEN)?, fatal_input(&gpu)?);
    let (mut middle, mut end) = (gpu.zeros(LEN)?, gpu.zeros(LEN)?);
    slow_copy(gpu.grid(1, 32), &middle, &mut end, 0)?;
    for input in [&good, &good, &good, &fatal, &good] {
        increment(gpu.over(LEN), input, &mut middle)?;
        slow_copy(gpu.grid(1, 32), &middle, &mut end, 0)?;
    }
    assert_panicked(end.to_vec());
    Ok(())
}

#[test]
fn a_new_buffer_inherits_nothing_from_the_memory_that_it_reuses() -> Result<()> {
    let gpu = Gpu::auto()?;
    drop(spoiled(&gpu)?);
    assert_panicked(gpu.sync());
    // SAFETY: the kernel writes every element.
    let mut fresh = unsafe { gpu.uninit(LEN) }?;
    increment(gpu.over(LEN), &gpu.upload(&[0; LEN])?, &mut fresh)?;
    assert_eq!(fresh.to_vec()?, [1; LEN]);

    // Here the elements that the panic left unwritten must not hide it.
    // SAFETY: the read fails.
    let mut partial = unsafe { gpu.uninit(LEN) }?;
    increment(gpu.over(LEN), &fatal_input(&gpu)?, &mut partial)?;
    assert_panicked(partial.to_vec());
    Ok(())
}

#[test]
fn a_future_reports_only_the_work_before_it_and_only_if_awaited() -> Result<()> {
    let gpu = Gpu::auto()?;
    incremented(&gpu, &gpu.zeros(LEN)?)?;
    let before = gpu.done();
    let result = spoiled(&gpu)?;
    let (dropped, after) = (gpu.done(), gpu.done());
    assert_panicked(result.to_vec());
    drop(dropped);
    block_on(before)?;
    assert_panicked(block_on(after));
    block_on(gpu.done())
}

#[test]
fn each_replay_reports_its_own_panic() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut input, mut output) = (gpu.zeros(LEN)?, gpu.zeros(LEN)?);
    let graph = gpu.capture(|s| s.copy(&incremented(s, &input)?, &mut output))?;
    let settled = incremented(&gpu, &input)?;
    gpu.sync()?;
    for _ in 0..2 {
        gpu.copy(&fatal_input(&gpu)?, &mut input)?;
        graph.launch()?;
        assert_panicked(output.to_vec());
        assert_panicked(gpu.sync());
        input.write(&[4; LEN])?;
        graph.launch()?;
        assert_eq!(output.to_vec()?, [5; LEN]);
    }
    assert_eq!(settled.to_vec()?, [1; LEN]);
    gpu.sync()
}

#[test]
fn a_new_stream_hears_nothing_of_a_dropped_ones_panic() -> Result<()> {
    let gpu = Gpu::auto()?;
    for _ in 0..4 {
        drop(spoiled(&gpu.stream()?)?);
        let stream = gpu.stream()?;
        assert_eq!(incremented(&stream, &stream.zeros(LEN)?)?.to_vec()?, [1; LEN]);
        stream.sync()?;
    }
    Ok(())
}

#[test]
fn a_site_out_of_range_is_still_a_panic() -> Result<()> {
    let gpu = Gpu::auto()?;
    increment_blaming(gpu.over(LEN), &fatal_input(&gpu)?, &mut gpu.zeros(LEN)?, u32::MAX)?;
    assert_fails(gpu.sync(), ErrorKind::KernelPanic, &["`increment`", "unknown site (4294967295)"]);
    Ok(())
}

fn one_of_many_is_named(gpu: &Gpu, len: usize) -> Result<()> {
    increment(gpu.grid(len / 256, 256), &gpu.filled(len, FATAL)?, &mut gpu.zeros(len)?)?;
    let text = gpu.sync().unwrap_err().to_string();
    let after = |word: &str| -> usize {
        let rest = text.split_once(word).unwrap().1;
        rest.split([',', ' ']).next().unwrap().parse().unwrap()
    };
    assert_eq!(after("element "), after("block (") * 256 + after("thread ("), "{text}");
    Ok(())
}

#[test]
fn when_every_thread_panics_one_is_named() -> Result<()> {
    one_of_many_is_named(&Gpu::auto()?, 1 << 12)
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_names_one_of_millions_of_panics() -> Result<()> {
    one_of_many_is_named(&Gpu::open(0)?, 1 << 26)
}

#[test]
fn no_slice_is_too_long_for_a_kernels_checks() -> Result<()> {
    let gpu = Gpu::auto()?;
    assert_eq!(gpu.zeros::<[u8; 0]>(1 << 48)?.len(), 1 << 48);
    assert_fails(gpu.zeros::<[u8; 0]>((1 << 48) + 1), ErrorKind::OutOfMemory, &["of 0 bytes"]);
    Ok(())
}
