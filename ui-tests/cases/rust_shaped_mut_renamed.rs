use cudarun::prelude::*;

#[kernels]
mod layers {
    use cudarun::device::ShapedMut as Shaped;

    #[kernel]
    pub fn k(mut y: Shaped<f32, 2>) {
        y[[0, 0]] = 1.0;
    }
}

fn main() {}
