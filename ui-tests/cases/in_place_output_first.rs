use cudarun::prelude::*;

#[kernels(ptx = "kernels/plain.ptx")]
unsafe extern "C" {
    #[in_place(y = x)]
    pub safe fn square(#[len(x, y)] n: u32, x: &[f32], y: &mut [f32]);
}

fn main() {}
