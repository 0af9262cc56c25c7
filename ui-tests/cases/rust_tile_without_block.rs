use cudarun::prelude::*;

#[kernel]
pub fn k(x: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
    for (corner, out) in y.tiles::<64, 64>() {
        out.store(x.window(corner).load());
    }
}

fn main() {}
