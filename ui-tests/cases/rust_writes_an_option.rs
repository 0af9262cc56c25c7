use cudarun::prelude::*;

#[kernel]
pub fn k(out: &mut Option<u32>) {
    *out = None;
}

fn main() {}
