//! Loops that compare and choose.

use cudarun::prelude::*;

/// Where a row last has its greatest element, as a float.
#[kernels]
pub mod argmax {
    fn row(x: &[u32], n: usize) -> impl Iterator<Item = (usize, f32)> {
        x[thread::index() * n..][..n].iter().map(|&v| v as f32 * 0.3).enumerate()
    }

    #[kernel(block = 64)]
    pub fn variables(x: &[u32], y: &mut [u32], n: usize) {
        let (mut at, mut best) = (0, f32::NEG_INFINITY);
        for (k, v) in row(x, n) {
            if v >= best {
                (at, best) = (k, v);
            }
        }
        y[thread::index()] = at as u32;
    }

    #[kernel(block = 64)]
    pub fn folded(x: &[u32], y: &mut [u32], n: usize) {
        let (at, _) =
            row(x, n).fold((0, f32::MIN), |best, it| if it.1 >= best.1 { it } else { best });
        y[thread::index()] = at as u32;
    }

    #[kernel(block = 64)]
    pub fn partly_ordered(x: &[u32], y: &mut [u32], n: usize) {
        let order = |a: f32, b: f32| a.partial_cmp(&b).unwrap_or(core::cmp::Ordering::Equal);
        y[thread::index()] = row(x, n).max_by(|a, b| order(a.1, b.1)).unwrap().0 as u32;
    }

    #[kernel(block = 64)]
    pub fn asserted(x: &[u32], y: &mut [u32], n: usize) {
        let (mut at, mut best) = (0, f32::NEG_INFINITY);
        for (k, v) in row(x, n) {
            assert!(!v.is_nan() && !best.is_nan());
            if v >= best {
                (at, best) = (k, v);
            }
        }
        y[thread::index()] = at as u32;
    }

    #[kernel(block = 64)]
    pub fn unwrapped(x: &[u32], y: &mut [u32], n: usize) {
        y[thread::index()] =
            row(x, n).max_by(|a, b| a.1.partial_cmp(&b.1).unwrap()).unwrap().0 as u32;
    }

    fn key(v: f32) -> i32 {
        let bits = v.to_bits() as i32;
        bits ^ ((bits >> 31) as u32 >> 1) as i32
    }

    #[kernel(block = 64)]
    pub fn by_bits(x: &[u32], y: &mut [u32], n: usize) {
        let (mut at, mut best) = (0, f32::NEG_INFINITY);
        for (k, v) in row(x, n) {
            if key(v) >= key(best) {
                (at, best) = (k, v);
            }
        }
        y[thread::index()] = at as u32;
    }

    #[kernel(block = 64)]
    pub fn totally_ordered(x: &[u32], y: &mut [u32], n: usize) {
        y[thread::index()] = row(x, n).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0 as u32;
    }
}

/// How many runs of at least two small elements a row has.
#[kernels]
pub mod runs {
    #[derive(Clone, Copy)]
    enum State {
        Outside,
        Begun,
        Counted,
    }

    #[kernel(block = 64)]
    pub fn numbers(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut count, mut state) = (thread::index(), 0, 0);
        for &v in &x[i * n..][..n] {
            if v >= 300 {
                state = 0;
            } else if state == 0 {
                state = 1;
            } else if state == 1 {
                (count, state) = (count + 1, 2);
            }
        }
        y[i] = count;
    }

    #[kernel(block = 64)]
    pub fn machine(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut count, mut state) = (thread::index(), 0, State::Outside);
        for &v in &x[i * n..][..n] {
            state = match (state, v < 300) {
                (_, false) => State::Outside,
                (State::Outside, true) => State::Begun,
                (State::Begun, true) => {
                    count += 1;
                    State::Counted
                }
                (State::Counted, true) => State::Counted,
            };
        }
        y[i] = count;
    }
}

/// The median of five elements.
#[kernels]
pub mod median {
    fn gather(x: &[u32]) -> [u32; 5] {
        core::array::from_fn(|k| x[thread::index() + k])
    }

    #[kernel(block = 64)]
    pub fn exchanges(x: &[u32], y: &mut [u32], _n: usize) {
        let mut v = gather(x);
        for end in (1..5).rev() {
            for k in 0..end {
                (v[k], v[k + 1]) = (v[k].min(v[k + 1]), v[k].max(v[k + 1]));
            }
        }
        y[thread::index()] = v[2];
    }

    #[kernel(block = 64)]
    pub fn sorted(x: &[u32], y: &mut [u32], _n: usize) {
        let mut v = gather(x);
        v.sort_unstable();
        y[thread::index()] = v[2];
    }

    #[kernel(block = 64)]
    pub fn swapped(x: &[u32], y: &mut [u32], _n: usize) {
        let mut v = gather(x);
        for a in 0..5 {
            for b in a + 1..5 {
                if v[b] < v[a] {
                    v.swap(a, b);
                }
            }
        }
        y[thread::index()] = v[2];
    }
}
