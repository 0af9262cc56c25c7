use cudarun::prelude::*;

macro_rules! constant { ($name:ident as $ty:ty) => { const $name: $ty = 1; } }

constant!(ONE_FROM_A_MACRO as u8);

#[kernel]
pub fn k(x: &mut [f32]) {
    x[0] = ONE_FROM_A_MACRO as f32;
}

fn main() {}
