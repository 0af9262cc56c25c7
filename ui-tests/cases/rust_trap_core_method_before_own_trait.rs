use cudarun::prelude::*;

#[kernels]
pub mod m {
    trait Copies { fn to_owned(&mut self) -> u32 { 0 } }
    impl Copies for u32 {}

    #[kernel]
    pub fn k(x: &mut [u32]) { x[0] = x[1].to_owned(); }
}

fn main() {}
