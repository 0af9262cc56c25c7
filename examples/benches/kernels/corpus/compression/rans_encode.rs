//! Encodes interleaved streams of bytes by range asymmetric numeral systems. A thread has a stream.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const SCALE_BITS: u32 = 12;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(4))]
    pub struct Symbol {
        pub start: u16,
        pub frequency: u16,
    }

    #[kernel(block = 128)]
    pub fn rans_encode(table: &[Symbol], text: &[u8], words: &mut [u16], ends: &mut [U32x2]) {
        let (stream, streams) = (thread::index(), ends.len());
        if stream >= streams {
            return;
        }
        let (mut state, mut written) = (1u32 << 16, 0);
        for bytes in text.chunks_exact(streams).rev() {
            let symbol = table[usize::from(bytes[stream])];
            let frequency = u32::from(symbol.frequency);
            if state >> (32 - SCALE_BITS) >= frequency {
                words[written * streams + stream] = state as u16;
                written += 1;
                state >>= 16;
            }
            state =
                ((state / frequency) << SCALE_BITS) + state % frequency + u32::from(symbol.start);
        }
        ends[stream] = U32x2::new(state, written as u32);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (streams, length) = bench.size((70usize, 20usize), (1 << 18, 160));
    let mut end = 0;
    let table = bench.table(256, |byte, _| {
        let frequency = 1 + 700 / (byte as u16 + 2);
        end += frequency;
        device::Symbol { start: end - frequency, frequency }
    })?;
    let text =
        bench.repeating(streams * length, |random| (random.bits() as u8) >> random.below(8))?;
    let (mut words, mut ends) = (bench.zeros(streams * length)?, bench.zeros(streams)?);
    pair!(
        bench,
        grid(streams.div_ceil(128), 128),
        rans_encode(&table, &text, &mut words, &mut ends),
        [streams, length],
        Exact
    )
}
