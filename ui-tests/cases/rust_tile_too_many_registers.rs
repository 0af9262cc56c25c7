use cudarun::prelude::*;

#[kernel(block = 128)]
pub fn k(x: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
    for (corner, out) in y.tiles::<256, 256>() {
        out.store(x.window(corner).load());
    }
}

fn main() {}
