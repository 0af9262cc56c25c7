use cudarun::prelude::*;

#[kernels(ptx = "kernels/plain.ptx")]
unsafe extern "C" {
    pub safe fn square(#[len(x, y)] n: u32, x: &[f32], y: &mut [f32]);
}

fn main() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    square_in_place(gpu.over(4), &mut gpu.zeros(4)?)
}
