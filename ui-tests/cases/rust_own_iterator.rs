use cudarun::prelude::*;

#[kernels]
mod m {
    struct Forever;

    impl Iterator for Forever {
        type Item = u32;
        fn next(&mut self) -> Option<u32> { Some(1) }
    }

    impl DoubleEndedIterator for Forever {
        fn next_back(&mut self) -> Option<u32> { Some(2) }
    }

    #[kernel]
    pub fn k(x: &mut [u32]) {
        for it in Forever.rev() { x[0] += it; }
    }
}

fn main() {}
