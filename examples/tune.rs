//! Fills in a PTX template in several ways, times each on the GPU at hand, and names the fastest.

use std::time::Duration;

use cudarun::Attribute;
use cudarun::jit::Code;
use cudarun::prelude::*;

fn main() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let len: u32 = if gpu.is_emulated() { 1 << 12 } else { 1 << 27 };
    let values = gpu.filled(len as usize, 3u32)?;
    let multiprocessors = gpu.attribute(Attribute::MULTIPROCESSOR_COUNT)? as u32;

    let mut best = (Duration::MAX, 0, 0);
    for (threads, width) in
        [64u32, 256, 1024].into_iter().flat_map(|threads| [(threads, 2u32), (threads, 4)])
    {
        let code = Code::ptx(include_str!("kernels/sum.ptx.in"))
            .define("THREADS", threads)
            .define("WIDTH", width);
        let sum = gpu.load(&code)?.function::<(&[u32], u32, &mut [u32])>("sum")?;
        // As many blocks as the device holds at once.
        let blocks =
            multiprocessors * sum.occupancy(gpu.grid(1, threads))?.blocks_per_multiprocessor;
        let (launch, mut total) = (gpu.grid(blocks.min(len / threads), threads), gpu.zeros(1)?);
        // SAFETY: the kernel reads `len / width` vectors of `width`, and a buffer is aligned for any.
        let mut run =
            || gpu.time(|_| unsafe { sum.launch(launch, &values, len / width, &mut total) });
        let time = run()?.min(run()?).min(run()?);

        assert_eq!(total.to_vec()?, [3 * 3 * len]);
        println!("{threads:>4} threads, {width} at a time: {time:>9.1?}");
        best = best.min((time, threads, width));
    }
    let (time, threads, width) = best;
    let speed = f64::from(4 * len) / time.as_secs_f64() / 1e9;
    println!("best on {}: {threads} threads, {width} at a time, at {speed:.1} GB/s", gpu.name());
    Ok(())
}
