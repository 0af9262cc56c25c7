use cudarun::prelude::*;

#[kernel]
fn direct(out: &mut [u8]) {
    out[0] = unsafe { core::mem::transmute(Some(true)) };
}

fn main() {}
