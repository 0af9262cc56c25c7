use cudarun::prelude::*;

#[kernel]
#[requires(x.len() >= count)]
pub fn k(x: &mut [u32]) {
    x[0] = 1;
}

fn main() {}
