use cudarun::prelude::*;

#[kernel(block = 128)]
pub fn k(x: Shaped<f32, 2>, next: &mut [u32], y: ShapedMut<f32, 2>) {
    for (_, out) in y.tiles::<64, 64>() {
        let row = atomic::add(&mut next[0], 64) as usize;
        out.store(x.window::<64, 64>([row, 0]).load());
    }
}

fn main() {}
