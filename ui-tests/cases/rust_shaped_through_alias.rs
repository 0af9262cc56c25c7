use cudarun::prelude::*;

#[kernels]
mod layers {
    type Matrix<'a> = cudarun::device::Shaped<'a, f32, 2>;

    #[kernel]
    pub fn k(x: Matrix, y: &mut [f32]) {
        y[0] = x[[0, 0]];
    }
}

fn main() {}
