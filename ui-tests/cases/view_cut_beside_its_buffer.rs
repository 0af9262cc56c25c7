use cudarun::prelude::*;

pub fn cut(mut x: Buffer<f32>) {
    let cut = x.slice(..).slice(..1).shaped([1]);
    let _both = (x.slice_mut(..), cut);
}

fn main() {}
