use cudarun::prelude::*;

#[kernel(in_place(x = y))]
fn total(x: &[f32], y: &mut [f32]) {
    for (i, out) in grid::each(y) {
        *out = (0..i).map(|i| x[i]).sum();
    }
}

fn main() {}
