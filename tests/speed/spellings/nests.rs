//! Loops in several parts, and loops with unusual ends.

use cudarun::prelude::*;

/// A hash of two rows' elements, one after the other.
#[kernels]
pub mod parts {
    fn mix(hash: u32, v: u32) -> u32 {
        hash.wrapping_mul(31) ^ v
    }

    #[kernel(block = 64)]
    pub fn nested(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut hash) = (thread::index(), 0);
        for row in i..i + 2 {
            for k in 0..n {
                hash = mix(hash, x[row * n + k]);
            }
        }
        y[i] = hash;
    }

    #[kernel(block = 64)]
    pub fn flat_mapped(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut hash) = (thread::index(), 0);
        for (row, k) in (i..i + 2).flat_map(|row| (0..n).map(move |k| (row, k))) {
            hash = mix(hash, x[row * n + k]);
        }
        y[i] = hash;
    }

    #[kernel(block = 64)]
    pub fn flattened(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut hash) = (thread::index(), 0);
        for v in x[i * n..][..2 * n].chunks_exact(n).flatten().copied() {
            hash = mix(hash, v);
        }
        y[i] = hash;
    }

    #[kernel(block = 64)]
    pub fn chained(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut hash) = (thread::index(), 0);
        for &v in x[i * n..][..n].iter().chain(&x[(i + 1) * n..][..n]) {
            hash = mix(hash, v);
        }
        y[i] = hash;
    }

    #[kernel(block = 64)]
    pub fn folded(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = (i..=i + 1).flat_map(|row| &x[row * n..][..n]).fold(0, |hash, &v| mix(hash, v));
    }
}

/// The sum of the first elements of a row, up to one that is loaded.
#[kernels]
pub mod prefix {
    #[kernel(block = 64)]
    pub fn exclusive(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        y[i] = (0..x[i] as usize + 1).map(|k| x[i + k]).sum();
    }

    #[kernel(block = 64)]
    pub fn from_one(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        y[i] = (1..=x[i] + 1).map(|k| x[i + k as usize - 1]).sum();
    }

    #[kernel(block = 64)]
    pub fn short(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        y[i] = (0..=x[i] as u16).map(|k| x[i + k as usize]).sum();
    }

    #[kernel(block = 64)]
    pub fn signed(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        y[i] = (0..=x[i] as i32).map(|k| x[i + k as usize]).sum();
    }

    #[kernel(block = 64)]
    pub fn unsigned(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        y[i] = (0..=x[i]).map(|k| x[i + k as usize]).sum();
    }

    #[kernel(block = 64)]
    pub fn backwards(x: &[u32], y: &mut [u32], _n: usize) {
        let i = thread::index();
        y[i] = (0..=x[i] as usize).rev().map(|k| x[i + k]).sum();
    }
}

/// Three by three windows, along three rows.
#[kernels]
pub mod windows {
    #[kernel(block = 64)]
    pub fn indices(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut most) = (thread::index() / 2, 0);
        for k in 0..n - 2 {
            let mut total = 0;
            for dy in 0..3 {
                for dx in 0..3 {
                    total += x[(i + dy) * n + k + dx];
                }
            }
            most = most.max(total);
        }
        y[thread::index()] = most;
    }

    #[kernel(block = 64)]
    pub fn zipped(x: &[u32], y: &mut [u32], n: usize) {
        let row = |dy: usize| x[(thread::index() / 2 + dy) * n..][..n].windows(3);
        let totals =
            row(0).zip(row(1)).zip(row(2)).map(|((a, b), c)| a.iter().chain(b).chain(c).sum());
        y[thread::index()] = totals.fold(0, u32::max);
    }

    #[kernel(block = 64)]
    pub fn offsets(x: &[u32], y: &mut [u32], n: usize) {
        let (row, n, mut most) = (thread::index() as i32 / 2 + 1, n as i32, 0);
        for k in 1..n - 1 {
            let mut total = 0;
            for (dy, dx) in (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| (dy, dx))) {
                total += x[((row + dy) * n + k + dx) as usize];
            }
            most = most.max(total);
        }
        y[thread::index()] = most;
    }

    #[kernel(block = 64)]
    pub fn rows(x: &[u32], y: &mut [u32], n: usize) {
        let band = &x[thread::index() / 2 * n..][..3 * n];
        let total = |k: usize| band.chunks(n).take(3).flat_map(|row| &row[k..k + 3]).sum();
        y[thread::index()] = (0..n - 2).map(total).fold(0, u32::max);
    }
}
