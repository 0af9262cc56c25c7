//! Merges two sorted columns. Each thread searches for its diagonal, and then takes eight keys.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const EACH: usize = 8;

    /// How many of the first `diagonal` merged keys are from `a`.
    fn split(a: &[i64], b: &[i64], diagonal: usize) -> usize {
        let (mut low, mut high) = (diagonal.saturating_sub(b.len()), diagonal.min(a.len()));
        while low < high {
            let middle = (low + high) / 2;
            if a[middle] <= b[diagonal - 1 - middle] {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    #[kernel(block = 128)]
    pub fn merge_path(a: &[i64], b: &[i64], merged: &mut [i64]) {
        let start = thread::index() * EACH;
        if start >= merged.len() {
            return;
        }
        let mut i = split(a, b, start);
        let mut j = start - i;
        for slot in merged[start..].iter_mut().take(EACH) {
            if j >= b.len() || (i < a.len() && a[i] <= b[j]) {
                *slot = a[i];
                i += 1;
            } else {
                *slot = b[j];
                j += 1;
            }
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (m, n) = bench.size((700usize, 503usize), (2_000_000, 1_700_003));
    let column = |len: usize| {
        bench.table(len, |i, random| {
            ((i as u64 * ((1 << 40) / len as u64)) + (random.bits() >> 46)) as i64
        })
    };
    let (a, b, mut merged) = (column(m)?, column(n)?, bench.zeros(m + n)?);
    pair!(
        bench,
        grid((m + n).div_ceil(8 * 128), 128),
        merge_path(&a, &b, &mut merged),
        [m, n],
        Exact
    )
}
