use cudarun::prelude::*;

pub fn cut(mut x: Buffer<f32>) {
    let chunks: Vec<_> = x.chunks_mut(1).collect();
    let _both = (x.slice(..), chunks);
}

fn main() {}
