use cudarun::prelude::*;

#[kernels(ptx = "kernels/restrict.ptx")]
unsafe extern "C" {
    #[in_place(x = y)]
    pub safe fn scale(x: &[f32], factor: &[f32], y: &mut [f32]);
}

fn main() {}
