use cudarun::prelude::*;

#[allow(non_upper_case_globals)]
const empty: u32 = 0;

#[kernels]
pub mod m {
    use super::*;
    fn outer(v: u32) -> u32 {
        fn weight(v: u32) -> u32 { match v { empty => 1, _ => 2 } }
        weight(v)
    }

    #[kernel]
    pub fn k(x: &mut [u32]) { x[0] = outer(x[1]); }
}

fn main() {}
