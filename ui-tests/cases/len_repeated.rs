use cudarun::prelude::*;

#[kernels(ptx = "kernels/plain.ptx")]
unsafe extern "C" {
    pub safe fn saxpy(#[len(x)] a: u32, a: f32, x: &[f32], y: &mut [f32]);
}

fn main() {}
