use cudarun::prelude::*;

#[kernel]
pub fn k(x: &mut [u32]) {
    x.select_nth_unstable(1);
}

fn main() {}
