//! A user's first program, for scripts/check-release and the benchmark of a cold build.

use cudarun::prelude::*;

#[kernels(ptx = "vector.ptx")]
unsafe extern "C" {
    safe fn saxpy(#[len(x, y)] n: u32, a: f32, x: &[f32], y: &mut [f32]);
}

#[cfg(feature = "defaults")]
#[kernel]
fn square(x: &[f32], y: &mut [f32]) {
    let i = thread::index();
    if i < y.len() {
        y[i] = x[i] * x[i];
    }
}

fn main() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let x = gpu.upload(&[1.0f32, 2.0, 3.0])?;
    let mut y = gpu.zeros::<f32>(3)?;
    #[cfg(feature = "defaults")]
    square(gpu.over(3), &x, &mut y)?;
    saxpy(gpu.over(3), 2.0, &x, &mut y)?;
    println!("{:?}", y.to_vec()?);
    Ok(())
}
