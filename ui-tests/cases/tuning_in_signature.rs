use cudarun::prelude::*;

#[kernel(N = [2, 4], tune(N))]
pub fn k<const N: usize>(x: &mut [[f32; N]]) {
    x[0] = x[1];
}

fn main() {}
