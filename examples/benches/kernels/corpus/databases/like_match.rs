//! Matches a column of text against a `LIKE` pattern, with backtracking to the last `%`.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn is_like(text: &[u8], pattern: &[u8]) -> bool {
        let (mut t, mut p, mut retry) = (0, 0, None);
        while let Some(&letter) = text.get(t) {
            match pattern.get(p) {
                Some(b'%') => {
                    p += 1;
                    retry = Some((t, p));
                }
                Some(&wanted) if wanted == b'_' || wanted == letter => (t, p) = (t + 1, p + 1),
                _ => {
                    let Some((from, after)) = retry else { return false };
                    (t, p) = (from + 1, after);
                    retry = Some((t, p));
                }
            }
        }
        pattern[p..].iter().all(|&wanted| wanted == b'%')
    }

    #[kernel(block = 256)]
    pub fn like_match(pattern: &[u8], offsets: &[u32], text: &[u8], bitmap: &mut [u32]) {
        let row = thread::index();
        let is_match = match offsets.get(row..row + 2) {
            Some(&[start, end]) => is_like(&text[start as usize..end as usize], pattern),
            _ => false,
        };
        let word = warp::ballot(is_match);
        if warp::lane() == 0 && row / 32 < bitmap.len() {
            bitmap[row / 32] = word;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let rows = bench.size(150usize, 1 << 20);
    let pattern = bench.gpu.upload(&b"%re_d%ate%"[..])?;
    let letters = pattern.len();
    let (offsets, len) = bench.offsets(rows, |random| 20 + random.below(160))?;
    let text = bench.repeating(len, |random| *random.pick(b"adeert "))?;
    let mut bitmap = bench.zeros(rows.div_ceil(32))?;
    pair!(
        bench,
        grid(rows.div_ceil(256), 256),
        like_match(&pattern, &offsets, &text, &mut bitmap),
        [letters, rows],
        Exact
    )
}
