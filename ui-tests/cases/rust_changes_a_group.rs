use cudarun::prelude::*;

#[kernels]
mod lists {
    pub struct Queue<'a> {
        pub items: &'a mut [u32],
        pub len: usize,
    }

    #[kernel]
    pub fn push(queue: &mut Queue) {
        queue.items[queue.len] = 1;
        queue.len += 1;
    }
}

fn main() {}
