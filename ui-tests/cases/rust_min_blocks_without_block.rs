use cudarun::prelude::*;

#[kernel(min_blocks = 2)]
pub fn k(x: &mut [f32]) {
    x[0] = 0.0;
}

fn main() {}
