use cudarun::prelude::*;

#[kernel]
pub fn k(pair: (u32, *const u32), out: &mut u32) {
    *out = pair.0;
}

fn main() {}
