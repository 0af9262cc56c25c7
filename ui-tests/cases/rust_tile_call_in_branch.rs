use cudarun::prelude::*;

#[kernel(block = 128)]
pub fn k(x: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
    for (corner, out) in y.tiles::<64, 64>() {
        let values = x.window::<64, 64>(corner).load();
        if thread::index() < x.len() {
            out.store(values);
        }
    }
}

fn main() {}
