use cudarun::prelude::*;

#[kernels]
mod m {
    pub struct Disc<T>(pub T);

    #[allow(dead_code)]
    trait Shape { fn area(&self) -> f32; }

    impl Shape for Disc<f32> {
        fn area(&self) -> f32 { 3.0 * self.0 * self.0 }
    }

    #[kernel]
    pub fn k(x: &mut [f32]) { x[0] = Disc(x[1]).area(); }
}

impl m::Disc<f32> {
    fn area(&self) -> f32 { 0.0 }
}

fn main() {}
