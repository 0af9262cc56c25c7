use cudarun::prelude::*;

#[allow(non_upper_case_globals)]
const small: u32 = 4;

#[kernels]
pub mod m {
    use super::*;
    const ROUNDS: u32 = match 8u32 { small => 1, _ => 2 };

    #[kernel]
    pub fn k(x: &mut [u32]) { x[0] = ROUNDS; }
}

fn main() {}
