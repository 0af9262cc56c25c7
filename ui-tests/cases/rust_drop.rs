use cudarun::prelude::*;

#[kernels]
mod m {
    pub struct Guard<'a>(pub &'a mut u32);

    impl Drop for Guard<'_> {
        fn drop(&mut self) { *self.0 = 0; }
    }

    #[kernel]
    pub fn k(x: &mut [u32]) { for _ in x.iter_mut().map(Guard).peekable() {} }
}

fn main() {}
