use cudarun::prelude::*;

#[kernel]
pub fn k() {
    for (i, out) in grid::each(dynamic_shared::<u32>()) {
        *out = i as u32;
    }
}

fn main() {}
