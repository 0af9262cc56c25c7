use cudarun::prelude::*;

const WIDTH: usize = 4;

#[kernel]
pub fn k(x: &mut [f32]) {
    x[..WIDTH].copy_from_slice(&[1.0; WIDTH]);
}

fn main() {}
