use cudarun::prelude::*;

#[kernel(C = [1, 2], (R, C) = [(1, 2)])]
pub fn k<const R: usize, const C: usize>(x: &mut [f32]) {
    x[R] = x[C];
}

fn main() {}
