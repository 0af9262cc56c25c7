//! Runs a cudarun kernel on cudarc's stream and buffers, between cudarc's own work. It needs a GPU.

use cudarc::driver::{CudaContext, DevicePtr as _, DevicePtrMut as _};
use cudarun::prelude::*;

#[kernels(ptx = "kernels/vector.ptx")]
unsafe extern "C" {
    safe fn saxpy(#[len(x, y)] n: u32, a: f32, x: &[f32], y: &mut [f32]);
}

const N: usize = 1 << 20;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = CudaContext::new(0)?;
    let theirs = context.new_stream()?;
    let numbers: Vec<f32> = (0..N).map(|i| i as f32).collect();
    let (x, mut y) = (theirs.clone_htod(&numbers)?, theirs.clone_htod(&vec![1.0f32; N])?);

    // SAFETY: the context is live, and the stream lives as long as its `Arc`.
    let stream = unsafe {
        let gpu = Gpu::from_raw_context(context.cu_ctx().cast())?;
        gpu.adopt_stream(theirs.cu_stream().cast(), theirs.clone())?
    };

    // `x` is handed over for good: cudarun drops it once the kernel is done.
    let address = x.device_ptr(&theirs).0;
    // SAFETY: it owns `N` floats there, which were written on this stream.
    let x = unsafe { stream.adopt_memory(DevicePtr::<f32>::from_address(address), N, x) }?;

    // `y` is only borrowed. When `written` drops, cudarc notes the write.
    let (address, written) = y.device_ptr_mut(&theirs);
    // SAFETY: it has `N` floats there, and is used and freed only on this stream.
    unsafe {
        stream.borrow_memory(DevicePtr::from_address(address), N, |y| {
            saxpy(stream.over(N), 2.0, &x, y)
        })
    }?;
    drop(written);

    let result = theirs.clone_dtoh(&y)?;
    theirs.synchronize()?;
    assert!(numbers.iter().zip(&result).all(|(x, y)| 2.0 * x + 1.0 == *y));
    println!("cudarc reads back {:?} and {} more", &result[..4], N - 4);
    Ok(())
}
