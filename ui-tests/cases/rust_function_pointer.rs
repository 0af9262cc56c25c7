use cudarun::prelude::*;

#[kernel]
pub fn k(x: &mut [f32], is_up: bool) {
    let round = if is_up { f32::ceil } else { f32::floor };
    x[0] = round(x[0]);
}

fn main() {}
