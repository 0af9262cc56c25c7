//! Counts the digits of all the radix sort's passes, in one reading of the keys.

#[crate::kernels(uses(super::order::bits, super::tiles::tiling))]
pub(super) mod counting {
    use std::array::from_fn;

    use super::super::order::bits::{Bits, Order};
    use super::super::tiles::tiling::{Counts, DIGITS, Tile};

    /// How many loads a thread has under way.
    const BATCH: usize = 8;

    /// Each block takes `run` tiles of `size` keys. `histograms` has `stride` of them for each pass.
    #[kernel(block = DIGITS, K = [u8, u16, u32, u64])]
    pub fn count_digits<K: Bits>(
        keys: &[K],
        order: Order,
        (tiles, size, run): (&[Tile], usize, usize),
        (histograms, stride): (&mut [Counts], usize),
    ) {
        let counts = &mut shared::<[[u32; DIGITS]; 8]>()[..size_of::<K>()];
        let (thread, end) = (thread::idx().x as usize, (block::idx().x as usize + 1) * run);
        for number in end - run..end {
            let tile = Tile::numbered(number, size, tiles, keys.len());
            if tile.is_empty() || tile.is_alone(size) {
                continue;
            }
            let source = &keys[tile.start..tile.segment_end.min(tile.start + size)];
            for batch in source.chunks(BATCH * DIGITS) {
                let own: [_; BATCH] = from_fn(|item| batch.get(DIGITS * item + thread).copied());
                for item in 0..BATCH {
                    let Some(key) = own[item] else { continue };
                    for pass in 0..size_of::<K>() {
                        let digit = (order.apply(key) >> (8 * pass as u32)).low_word() as usize;
                        atomic::add(&mut counts[pass][digit % DIGITS], 1);
                    }
                }
            }
            if number + 1 == end || tile.start + size >= tile.segment_end {
                block::sync();
                for pass in 0..size_of::<K>() {
                    let count = std::mem::take(&mut counts[pass][thread]) as u64;
                    if count != 0 {
                        atomic::add(&mut histograms[pass * stride + tile.histogram][thread], count);
                    }
                }
                block::sync();
            }
        }
    }
}
