//! Decodes pages of 256 bit-packed, zigzag deltas. Each page has its own width.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Page {
        pub first_word: u32,
        pub bits: u32,
        pub base: i32,
    }

    fn extract(words: &[u32], position: u32, bits: u32) -> u32 {
        let at = (position / 32) as usize;
        let both = u64::from(words[at]) | u64::from(words[at + 1]) << 32;
        (both >> (position % 32)) as u32 & ((1 << bits) - 1)
    }

    #[kernel(block = 256)]
    pub fn delta_unpack(pages: &[Page], words: &[u32], values: &mut [i32]) {
        let page = pages[block::idx().x as usize];
        let code =
            extract(&words[page.first_word as usize..], thread::idx().x * page.bits, page.bits);
        let delta = (code >> 1) as i32 ^ -((code & 1) as i32);
        values[thread::index()] = page.base + block::scan(delta, |a, b| a + b);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (count, mut end) = (bench.size(3usize, 1 << 16), 0);
    let pages = bench.input(count, |random| {
        let bits = 1 + random.below(20) as u32;
        end += 8 * bits;
        device::Page { first_word: end - 8 * bits, bits, base: random.below(1000) as i32 }
    })?;
    let words = bench.repeating(end as usize + 1, |random| random.bits() as u32)?;
    let mut values = bench.zeros(count * 256)?;
    pair!(bench, grid(count, 256), delta_unpack(&pages, &words, &mut values), [], Exact)
}
