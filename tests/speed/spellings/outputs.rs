//! Loops that write a whole buffer.

use cudarun::prelude::*;

/// An output row from two input rows.
#[kernels]
pub mod elementwise {
    #[kernel(block = 64)]
    pub fn indices(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        for k in 0..n {
            y[i * n + k] = x[i * n + k] * 3 + x[(i + 1) * n + k];
        }
    }

    #[kernel(block = 64)]
    pub fn zipped(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        let (a, b) = (&x[i * n..], &x[(i + 1) * n..]);
        for ((out, a), b) in y[i * n..][..n].iter_mut().zip(a).zip(b) {
            *out = a * 3 + b;
        }
    }

    #[kernel(block = 64)]
    pub fn own_chunk(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        let Some(out) = y.chunks_exact_mut(n).nth(i) else { return };
        let mut rows = x.chunks(n).skip(i);
        let (Some(a), Some(b)) = (rows.next(), rows.next()) else { return };
        out.iter_mut().zip(a.iter().zip(b)).for_each(|(out, (a, b))| *out = a * 3 + b);
    }

    #[kernel(block = 64)]
    pub fn numbered(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        for (k, out) in y.iter_mut().enumerate().skip(i * n).take(n) {
            *out = x[k] * 3 + x[k + n];
        }
    }
}

/// The same by a loop over the whole grid.
#[kernels]
pub mod grid_stride {
    #[kernel(block = 64)]
    pub fn cursor(x: &[u32], y: &mut [u32], n: usize) {
        let mut k = thread::index();
        while k < 64 * n {
            y[k] = x[k] * 3 + k as u32;
            k += grid::threads();
        }
    }

    #[kernel(block = 64)]
    pub fn numbered(x: &[u32], y: &mut [u32], n: usize) {
        let all = y[..64 * n].iter_mut().enumerate();
        for (k, out) in all.skip(thread::index()).step_by(grid::threads()) {
            *out = x[k] * 3 + k as u32;
        }
    }

    #[kernel(block = 64)]
    pub fn zipped(x: &[u32], y: &mut [u32], n: usize) {
        let all = y[..64 * n].iter_mut().zip(x).enumerate();
        for (k, (out, v)) in all.skip(thread::index()).step_by(grid::threads()) {
            *out = v * 3 + k as u32;
        }
    }

    #[kernel(block = 64)]
    pub fn stepped_apart(x: &[u32], y: &mut [u32], n: usize) {
        let (i, step) = (thread::index(), grid::threads());
        let outs = y[..64 * n].iter_mut().skip(i).step_by(step);
        for (out, (k, v)) in outs.zip(x.iter().enumerate().skip(i).step_by(step)) {
            *out = v * 3 + k as u32;
        }
    }
}

/// A row's running sums.
#[kernels]
pub mod running {
    #[kernel(block = 64)]
    pub fn indices(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut total) = (thread::index(), 0);
        for k in i * n..(i + 1) * n {
            total += x[k];
            y[k] = total;
        }
    }

    #[kernel(block = 64)]
    pub fn scanned(x: &[u32], y: &mut [u32], n: usize) {
        let start = thread::index() * n;
        let totals = x[start..][..n].iter().scan(0, |total, v| {
            *total += v;
            Some(*total)
        });
        for (out, total) in y[start..].iter_mut().zip(totals) {
            *out = total;
        }
    }
}

/// A row is copied and turned round, and its first quarter is set.
#[kernels]
pub mod moves {
    #[kernel(block = 64)]
    pub fn indices(x: &[u32], y: &mut [u32], n: usize) {
        let start = thread::index() * n;
        for k in 0..n {
            y[start + k] = x[start + k];
        }
        for k in 0..n / 2 {
            (y[start + k], y[start + n - 1 - k]) = (y[start + n - 1 - k], y[start + k]);
        }
        for k in 0..n / 4 {
            y[start + k] = 7;
        }
    }

    #[kernel(block = 64)]
    pub fn methods(x: &[u32], y: &mut [u32], n: usize) {
        let start = thread::index() * n;
        let row = &mut y[start..start + n];
        row.copy_from_slice(&x[start..start + n]);
        row.reverse();
        row[..n / 4].fill(7);
    }

    #[kernel(block = 64)]
    pub fn from_both_ends(x: &[u32], y: &mut [u32], n: usize) {
        let start = thread::index() * n;
        let (row, mut low, mut high) = (&mut y[start..][..n], 0, n - 1);
        row.iter_mut().zip(&x[start..]).for_each(|(out, &v)| *out = v);
        while low < high {
            row.swap(low, high);
            (low, high) = (low + 1, high - 1);
        }
        row.iter_mut().take(n / 4).for_each(|out| *out = 7);
    }
}
