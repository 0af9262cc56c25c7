use cudarun::prelude::*;

#[kernel]
pub fn k(x: &mut [f32], n: usize) {
    #[unroll(n)]
    for value in x {
        *value = 0.0;
    }
}

fn main() {}
