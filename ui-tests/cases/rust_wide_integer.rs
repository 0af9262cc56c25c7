use cudarun::prelude::*;

#[kernels]
pub mod m {
    fn modulo<const P: u128>(value: u128) -> u128 { value % P }

    #[kernel]
    pub fn k(x: &mut [u128]) {
        x[0] = modulo::<{ 1 << 100 }>(x[0]);
    }
}

fn main() {}
