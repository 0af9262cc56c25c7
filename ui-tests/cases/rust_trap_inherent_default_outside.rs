use cudarun::prelude::*;

#[kernels]
mod m {
    #[derive(Default)]
    pub struct Gain(pub f32);

    #[kernel]
    pub fn k(x: &mut [f32]) { x[0] = Gain::default().0; }
}

impl m::Gain {
    fn default() -> Self { Self(1.0) }
}

fn main() {}
