use cudarun::prelude::*;

#[kernels]
mod m {
    pub struct Loose {
        pub a: u16,
        pub b: u32,
        pub c: u16,
    }

    #[kernel]
    pub fn first_byte(out: &mut [u8]) {
        let it = Loose { a: 1, b: 2, c: 3 };
        out[0] = unsafe { *(&raw const it as *const u8) };
    }
}

fn main() {}
