use cudarun::prelude::*;

#[kernel(block = 128)]
pub fn k(x: Shaped<f32, 2>, y: &mut [f32]) {
    cudarun::tile::pipeline(
        y.len(),
        |step| x.window::<256, 256>([step * 256, 0]),
        |step, tile| y[step] = tile[[0, 0]],
    );
}

fn main() {}
