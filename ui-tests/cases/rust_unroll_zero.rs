use cudarun::prelude::*;

#[kernel]
pub fn k(x: &mut [f32]) {
    #[unroll(0)]
    for value in x {
        *value = 0.0;
    }
}

fn main() {}
