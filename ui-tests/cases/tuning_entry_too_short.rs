use cudarun::prelude::*;

#[kernel((R, C) = [(1, 2), (3,)])]
pub fn k<const R: usize, const C: usize>(x: &mut [f32]) {
    x[R] = x[C];
}

fn main() {}
