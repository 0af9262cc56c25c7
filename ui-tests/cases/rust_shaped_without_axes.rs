use cudarun::prelude::*;

#[kernel]
pub fn k(x: Shaped<f32, 0>, y: &mut [f32]) {
    y[0] = x.len() as f32;
}

fn main() {}
