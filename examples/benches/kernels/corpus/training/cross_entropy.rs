//! The loss of each row of `f16` logits and its gradient, by an online softmax. A warp has a row.

use cudarun::half::f16;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::f16;
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Running {
        top: f32,
        sum: f32,
    }

    impl Running {
        fn merge(self, other: Self) -> Self {
            let top = self.top.max(other.top);
            Self {
                top,
                sum: self.sum * (self.top - top).exp() + other.sum * (other.top - top).exp(),
            }
        }

        fn push(&mut self, x: f32) {
            if x > self.top {
                self.sum *= (self.top - x).exp();
                self.top = x;
            }
            self.sum += (x - self.top).exp();
        }
    }

    #[kernel(block = 128)]
    pub fn cross_entropy(
        classes: usize,
        logits: &[f16],
        labels: &[u32],
        losses: &mut [f32],
        grads: &mut [f16],
    ) {
        let (row, lane) = (thread::index() / 32, warp::lane() as usize);
        let Some(&label) = labels.get(row) else { return };
        let logits = &logits[row * classes..(row + 1) * classes];
        let grads = &mut grads[row * classes..(row + 1) * classes];
        let mut own = Running { top: f32::MIN, sum: 0.0 };
        logits.iter().skip(lane).step_by(32).for_each(|x| own.push(x.to_f32()));
        let all = warp::reduce(own, Running::merge);
        let log_total = all.top + all.sum.ln();
        if lane == 0 {
            losses[row] = log_total - logits[label as usize].to_f32();
        }
        for (class, (grad, x)) in grads.iter_mut().zip(logits).enumerate().skip(lane).step_by(32) {
            let target = if class == label as usize { 1.0 } else { 0.0 };
            *grad = f16::from_f32((x.to_f32() - log_total).exp() - target);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (rows, classes) = bench.size((6usize, 100usize), (32_768, 1000));
    let logits =
        bench.repeating(rows * classes, |random| f16::from_f32(random.between(-2.0, 2.0)))?;
    let labels = bench.input(rows, |random| random.below(classes) as u32)?;
    let (mut losses, mut grads) = (bench.zeros(rows)?, bench.zeros(rows * classes)?);
    pair!(
        bench,
        grid(rows.div_ceil(4), 128),
        cross_entropy(classes, &logits, &labels, &mut losses, &mut grads),
        [rows],
        Within(2e-3)
    )
}
