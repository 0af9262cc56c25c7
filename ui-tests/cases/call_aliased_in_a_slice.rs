use cudarun::prelude::*;

#[kernel]
fn first(outputs: &mut [&mut [f32]], total: &mut f32) {
    *total = outputs[0][0];
}

pub fn run(launch: Launch<'_>, mut x: Buffer<f32>, mut y: Buffer<f32>) -> cudarun::Result<()> {
    first(launch, &mut [&mut x, &mut x], &mut y)
}

fn main() {}
