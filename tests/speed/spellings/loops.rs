//! Loops over buffers, whose length only the launch knows.

use cudarun::prelude::*;

/// The sum of the squares of a row of `n` elements.
#[kernels]
pub mod row {
    struct Matrix<'a> {
        data: &'a [u32],
        columns: usize,
    }

    impl Matrix<'_> {
        fn at(&self, row: usize, column: usize) -> u32 {
            self.data[row * self.columns + column]
        }

        fn row(&self, row: usize) -> Option<&[u32]> {
            self.data.get(row * self.columns..(row + 1) * self.columns)
        }
    }

    fn times(count: usize, mut body: impl FnMut(usize)) {
        (0..count).for_each(&mut body);
    }

    #[kernel(block = 64)]
    pub fn indices(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut total) = (thread::index(), 0);
        for k in 0..n {
            total += x[i * n + k] * x[i * n + k];
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn unsigned(x: &[u32], y: &mut [u32], n: usize) {
        let (i, n, mut total) = (thread::index() as u32, n as u32, 0);
        for k in 0..n {
            total += x[(i * n + k) as usize].pow(2);
        }
        y[i as usize] = total;
    }

    #[kernel(block = 64)]
    pub fn signed(x: &[u32], y: &mut [u32], n: usize) {
        let (i, n, mut total) = (thread::index() as i32, n as i32, 0);
        for k in 0..n {
            total += x[(i * n + k) as usize].pow(2);
        }
        y[i as usize] = total;
    }

    #[kernel(block = 64)]
    pub fn inclusive(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut total) = (thread::index(), 0);
        for k in 1..=n {
            total += x[i * n + k - 1].pow(2);
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn backwards(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut total) = (thread::index(), 0);
        for k in (0..n).rev() {
            total += x[i * n + k].pow(2);
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn cursor(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut total) = (thread::index(), 0);
        let (mut at, mut left) = (i * n, n);
        while left > 0 {
            total += x[at].pow(2);
            at += 1;
            left -= 1;
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn tested_last(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut total, mut k) = (thread::index(), 0, 0);
        loop {
            total += x[i * n + k].pow(2);
            k += 1;
            if k >= n {
                break;
            }
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn sliced(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x[i * n..][..n].iter().map(|v| v * v).sum();
    }

    #[kernel(block = 64)]
    pub fn reversed(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x[i * n..(i + 1) * n].iter().rev().map(|v| v * v).sum();
    }

    #[kernel(block = 64)]
    pub fn skipped(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x.iter().skip(i * n).take(n).map(|v| v * v).sum();
    }

    #[kernel(block = 64)]
    pub fn chunked(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        let row = x.chunks_exact(n).nth(i).unwrap();
        y[i] = row.iter().zip(row).fold(0, |total, (a, b)| total + a * b);
    }

    #[kernel(block = 64)]
    pub fn windowed(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x[i * n..][..n + 1].windows(2).map(|pair| pair[0] * pair[0]).sum();
    }

    #[kernel(block = 64)]
    pub fn in_chunks_of_one(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x[i * n..][..n].chunks_exact(1).map(|one| one[0] * one[0]).sum();
    }

    #[kernel(block = 64)]
    pub fn shrinking(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut total) = (thread::index(), 0);
        let mut rest = &x[i * n..][..n];
        while let Some((first, others)) = rest.split_first() {
            total += first * first;
            rest = others;
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn in_a_struct(x: &[u32], y: &mut [u32], n: usize) {
        let (i, matrix, mut total) = (thread::index(), Matrix { data: x, columns: n }, 0);
        times(n, |k| total += matrix.at(i, k).pow(2));
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn in_an_option(x: &[u32], y: &mut [u32], n: usize) {
        let (i, matrix) = (thread::index(), Matrix { data: x, columns: n });
        let mut out = (n != 7).then_some(y);
        if let (Some(row), Some(out)) = (matrix.row(i), out.as_mut()) {
            out[i] = row.iter().map(|v| v * v).sum();
        }
    }

    #[kernel(block = 64)]
    pub fn by_get(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = (0..n).map(|k| x.get(i * n + k).unwrap().pow(2)).sum();
    }

    #[kernel(block = 64)]
    pub fn into_the_output(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = 0;
        for k in 0..n {
            y[i] += x[i * n + k].pow(2);
        }
    }
}

/// The same for a column, whose elements lie a block apart.
#[kernels]
pub mod column {
    #[kernel(block = 64)]
    pub fn indices(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut total) = (thread::index(), 0);
        for k in 0..n {
            total += x[k * 64 + i].pow(2);
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn stepped(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = (i..n * 64).step_by(64).map(|k| x[k].pow(2)).sum();
    }

    #[kernel(block = 64)]
    pub fn stepped_unsigned(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::idx().x;
        y[i as usize] = (i..n as u32 * 64).step_by(64).map(|k| x[k as usize].pow(2)).sum();
    }

    #[kernel(block = 64)]
    pub fn stepped_signed(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::idx().x as i32;
        y[i as usize] = (i..n as i32 * 64).step_by(64).map(|k| x[k as usize].pow(2)).sum();
    }

    #[kernel(block = 64)]
    pub fn stepped_backwards(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = (i..n * 64).step_by(64).rev().map(|k| x[k].pow(2)).sum();
    }

    #[kernel(block = 64)]
    pub fn cursor(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut total) = (thread::index(), 0);
        let mut k = i;
        while k < n * 64 {
            total += x[k].pow(2);
            k += 64;
        }
        y[i] = total;
    }

    #[kernel(block = 64)]
    pub fn elements(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x[i..].iter().step_by(64).take(n).map(|v| v * v).sum();
    }

    #[kernel(block = 64)]
    pub fn skipped(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x[..n * 64].iter().skip(i).step_by(64).map(|v| v * v).sum();
    }

    #[kernel(block = 64)]
    pub fn taken(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x.iter().take(n * 64).skip(i).step_by(64).map(|v| v * v).sum();
    }

    #[kernel(block = 64)]
    pub fn taken_range(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = (0..x.len()).take(n * 64).skip(i).step_by(64).map(|k| x[k].pow(2)).sum();
    }

    #[kernel(block = 64)]
    pub fn taken_pairs(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        let pairs = x.iter().zip(x).take(n * 64).enumerate();
        y[i] = pairs.skip(i).step_by(64).map(|(_, (a, b))| a * b).sum();
    }

    #[kernel(block = 64)]
    pub fn taken_apart(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x.iter().skip(i).take(n * 64 - i).copied().step_by(64).map(|v| v * v).sum();
    }

    #[kernel(block = 64)]
    pub fn mapped_first(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x[..n * 64]
            .iter()
            .zip(x)
            .enumerate()
            .skip(i)
            .step_by(64)
            .map(|(_, (a, b))| a * b)
            .sum();
    }

    #[kernel(block = 64)]
    pub fn rows(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x.chunks_exact(64).take(n).map(|row| row[i].pow(2)).sum();
    }

    #[kernel(block = 64)]
    pub fn ragged_rows(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x[..n * 64].chunks(64).map(|row| row[i].pow(2)).sum();
    }
}

/// Where a row first has a small element.
#[kernels]
pub mod search {
    fn find(row: &[u32]) -> Option<usize> {
        for (k, &v) in row.iter().enumerate() {
            if v < 9 {
                return Some(k);
            }
        }
        None
    }

    #[kernel(block = 64)]
    pub fn position(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = x[i * n..][..n].iter().position(|&v| v < 9).unwrap_or(n) as u32;
    }

    #[kernel(block = 64)]
    pub fn broken_off(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut found) = (thread::index(), n);
        for k in 0..n {
            if x[i * n + k] < 9 {
                found = k;
                break;
            }
        }
        y[i] = found as u32;
    }

    #[kernel(block = 64)]
    pub fn condition(x: &[u32], y: &mut [u32], n: usize) {
        let (i, mut k) = (thread::index(), 0);
        while k < n && x[i * n + k] >= 9 {
            k += 1;
        }
        y[i] = k as u32;
    }

    #[kernel(block = 64)]
    pub fn helper(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = find(&x[i * n..][..n]).unwrap_or(n) as u32;
    }

    #[kernel(block = 64)]
    pub fn counted(x: &[u32], y: &mut [u32], n: usize) {
        let i = thread::index();
        y[i] = (0..n).take_while(|k| x[i * n + k] >= 9).count() as u32;
    }
}
