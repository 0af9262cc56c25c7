use cudarun::prelude::*;

#[kernel]
pub fn k(x: &mut [f32]) {
    x[0] = warp::part::<12>().sum(x[0]);
}

fn main() {}
