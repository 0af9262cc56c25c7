//! Finds the fastest instance of a kernel in Rust, and the fastest way to fill in a PTX template, for the GPU at hand.

use cudarun::jit::Code;
use cudarun::prelude::*;
use cudarun::{Attribute, Result};
use cudarun_examples::Progress;

/// Each thread adds up `EACH` values. Larger blocks are tried only with fewer of them.
#[kernel(
    (THREADS, EACH) = [(64, 16), (256, 4), (256, 16), (1024, 4)],
    tune(THREADS, EACH),
    block = THREADS,
)]
fn sum<const THREADS: usize, const EACH: usize>(values: &[u32], total: &mut [u32]) {
    let first = block::idx().x as usize * THREADS * EACH + thread::idx().x as usize;
    let own = (0..EACH).filter_map(|step| values.get(first + step * THREADS)).sum::<u32>();
    let all = block::sum(own);
    if thread::idx().x == 0 {
        atomic::add(&mut total[0], all);
    }
}

fn in_rust(gpu: &Gpu, values: &Slice<u32>, progress: &Progress) -> Result<u32> {
    // The kernel adds to its total, and yet no trial does.
    let (len, mut total) = (values.len(), gpu.zeros(1)?);
    let best = gpu.run_tuned(len, sum::CANDIDATES, |stream, it| {
        it.launch(stream.over(len.div_ceil(it.EACH)), values, &mut total)
    })?;
    progress.advance(1);
    progress.println(format!("best on {}: {best:?}", gpu.name()));
    Ok(total.to_vec()?[0])
}

fn in_ptx(gpu: &Gpu, values: &Slice<u32>, progress: &Progress) -> Result<u32> {
    let (len, mut total) = (values.len() as u32, gpu.zeros(1)?);
    let multiprocessors = gpu.attribute(Attribute::MULTIPROCESSOR_COUNT)? as u32;
    let mut work = |stream: &Stream, (threads, width): (u32, u32)| {
        let code = Code::ptx(include_str!("kernels/sum.ptx.in"))
            .define("THREADS", threads)
            .define("WIDTH", width);
        let sum = gpu.load(&code)?.function::<(&[u32], u32, &mut [u32])>("sum")?;
        // As many blocks as the device holds at once.
        let blocks =
            multiprocessors * sum.occupancy(stream.grid(1, threads))?.blocks_per_multiprocessor;
        let launch = stream.grid(blocks.min(len / threads), threads);
        // SAFETY: the kernel reads `len / width` vectors of `width`, and a buffer is aligned for any.
        unsafe { sum.launch(launch, values, len / width, &mut total) }
    };

    let candidates = [64, 256, 1024].map(|threads| [(threads, 2), (threads, 4)]).concat();
    let times = gpu.time_each(&candidates, &mut work)?;
    progress.advance(1);
    for ((threads, width), time) in candidates.iter().zip(times) {
        let time = time?;
        let speed = f64::from(4 * len) / time.as_secs_f64() / 1e9;
        let row = format!("{threads:>4} threads, {width} at a time: {time:>9.1?}, {speed:.1} GB/s");
        progress.println(row);
    }
    let (threads, width) = gpu.run_tuned(len, &candidates, work)?;
    progress.advance(1);
    progress.println(format!("best on {}: {threads} threads, {width} at a time", gpu.name()));
    Ok(total.to_vec()?[0])
}

fn main() -> Result<()> {
    let gpu = Gpu::auto()?;
    let len: u32 = if gpu.is_software() { 1 << 12 } else { 1 << 27 };
    let values = gpu.filled(len as usize, 3u32)?;
    // The tuner runs three rounds of trials, and waits for each.
    let progress = Progress::new("tuning", 3);
    let totals = [in_rust(&gpu, &values, &progress)?, in_ptx(&gpu, &values, &progress)?];
    assert_eq!(totals, [3 * len; 2]);
    Ok(())
}
