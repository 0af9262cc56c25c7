use cudarun::prelude::*;

#[kernel]
fn set(outputs: [&mut [f32]; 2], value: &f32) {
    outputs[1][0] = *value;
}

pub fn run(launch: Launch<'_>, mut x: Buffer<f32>, mut y: Buffer<f32>) -> cudarun::Result<()> {
    set(launch, [&mut x, &mut y], &x)
}

fn main() {}
