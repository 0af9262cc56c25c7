use cudarun::prelude::*;

pub fn cut(mut x: Buffer<f32>) {
    let view = x.slice_mut(..);
    let _cuts = (view.into_slice(..1), view.into_shaped([1]));
}

fn main() {}
