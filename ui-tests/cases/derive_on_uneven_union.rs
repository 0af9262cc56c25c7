use cudarun::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub union Uneven {
    pub word: u32,
    pub byte: u8,
}

fn main() {}
