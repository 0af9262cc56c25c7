//! Casts a column of text to hundredths. A row that is no number gets a zero in the validity bitmap.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn parse(text: &[u8]) -> Option<i64> {
        let (is_negative, digits) = match text {
            [b'-', rest @ ..] => (true, rest),
            [b'+', rest @ ..] => (false, rest),
            _ => (false, text),
        };
        if digits.is_empty() || digits.len() > 16 {
            return None;
        }
        let (mut value, mut decimals) = (0i64, None);
        for &byte in digits {
            match (byte, decimals) {
                (b'.', None) => decimals = Some(0),
                (b'0'..=b'9', Some(2)) => {}
                (b'0'..=b'9', _) => {
                    value = value * 10 + i64::from(byte - b'0');
                    decimals = decimals.map(|count| count + 1);
                }
                _ => return None,
            }
        }
        for _ in decimals.unwrap_or(0)..2 {
            value *= 10;
        }
        Some(if is_negative { -value } else { value })
    }

    #[kernel(block = 256)]
    pub fn parse_decimal(offsets: &[u32], text: &[u8], values: &mut [i64], validity: &mut [u32]) {
        let row = thread::index();
        if row >= values.len() {
            return;
        }
        let parsed = parse(&text[offsets[row] as usize..offsets[row + 1] as usize]);
        values[row] = parsed.unwrap_or_default();
        let valid = warp::ballot(parsed.is_some());
        if warp::lane() == 0 {
            validity[row / 32] = valid;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(300usize, 3 << 20);
    let (offsets, len) = bench.offsets(n, |random| 4 + (random.bits() >> 60) as usize)?;
    let text = bench.repeating(len, |random| match random.below(100) {
        0 => b'-',
        1..=5 => b'.',
        other => b'0' + other as u8 % 10,
    })?;
    let (mut values, mut validity) = (bench.zeros(n)?, bench.zeros(n.div_ceil(32))?);
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        parse_decimal(&offsets, &text, &mut values, &mut validity),
        [n],
        Exact
    )
}
