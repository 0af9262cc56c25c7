use cudarun::prelude::*;

#[kernels]
mod m {
    #[derive(Clone, Copy, cudarun::DeviceCopy)]
    #[repr(C)]
    pub struct Gapped(u8, u32);

    #[kernel]
    pub fn first_byte(x: &[Gapped], out: &mut [u8]) {
        out[0] = cudarun::device::cast_slice(x)[0];
    }
}

fn main() {}
