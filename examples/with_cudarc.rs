//! Runs a cudarun kernel on cudarc's slices, and has cudarc read a buffer of cudarun's. It needs a GPU.

#![forbid(unsafe_code)]

use cudarc::driver::CudaContext;
use cudarun::prelude::*;
use cudarun_cudarc::Bridge;

#[kernel]
fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    for (i, out) in grid::each(y) {
        *out += a * x[i];
    }
}

const N: usize = 1 << 20;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let stream = CudaContext::new(0)?.new_stream()?;
    let bridge = Bridge::new(&stream)?;

    let numbers: Vec<f32> = (0..N).map(|i| i as f32).collect();
    let (x, mut y) = (stream.clone_htod(&numbers)?, stream.alloc_zeros::<f32>(N)?);

    // cudarc copies from our buffer, and our kernel then runs on its slices. The host waits for neither.
    let ones = bridge.gpu().filled(N, 1.0f32)?;
    bridge.lend(&ones, |ones| stream.memcpy_dtod(&ones, &mut y))??;
    bridge.borrow((&x, &mut y), |gpu, (x, y)| saxpy(gpu.fitted(), 2.0, x, y))?;
    drop(x);

    // A panic in the kernel would come from here. cudarc's own reads know nothing of it.
    bridge.sync()?;
    let result = stream.clone_dtoh(&y)?;
    assert!(numbers.iter().zip(&result).all(|(x, y)| 2.0 * x + 1.0 == *y));
    println!("cudarc reads back {:?} and {} more", &result[..4], N - 4);
    Ok(())
}
