use cudarun::prelude::*;

#[kernels]
mod m {
    pub struct Counter(core::cell::UnsafeCell<u32>);

    unsafe impl Sync for Counter {}

    pub static COUNTER: Counter = Counter(core::cell::UnsafeCell::new(0));

    #[kernel]
    pub fn count() {
        unsafe { *COUNTER.0.get() += 1 };
    }
}

fn main() {}
