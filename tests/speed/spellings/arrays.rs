//! Short arrays, which must stay in registers.

use cudarun::prelude::*;

/// Eight elements, each times its own weight.
#[kernels]
pub mod weighted {
    const WEIGHTS: [u32; 8] = [3, 5, 7, 11, 13, 17, 19, 23];

    fn gather(x: &[u32], i: usize) -> [u32; 8] {
        core::array::from_fn(|k| x[i + k])
    }

    fn fold_pairs<const N: usize>(a: [u32; N], b: [u32; N], f: impl Fn(u32, u32) -> u32) -> u32 {
        let mut total = 0;
        for (a, b) in a.into_iter().zip(b) {
            total += f(a, b);
        }
        total
    }

    struct Products {
        values: [u32; 8],
        next: usize,
    }

    impl Iterator for Products {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            let product = self.values.get(self.next)? * WEIGHTS[self.next];
            self.next += 1;
            Some(product)
        }
    }

    #[kernel(block = 64)]
    pub fn indices(x: &[u32], y: &mut [u32], _n: usize) {
        let (i, mut total) = (thread::index(), 0);
        let values = gather(x, i);
        for k in 0..8 {
            total += values[k] * WEIGHTS[k];
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn counter(x: &[u32], y: &mut [u32], _n: usize) {
        let (i, mut total, mut k) = (thread::index(), 0, 0i32);
        let values = gather(x, i);
        while k <= 7 {
            total += values[k as usize] * WEIGHTS[k as usize];
            k += 1;
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn borrowed(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        y[i] = gather(x, i).iter().zip(&WEIGHTS).map(|(v, w)| v * w).sum();
    }

    #[kernel(block = 64)]
    pub fn by_value(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        y[i] = gather(x, i).into_iter().zip(WEIGHTS).map(|(v, w)| v * w).sum();
    }

    #[kernel(block = 64)]
    pub fn by_value_backwards(x: &[u32], y: &mut [u32], _n: usize) {
        let (i, mut total) = (thread::index(), 0);
        for (k, (v, _)) in gather(x, i).into_iter().zip(WEIGHTS).enumerate().rev() {
            total += v * WEIGHTS[k];
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn helper(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        y[i] = fold_pairs(gather(x, i), WEIGHTS, |v, w| v * w);
    }

    #[kernel(block = 64)]
    pub fn own_iterator(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        y[i] = Products { values: gather(x, i), next: 0 }.sum();
    }

    #[kernel(block = 64)]
    pub fn flattened(x: &[u32], y: &mut [u32], _n: usize) {
        let (i, mut total) = (thread::index(), 0);
        let [a, b, c, d, e, f, g, h] = gather(x, i);
        for (v, w) in [[a, b, c, d], [e, f, g, h]].into_iter().flatten().zip(WEIGHTS) {
            total += v * w;
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn flat_mapped(x: &[u32], y: &mut [u32], _n: usize) {
        let (i, mut total) = (thread::index(), 0);
        let values = gather(x, i);
        for product in (0..4).flat_map(|k| [2 * k, 2 * k + 1]).map(|k| values[k] * WEIGHTS[k]) {
            total += product;
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn chained(x: &[u32], y: &mut [u32], _n: usize) {
        let (i, mut total) = (thread::index(), 0);
        let values = gather(x, i);
        let (front, back) = values.split_at(3);
        for (v, w) in front.iter().chain(back).zip(WEIGHTS) {
            total += v * w;
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn chunked(x: &[u32], y: &mut [u32], _n: usize) {
        let (i, mut total) = (thread::index(), 0);
        let values = gather(x, i);
        for (v, w) in values.chunks(2).zip(WEIGHTS.chunks_exact(2)) {
            total += v[0] * w[0] + v[1] * w[1];
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn shrinking(x: &[u32], y: &mut [u32], _n: usize) {
        let (i, mut total) = (thread::index(), 0);
        let values = gather(x, i);
        let mut rest = &values[..];
        while let [front @ .., last] = rest {
            total += last * WEIGHTS[front.len()];
            rest = front;
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn filtered(x: &[u32], y: &mut [u32], _n: usize) {
        let (i, mut total) = (thread::index(), 0);
        let values = gather(x, i);
        for k in (0..16).filter(|k| k % 2 == 0).map(|k| k / 2) {
            total += values[k] * WEIGHTS[k];
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn peeked(x: &[u32], y: &mut [u32], _n: usize) {
        let (i, mut total) = (thread::index(), 0);
        let (mut values, mut weights) = (gather(x, i).into_iter().peekable(), WEIGHTS.into_iter());
        while let Some(&v) = values.peek() {
            total += v * weights.next().unwrap();
            values.next();
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn copied_in(x: &[u32], y: &mut [u32], _n: usize) {
        let (i, mut values) = (thread::index(), [0; 8]);
        values.copy_from_slice(&x[i..i + 8]);
        values.reverse();
        values.rotate_left(3);
        values.rotate_right(3);
        y[i] = values.iter().rev().zip(WEIGHTS).fold(0, |total, (v, w)| total + v * w);
    }

    #[kernel(block = 64)]
    pub fn in_options(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        let mut values = gather(x, i).map(Some);
        y[i] = values.iter_mut().filter_map(Option::take).zip(WEIGHTS).map(|(v, w)| v * w).sum();
    }
}

/// The greatest of four elements.
#[kernels]
pub mod greatest {
    fn gather(x: &[u32], i: usize) -> [u32; 4] {
        core::array::from_fn(|k| x[i + k])
    }

    fn larger<'a>(a: &'a u32, b: &'a u32) -> &'a u32 {
        if a > b { a } else { b }
    }

    #[kernel(block = 64)]
    pub fn values(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        let [a, b, c, d] = gather(x, i);
        y[i] = a.max(b).max(c).max(d);
    }

    #[kernel(block = 64)]
    pub fn references(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        y[i] = *gather(x, i).iter().max().unwrap();
    }

    #[kernel(block = 64)]
    pub fn helper(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        let [a, b, c, d] = gather(x, i);
        y[i] = *larger(larger(&a, &b), larger(&c, &d));
    }

    #[kernel(block = 64)]
    pub fn keyed(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        y[i] = gather(x, i).into_iter().enumerate().max_by_key(|pair| pair.1).map_or(0, |it| it.1);
    }

    #[kernel(block = 64)]
    pub fn in_an_option(x: &[u32], y: &mut [u32], _n: usize) {
        let (i, mut best) = (thread::index(), None);
        for v in gather(x, i) {
            match best.as_mut() {
                Some(best) => *best = v.max(*best),
                None => best = Some(v),
            }
        }
        y[i] = best.unwrap_or(0);
    }
}

/// Two rows of a table that take turns, for `n` steps.
#[kernels]
pub mod rows {
    type Row = [u32; 12];

    fn step(from: &Row, to: &mut Row, v: u32) {
        to[0] = from[0] ^ v;
        for k in 1..12 {
            to[k] = (from[k] + v).min(from[k - 1] * 3).max(to[k - 1] >> 1);
        }
    }

    #[kernel(block = 64)]
    pub fn assigned(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut row) = (thread::index(), [1; 12]);
        for &v in &x[i..i + n] {
            let mut next = [0; 12];
            step(&row, &mut next, v);
            row = next;
        }
        y[i] = row[11];
    }

    #[kernel(block = 64)]
    pub fn swapped(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut row, mut next) = (thread::index(), [1; 12], [0; 12]);
        for &v in &x[i..i + n] {
            step(&row, &mut next, v);
            core::mem::swap(&mut row, &mut next);
        }
        y[i] = row[11];
    }

    #[kernel(block = 64)]
    pub fn folded(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        let last = x[i..i + n].iter().fold([1; 12], |row, &v| {
            let mut next = row;
            step(&row, &mut next, v);
            next
        });
        y[i] = last[11];
    }
}
