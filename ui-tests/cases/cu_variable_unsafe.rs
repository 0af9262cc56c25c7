use cudarun::prelude::*;

#[kernels(cu = "kernels/particles.cu")]
unsafe extern "C" {
    pub unsafe static GRAVITY: [i32; 3];
}

fn main() {}
