use cudarun::prelude::*;

#[kernel(max_registers = 16)]
pub fn k(x: &mut [f32]) {
    x[0] = 0.0;
}

fn main() {}
