use cudarun::prelude::*;

#[kernel(block = 128)]
pub fn k(x: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
    let mut last = x.window::<64, 64>([0, 0]).share();
    for (corner, out) in y.tiles::<64, 64>() {
        let next = x.window(corner).share();
        out.store(last.load());
        last = next;
    }
}

fn main() {}
