use cudarun::prelude::*;

#[kernel]
fn through_a_number(out: &mut [u8]) {
    let address = &Some(true) as *const Option<bool> as usize;
    out[0] = unsafe { *(address as *const u8) };
}

fn main() {}
