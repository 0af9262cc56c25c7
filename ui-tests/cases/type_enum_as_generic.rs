use cudarun::prelude::*;

#[repr(i32)]
pub enum Mode {
    Keep,
    Negate,
}

#[kernels(ptx = "kernels/mangled.ptx")]
unsafe extern "C" {
    #[link_name = "apply"]
    #[instances(T = [Mode])]
    pub fn apply<T: 'static>(mode: T, twice: bool, x: &mut [i32]);
}

fn main() {}
