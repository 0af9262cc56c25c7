use cudarun::prelude::*;

#[kernel(in_place(x = y))]
fn shift(x: &[f32], y: &mut [f32]) {
    let i = thread::index();
    y[i + 1] = x[i];
}

fn main() {}
