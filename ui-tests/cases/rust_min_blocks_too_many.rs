use cudarun::prelude::*;

#[kernel(block = 100, min_blocks = 17)]
pub fn k(x: &mut [f32]) {
    x[0] = 0.0;
}

fn main() {}
