use cudarun::prelude::*;

#[kernel]
pub fn k(mut y: ShapedMut<f32, 2>) {
    for (_, out) in grid::each(y.row_mut(block::idx().x as usize)) {
        *out = 1.0;
    }
}

fn main() {}
