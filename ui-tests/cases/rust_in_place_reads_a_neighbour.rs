use cudarun::prelude::*;

#[kernel(in_place(x = y))]
fn shift(x: &[f32], y: &mut [f32]) {
    for (i, out) in grid::each(y) {
        *out = x[i + 1];
    }
}

fn main() {}
