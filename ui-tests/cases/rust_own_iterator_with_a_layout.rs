use cudarun::prelude::*;

#[kernels]
mod m {
    #[repr(C)]
    struct Counter(u32);

    impl Iterator for Counter {
        type Item = u32;
        fn next(&mut self) -> Option<u32> { Some(self.0) }
    }

    #[kernel]
    pub fn k(x: &mut [u32]) {
        for it in Counter(3) { x[0] += it; }
    }
}

fn main() {}
