use cudarun::prelude::*;

#[kernels]
mod lists {
    pub struct Queue<'a> {
        pub items: &'a mut [u32],
        pub len: usize,
    }

    #[kernel]
    pub fn push(queue: &mut Queue) {
        (0..3).for_each(|item| {
            queue.items[queue.len] = item;
            queue.len += 1;
        });
    }
}

fn main() {}
