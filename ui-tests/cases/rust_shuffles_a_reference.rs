use cudarun::prelude::*;

#[kernel]
pub fn k(x: &mut [f32]) {
    x[0] = *warp::shuffle((1, &x[1]), 0).1;
}

fn main() {}
