//! Allocation and copies through cudarun, cudarc and the bare driver. It needs a GPU.
//!
//! Each contestant has a stream of its own, and they take turns within each round.

use std::cell::RefCell;
use std::hint::black_box;
use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaStream, sys};
use cudarun::MemoryOptions;
use cudarun::prelude::*;
use cudarun_examples::{Outcome, median, median_ratio, take_turns};

const MIB: usize = 1 << 20;
const LARGEST: usize = 256 * MIB;

fn allocation(ours: &Stream, theirs: &Arc<CudaStream>) -> Outcome {
    const BATCH: usize = 2000;
    let (mut bare, mut pool, mut keep_all) = (null_mut(), null_mut(), u64::MAX);
    // SAFETY: each call follows `cuda.h`. The threshold keeps the driver's pool from shrinking at each sync.
    unsafe {
        sys::cuStreamCreate(&mut bare, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32)
            .result()?;
        sys::cuDeviceGetDefaultMemPool(&mut pool, 0).result()?;
        let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        sys::cuMemPoolSetAttribute(pool, threshold, (&raw mut keep_all).cast()).result()?;
    }
    let batch = |once: &dyn Fn(usize) -> Outcome| (0..BATCH).try_for_each(once);
    // SAFETY: nothing reads the memory.
    let uninit = |bytes| Ok(unsafe { ours.uninit::<u8>(bytes) }.map(|it| drop(black_box(it)))?);
    let times = take_turns(
        51,
        [
            &mut || {
                // SAFETY: it frees what it has just allocated.
                batch(&|_| unsafe {
                    let mut address = 0;
                    sys::cuMemAllocAsync(&mut address, MIB, bare).result()?;
                    Ok(sys::cuMemFreeAsync(address, bare).result()?)
                })
            },
            // SAFETY: nothing reads the memory.
            &mut || batch(&|_| Ok(unsafe { theirs.alloc::<u8>(MIB) }.map(drop)?)),
            &mut || batch(&|_| uninit(MIB)),
            &mut || batch(&|turn| uninit(MIB + turn * 256)),
        ],
    )?;
    println!("\nallocate and free 1 MiB");
    let names = ["cuMemAllocAsync", "cudarc", "cudarun", "cudarun, no size twice"];
    for (name, own) in names.iter().zip(&times) {
        let (nanos, speed) = (median(own) * 1e9 / BATCH as f64, median_ratio(&times[0], own));
        println!("{name:<24} {nanos:>6.0} ns {speed:>6.2}x as fast");
    }
    Ok(())
}

/// One row of the table: each way to copy, by cudarun and then by cudarc.
fn copies(ours: &Stream, theirs: &Arc<CudaStream>, host: &[u8]) -> Outcome {
    let bytes = host.len();
    let (rounds, batch) =
        if bytes > 4 * MIB { (7, 1) } else { (21, (2 * MIB / bytes).clamp(2, 50)) };
    let (mut a, mut b) = (ours.zeros::<u8>(bytes)?, theirs.alloc_zeros::<u8>(bytes)?);
    // Both read into the one `Vec`, since where a `Vec` lies can change its copy's speed by a tenth.
    let into = RefCell::new(vec![1; bytes]);
    let repeat = |once: &mut dyn FnMut() -> Outcome| (0..batch).try_for_each(|_| once());
    let (sync_a, sync_b) = (|| Outcome::Ok(ours.sync()?), || Outcome::Ok(theirs.synchronize()?));
    let columns = [
        take_turns(
            rounds,
            [&mut || repeat(&mut || Ok(ours.upload(host).map(drop)?)), &mut || {
                repeat(&mut || {
                    Ok(theirs.clone_htod(host).and_then(|_kept| theirs.synchronize())?)
                })
            }],
        )?,
        take_turns(
            rounds,
            [&mut || repeat(&mut || a.write(host).map(|()| sync_a())?), &mut || {
                repeat(&mut || theirs.memcpy_htod(host, &mut b).map(|()| sync_b())?)
            }],
        )?,
        take_turns(
            rounds,
            [&mut || repeat(&mut || Ok(a.write(host)?)).and_then(|()| sync_a()), &mut || {
                repeat(&mut || Ok(theirs.memcpy_htod(host, &mut b)?)).and_then(|()| sync_b())
            }],
        )?,
        take_turns(
            rounds,
            [&mut || repeat(&mut || Ok(a.read(&mut into.borrow_mut())?)), &mut || {
                repeat(&mut || Ok(theirs.memcpy_dtoh(&b, &mut *into.borrow_mut())?))
            }],
        )?,
        take_turns(
            rounds,
            [&mut || repeat(&mut || Ok(a.to_vec().map(|it| drop(black_box(it)))?)), &mut || {
                repeat(&mut || Ok(theirs.clone_dtoh(&b).map(|it| drop(black_box(it)))?))
            }],
        )?,
    ];
    let mut ours_read = vec![1; bytes];
    a.read(&mut ours_read)?;
    assert!(
        ours_read == host && theirs.clone_dtoh(&b)? == host,
        "a copy of {bytes} bytes is wrong"
    );
    print!("{bytes:>9}");
    for [ours, theirs] in &columns {
        print!(" {:>9.1} {:>5.2}x", median(ours) * 1e6 / batch as f64, median_ratio(theirs, ours));
    }
    println!();
    Ok(())
}

/// How near each number of threads comes to the bus.
fn threads(gpu: &Gpu, host: &mut [u8]) -> Outcome {
    let (mut buffer, mut pinned) = (gpu.zeros::<u8>(LARGEST)?, gpu.pinned::<u8>(LARGEST)?);
    let speed = |copy: &mut dyn FnMut() -> cudarun::Result<()>| -> Outcome<f64> {
        let [times] = take_turns(7, [&mut || Ok(copy().and_then(|()| gpu.sync())?)])?;
        Ok(LARGEST as f64 / median(&times) / 1e9)
    };
    println!("\n256 MiB, GB/s       up   down");
    let up = speed(&mut || gpu.copy(&pinned, &mut buffer))?;
    println!("pinned memory   {up:>6.1} {:>6.1}", speed(&mut || gpu.copy(&buffer, &mut pinned))?);
    for count in [1, 2, 4, 8, 12, 16] {
        MemoryOptions::new().copy_threads(count).apply(gpu)?;
        let up = speed(&mut || buffer.write(host))?;
        println!("{count:>2} threads      {up:>6.1} {:>6.1}", speed(&mut || buffer.read(host))?);
    }
    Ok(())
}

fn main() -> Outcome {
    let gpu = Gpu::open(0)?;
    let theirs = CudaContext::new(0)?.new_stream()?;
    let cores = std::thread::available_parallelism()?;
    println!("{}, CUDA {:?}, {cores} cores; medians", gpu.name(), gpu.driver_version());
    allocation(&gpu, &theirs)?;

    let mut host: Vec<u8> = (0..LARGEST).map(|index| (index % 251) as u8).collect();
    println!("\ncopies of a Vec: cudarun's µs, and how many times as fast as cudarc that is");
    let columns = ["upload", "write, sync", "writes in a row", "read", "to_vec"];
    println!("    bytes{}", columns.map(|name| format!("{name:>17}")).concat());
    for power in [2, 10, 14, 16, 18, 20, 22, 24, 26, 28] {
        copies(&gpu, &theirs, &host[..1 << power])?;
    }
    threads(&gpu, &mut host)
}
