use cudarun::prelude::*;

#[kernel]
pub fn k(x: &mut [f32]) {
    #[unroll]
    x.fill(0.0);
}

fn main() {}
