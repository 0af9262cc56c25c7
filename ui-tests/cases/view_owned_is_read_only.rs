use cudarun::prelude::*;

pub fn cut(x: Buffer<f32>) {
    x.into_view().slice_mut(..);
}

fn main() {}
