use cudarun::prelude::*;

macro_rules! redefine { () => { macro_rules! gain { () => { 2 } } } }

#[kernels]
pub mod m {
    macro_rules! gain { () => { 1 } }
    redefine!();

    #[kernel]
    pub fn k(x: &mut [u32]) { x[0] = gain!(); }
}

fn main() {}
