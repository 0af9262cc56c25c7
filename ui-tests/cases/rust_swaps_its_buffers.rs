use cudarun::prelude::*;

#[kernel]
pub fn trade(buffers: &mut [&mut [u32]]) {
    buffers.swap(0, 1);
}

fn main() {}
