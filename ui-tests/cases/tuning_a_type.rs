use cudarun::prelude::*;

#[kernel(T = [f32, f64], tune(T))]
pub fn k<T: Float>(x: &mut [T]) {
    x[0] = x[1];
}

fn main() {}
