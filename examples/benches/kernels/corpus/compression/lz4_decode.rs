//! Decompresses small LZ4 blocks. A thread has one, and reports its length, or -1 if it is malformed.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    struct Input<'a>(&'a [u8]);

    impl Input<'_> {
        fn byte(&mut self) -> Option<usize> {
            let (&first, rest) = self.0.split_first()?;
            self.0 = rest;
            Some(first.into())
        }

        fn length(&mut self, nibble: usize) -> Option<usize> {
            let (mut length, mut goes_on) = (nibble, nibble == 15);
            while goes_on {
                let more = self.byte()?;
                length += more;
                goes_on = more == 255;
            }
            Some(length)
        }
    }

    fn decode(mut input: Input, out: &mut [u8]) -> Option<usize> {
        let mut done = 0;
        loop {
            let token = input.byte()?;
            let count = input.length(token >> 4)?;
            let (literals, rest) = input.0.split_at_checked(count)?;
            out.get_mut(done..done + count)?.copy_from_slice(literals);
            (input.0, done) = (rest, done + count);
            if rest.is_empty() {
                return Some(done);
            }
            let distance = input.byte()? | input.byte()? << 8;
            let end = done + input.length(token & 15)? + 4;
            if distance == 0 || distance > done || end > out.len() {
                return None;
            }
            for at in done..end {
                out[at] = out[at - distance];
            }
            done = end;
        }
    }

    #[kernel(block = 64)]
    pub fn lz4_decode(
        capacity: usize,
        spans: &[U32x2],
        packed: &[u8],
        out: &mut [u8],
        lengths: &mut [i32],
    ) {
        let i = thread::index();
        if let Some(span) = spans.get(i) {
            let input = Input(&packed[span.x as usize..span.y as usize]);
            lengths[i] =
                decode(input, &mut out[i * capacity..][..capacity]).map_or(-1, |len| len as i32);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, distinct, capacity) = bench.size((40usize, 11, 128usize), (1 << 16, 4099, 256));
    let (mut packed, mut blocks, mut random) = (Vec::new(), Vec::new(), Random(6));
    for _ in 0..distinct {
        let (start, mut done) = (packed.len(), 0);
        while done + 45 < capacity {
            let (literals, matched) = (1 + random.below(10), random.below(24));
            packed.push((literals << 4 | matched.min(15)) as u8);
            packed.extend((0..literals).map(|_| random.bits() as u8));
            packed.extend((1 + random.below(done + literals) as u16).to_le_bytes());
            packed.extend(matched.checked_sub(15).map(|more| more as u8));
            done += literals + matched + 4;
        }
        packed.extend(b"\x50final");
        blocks.push(U32x2::new(start as u32, packed.len() as u32));
    }
    let (spans, packed) =
        (bench.table(n, |i, _| blocks[i % distinct])?, bench.gpu.upload(&packed)?);
    let (mut out, mut lengths) = (bench.zeros(n * capacity)?, bench.zeros(n)?);
    pair!(
        bench,
        grid(n.div_ceil(64), 64),
        lz4_decode(capacity, &spans, &packed, &mut out, &mut lengths),
        [n],
        Exact
    )
}
