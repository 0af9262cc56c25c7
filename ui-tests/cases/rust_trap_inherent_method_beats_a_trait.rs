use cudarun::prelude::*;

#[kernels]
mod m {
    #[allow(dead_code)]
    trait Copies { fn to_vec(&self) -> u32; }

    impl Copies for [u32] {
        fn to_vec(&self) -> u32 { 0 }
    }

    #[kernel]
    pub fn k(x: &mut [u32]) { let _copy = x.to_vec(); }
}

fn main() {}
