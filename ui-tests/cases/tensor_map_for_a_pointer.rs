use cudarun::prelude::*;

#[kernels(ptx = "kernels/mangled.ptx")]
unsafe extern "C" {
    #[link_name = "iota<unsigned int>"]
    pub fn iota(out: &mut cudarun::TensorMapMut<u32, 1>, n: u32);
}

fn main() {}
