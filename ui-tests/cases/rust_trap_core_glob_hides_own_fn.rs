use cudarun::prelude::*;

#[kernels]
pub mod m {
    #[allow(dead_code)]
    fn ready(_: u32) -> u32 { 77 }

    #[kernel]
    pub fn k(x: &mut [u32]) {
        use core::future::*;
        let _ready = ready(x[1]);
    }
}

fn main() {}
