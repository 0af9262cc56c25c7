//! One pass of the radix sort, which reads and writes each key once.
//!
//! A block takes a tile of keys, counts their digits, and publishes the counts. It sorts the tile by digit in shared
//! memory. Then it adds up the counts of the tiles before it, which tells where each digit's keys go. This is the
//! Onesweep of Adinets and Merrill (2022).
//!
//! Where a block may not wait for another, an earlier launch only publishes the counts.

#[crate::kernels(uses(super::order::bits, super::tiles::tiling))]
pub(super) mod pass {
    use std::array::from_fn;

    use cudarun::device::cast_slice_mut;

    use super::super::order::bits::{Bits, Digit};
    use super::super::tiles::tiling::{Counts, DIGITS, Status, Tile};

    const WARPS: usize = DIGITS / 32;
    /// The keys that a thread takes, if they and their values have up to 32 bits, and if either has 64.
    pub const NARROW_ITEMS: usize = 32;
    pub const WIDE_ITEMS: usize = 22;
    /// The same for all keys, on a device with only 32 KB of shared memory.
    #[cfg(feature = "vulkan")]
    pub const FEW_ITEMS: usize = 12;

    pub struct Moved<'a, T> {
        pub from: &'a [T],
        pub to: &'a mut [T],
    }

    pub struct Sweep<'a> {
        pub number: u32,
        pub digit: Digit,
        pub only_counts: bool,
        pub tiles: &'a [Tile],
        /// This pass's, for each segment.
        pub histograms: &'a [Counts],
        pub tiles_taken: &'a mut u64,
        pub status: &'a mut [Counts],
    }

    /// A `V` of one byte stands for no values.
    #[kernel(
        block = DIGITS,
        min_blocks = 2,
        (K, V, ITEMS) = [
            (u8, u8, 32), (u8, u32, 32), (u8, u64, 22),
            (u16, u8, 32), (u16, u32, 32), (u16, u64, 22),
            (u32, u8, 32), (u32, u32, 32), (u32, u64, 22),
            (u64, u8, 22), (u64, u32, 22), (u64, u64, 22),
        ],
    )]
    pub fn radix_pass<K: Bits, V: Bits, const ITEMS: usize>(
        keys: Moved<K>,
        values: Moved<V>,
        sweep: Sweep,
    ) {
        sort_tile::<K, V, ITEMS>(keys, values, sweep, shared::<[u64; DIGITS * WIDE_ITEMS]>());
    }

    #[cfg(feature = "vulkan")]
    #[kernel(block = DIGITS, K = [u8, u16, u32, u64], V = [u8, u32, u64])]
    pub fn small_radix_pass<K: Bits, V: Bits>(keys: Moved<K>, values: Moved<V>, sweep: Sweep) {
        sort_tile::<K, V, FEW_ITEMS>(keys, values, sweep, shared::<[u64; DIGITS * FEW_ITEMS]>());
    }

    /// The `cells` hold the warps' counters, then the keys, and then the values.
    fn sort_tile<K: Bits, V: Bits, const ITEMS: usize>(
        keys: Moved<K>,
        values: Moved<V>,
        sweep: Sweep,
        cells: &mut [u64],
    ) {
        let offsets = shared::<Counts>();
        let (size, thread) = (DIGITS * ITEMS, thread::idx().x as usize);
        let numbered = |number| Tile::numbered(number, size, sweep.tiles, keys.from.len());
        if numbered(block::idx().x as usize).is_empty() {
            return;
        }
        // A tile waits only for earlier ones, which running blocks have then taken.
        let mut taken = block::idx().x.into();
        if thread == 0 && !sweep.only_counts {
            taken = atomic::add(sweep.tiles_taken, 1);
        }
        let number = block::broadcast(taken) as usize;
        let tile = numbered(number);
        let len = (tile.segment_end - tile.start).min(size);

        // A warp's keys are neighbours, and it takes them 32 at a time. Those that fill up a segment's last tile
        // come to lie past its end, and so are not written.
        let (warp, digit) = (thread / 32, sweep.digit);
        let first = warp * 32 * ITEMS + thread % 32;
        let mut own: [K; ITEMS] = load(&keys.from[tile.start..][..len], first, digit.last());
        if digit.toggle != 0 {
            own = own.map(|key| key.flip_if_negative(digit.toggle));
        }
        let counters = &mut cast_slice_mut::<u64, [u32; DIGITS]>(cells)[..WARPS];
        for item in 0..ITEMS {
            atomic::add(&mut counters[warp][digit.of(own[item])], 1);
        }
        block::sync();

        let (own_digit, is_first) = (digit.nth(thread as u8), tile.start == tile.segment_start);
        let mut status = Status::new(sweep.status, sweep.number, number, thread);
        let (lower, count) = counts_to_places(counters, own_digit, |count| {
            // No tile may look back past its segment's first.
            if !is_first {
                status.publish_count(count);
            }
        });
        let mut start = (tile.segment_start + lower as usize) as u64;
        if is_first {
            if !tile.is_alone(size) {
                let total = sweep.histograms[tile.histogram][thread];
                start = tile.segment_start as u64 + block::prefix_sum(total);
            }
            status.publish_end(start + count as u64);
        }
        if sweep.only_counts {
            return;
        }

        let is_in_order = block::any(count as usize == size);
        let mut ranks: [usize; ITEMS] = from_fn(|item| first + 32 * item);
        if !warp::all(is_in_order || first >= len) {
            #[unroll]
            for item in 0..ITEMS {
                ranks[item] = rank(&mut counters[warp], digit.of(own[item])).min(size - 1);
            }
        }
        let staged = stage(cells, own, ranks);
        let (has_values, mut own) = (size_of::<V>() > 1, [V::truncated(0); ITEMS]);
        if has_values {
            own = load(&values.from[tile.start..][..len], first, V::truncated(0));
        }

        if !is_first {
            start = status.look_back();
            // It shows the compiler that no lane waits for what another of its warp is about to publish.
            warp::sync();
            status.publish_end(start + count as u64);
        }
        offsets[own_digit] = start.wrapping_sub(lower as u64);
        block::sync();

        // Where the places fit 32 bits, they are computed in those.
        let bits = if keys.from.len() < 1 << 31 { u32::MAX as usize } else { usize::MAX };
        let slot = |item: usize| DIGITS * item + thread;
        let place = |item, digit: usize| (offsets[digit] as usize).wrapping_add(slot(item)) & bits;
        // Four to a register.
        let mut digits = [0; ITEMS];
        let target = &mut keys.to[..tile.segment_end];
        #[unroll]
        for item in 0..ITEMS {
            let key = staged[slot(item)];
            put(target, place(item, digit.of(key)), key);
            digits[item / 4] |= (digit.of(key) as u32) << (item % 4 * 8);
        }
        if has_values {
            let (staged, target) = (stage(cells, own, ranks), &mut values.to[..tile.segment_end]);
            block::sync();
            #[unroll]
            for item in 0..ITEMS {
                let digit = (digits[item / 4] >> (item % 4 * 8)) as usize % DIGITS;
                put(target, place(item, digit), staged[slot(item)]);
            }
        }
    }

    /// Every 32nd element of `tile` from `first` on, and `filler` past its end.
    fn load<T: Copy, const ITEMS: usize>(tile: &[T], first: usize, filler: T) -> [T; ITEMS] {
        if tile.len() == DIGITS * ITEMS {
            return from_fn(|item| tile[first + 32 * item]);
        }
        from_fn(|item| tile.get(first + 32 * item).copied().unwrap_or(filler))
    }

    /// Turns each warp's count of this thread's digit into the first place in the tile for those keys.
    /// It gives how many keys come before the digit, and how many have it. `announce` gets the latter sooner.
    fn counts_to_places(
        counters: &mut [[u32; DIGITS]],
        digit: usize,
        announce: impl FnOnce(u32),
    ) -> (u32, u32) {
        let (mut count, mut earlier) = (0, [0; WARPS]);
        for warp in 0..WARPS {
            earlier[warp] = count;
            count += counters[warp][digit];
        }
        announce(count);
        let lower = block::prefix_sum(count);
        for warp in 0..WARPS {
            counters[warp][digit] = lower + earlier[warp];
        }
        (lower, count)
    }

    /// Gives each lane the next place for its digit, in the lanes' order.
    fn rank(next: &mut [u32; DIGITS], digit: usize) -> usize {
        // Among so many values, eight votes are sooner than `match_any`.
        let mut same = u32::MAX;
        for bit in 0..8 {
            let is_set = digit & (1 << bit) != 0;
            let set = warp::ballot(is_set);
            same &= if is_set { set } else { !set };
        }
        let place = next[digit] + (same & !(u32::MAX << warp::lane())).count_ones();
        warp::sync();
        if same & ((u32::MAX - 1) << warp::lane()) == 0 {
            next[digit] = place + 1;
        }
        warp::sync();
        place as usize
    }

    /// Waits until the block is done with `cells`, and puts each element at its rank there.
    fn stage<T: Bits, const ITEMS: usize>(
        cells: &mut [u64],
        own: [T; ITEMS],
        ranks: [usize; ITEMS],
    ) -> &[T] {
        let staged = cast_slice_mut(cells);
        block::sync();
        #[unroll]
        for item in 0..ITEMS {
            staged[ranks[item]] = own[item];
        }
        staged
    }

    fn put<T>(target: &mut [T], place: usize, value: T) {
        if let Some(to) = target.get_mut(place) {
            *to = value;
        }
    }
}
