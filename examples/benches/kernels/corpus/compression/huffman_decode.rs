//! Decodes many streams of prefix codes through a table in shared memory. A thread has a stream.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const TABLE_BITS: u32 = 10;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(2))]
    pub struct Entry {
        pub symbol: u8,
        pub length: u8,
    }

    struct BitReader<'a> {
        words: core::slice::Iter<'a, u32>,
        buffer: u64,
        count: u32,
    }

    impl BitReader<'_> {
        fn peek(&mut self) -> usize {
            if self.count < TABLE_BITS {
                self.buffer |= u64::from(*self.words.next().unwrap_or(&0)) << self.count;
                self.count += 32;
            }
            self.buffer as usize % (1 << TABLE_BITS)
        }

        fn consume(&mut self, bits: u8) {
            self.buffer >>= bits;
            self.count -= u32::from(bits);
        }
    }

    #[kernel(block = 256)]
    pub fn huffman_decode(
        symbols: usize,
        table: &[Entry],
        starts: &[u32],
        words: &[u32],
        out: &mut [u8],
    ) {
        let near = shared::<[Entry; 1 << TABLE_BITS]>();
        for k in (thread::idx().x as usize..near.len()).step_by(256) {
            near[k] = table[k];
        }
        block::sync();
        let (stream, streams) = (thread::index(), starts.len() - 1);
        if stream < streams {
            let words = words[starts[stream] as usize..starts[stream + 1] as usize].iter();
            let mut reader = BitReader { words, buffer: 0, count: 0 };
            for k in 0..symbols {
                let entry = near[reader.peek()];
                reader.consume(entry.length);
                out[k * streams + stream] = entry.symbol;
            }
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (streams, symbols) = bench.size((70usize, 24usize), (1 << 18, 256));
    // A code is some zeros and a one, or else seven zeros, and then three more bits.
    let table = bench.table(1024, |bits, _| {
        let zeros = bits.trailing_zeros().min(7);
        let prefix = (zeros + 1).min(7);
        device::Entry {
            symbol: (zeros * 8) as u8 + ((bits >> prefix) & 7) as u8,
            length: prefix as u8 + 3,
        }
    })?;
    let (starts, len) = bench.offsets(streams, |random| symbols * 5 / 32 + random.below(3))?;
    let (words, mut out) =
        (bench.repeating(len, |random| random.bits() as u32)?, bench.zeros(streams * symbols)?);
    pair!(
        bench,
        grid(streams.div_ceil(256), 256),
        huffman_decode(symbols, &table, &starts, &words, &mut out),
        [streams],
        Exact
    )
}
