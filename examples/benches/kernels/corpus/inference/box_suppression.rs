//! The masks of non-maximum suppression: which of the later boxes each detection overlaps too much.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Rectangle {
        pub left: f32,
        pub top: f32,
        pub right: f32,
        pub bottom: f32,
    }

    impl Rectangle {
        fn area(&self) -> f32 {
            (self.right - self.left).max(0.0) * (self.bottom - self.top).max(0.0)
        }

        fn overlap(&self, other: &Self) -> f32 {
            let common = Self {
                left: self.left.max(other.left),
                top: self.top.max(other.top),
                right: self.right.min(other.right),
                bottom: self.bottom.min(other.bottom),
            };
            common.area() / (self.area() + other.area() - common.area())
        }
    }

    #[kernel(block = 64)]
    pub fn box_suppression(threshold: f32, boxes: &[Rectangle], masks: &mut [u64]) {
        let (row, column, t) =
            (block::idx().y as usize, block::idx().x as usize, thread::idx().x as usize);
        if column < row {
            return;
        }
        let others = shared::<[Rectangle; 64]>();
        let count = (boxes.len() - column * 64).min(64);
        if t < count {
            others[t] = boxes[column * 64 + t];
        }
        block::sync();
        if let Some(own) = boxes.get(row * 64 + t) {
            let first = if row == column { t + 1 } else { 0 };
            masks[(row * 64 + t) * boxes.len().div_ceil(64) + column] = (first..count)
                .filter(|&k| own.overlap(&others[k]) > threshold)
                .fold(0, |mask, k| mask | 1 << k);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(100usize, 24_000);
    let boxes = bench.input(n, |random| {
        let [left, top] = [(); 2].map(|()| random.below(200) as f32);
        let [width, height] = [(); 2].map(|()| (20 + random.below(200)) as f32);
        device::Rectangle { left, top, right: left + width, bottom: top + height }
    })?;
    let words = n.div_ceil(64);
    let mut masks = bench.zeros(n * words)?;
    pair!(bench, grid((words, words), 64), box_suppression(0.45f32, &boxes, &mut masks), [n], Exact)
}
