//! One pass of the radix sort, which reads and writes each key once.
//!
//! A block takes a tile of keys, counts their digits, and publishes the counts. It sorts the tile by digit in shared
//! memory. Then it adds up the counts of the tiles before it, which tells where each digit's keys go. This is the
//! Onesweep of Adinets and Merrill (2022).

#[crate::kernels(uses(super::order::bits))]
pub(super) mod pass {
    use std::array::from_fn;

    use cudarun::DeviceCopy;
    use cudarun::device::cast_slice_mut;

    use super::super::order::bits::{Bits, Digit};

    pub const DIGITS: usize = 256;
    pub const THREADS: usize = 256;
    const WARPS: usize = THREADS / 32;
    /// The keys that a thread takes, if they have up to 32 bits and if they have 64.
    pub const NARROW_ITEMS: usize = 24;
    pub const WIDE_ITEMS: usize = 16;
    const CELLS: usize = 4096;
    /// How many earlier tiles a thread asks at a time.
    const LOOK: usize = 4;
    /// A tile's status for a digit is a count, with a stamp above it. Stamps grow from pass to pass, so none is cleared.
    const STAMP: u64 = 1 << 56;

    /// A number for each digit.
    pub type Counts = [u64; DIGITS];

    /// The keys that a block sorts at a time. They lie in one segment, whose tiles have consecutive numbers.
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(32))]
    pub struct Tile {
        pub start: usize,
        pub segment_start: usize,
        pub segment_end: usize,
        /// Which histogram is the segment's. One with a single tile has none.
        pub histogram: usize,
    }

    impl Tile {
        /// With no `table`, all `len` keys are one segment. A tile past the last has no keys.
        pub fn numbered(number: usize, size: usize, table: &[Tile], len: usize) -> Self {
            let segment_end = if table.is_empty() { len } else { 0 };
            let plain = Tile { start: number * size, segment_start: 0, segment_end, histogram: 0 };
            if number < table.len() { table[number] } else { plain }
        }

        pub fn is_alone(self, size: usize) -> bool {
            self.segment_end - self.segment_start <= size
        }
    }

    pub struct Moved<'a, T> {
        pub from: &'a [T],
        pub to: &'a mut [T],
    }

    pub struct Sweep<'a> {
        pub number: u32,
        pub digit: Digit,
        pub tiles: &'a [Tile],
        /// This pass's, for each segment.
        pub histograms: &'a [Counts],
        pub tiles_taken: &'a mut u64,
        pub status: &'a mut [Counts],
    }

    /// A `V` of one byte stands for no values.
    #[kernel(
        block = THREADS,
        min_blocks = 3,
        (K, V, ITEMS) = [
            (u8, u8, 24), (u8, u32, 24), (u8, u64, 16),
            (u16, u8, 24), (u16, u32, 24), (u16, u64, 16),
            (u32, u8, 24), (u32, u32, 24), (u32, u64, 16),
            (u64, u8, 16), (u64, u32, 16), (u64, u64, 16),
        ],
    )]
    pub fn radix_pass<K: Bits, V: Bits, const ITEMS: usize>(
        keys: Moved<K>,
        values: Moved<V>,
        sweep: Sweep,
    ) {
        let cells = shared::<[u64; CELLS]>();
        let counters = shared::<[[u32; DIGITS]; WARPS]>();
        let offsets = shared::<Counts>();
        let (size, thread, lane) =
            (THREADS * ITEMS, thread::idx().x as usize, warp::lane() as usize);
        let (warp, has_values) = (thread / 32, size_of::<V>() > 1);
        // A warp's keys are neighbours, and it takes them 32 at a time.
        let first = warp * 32 * ITEMS + lane;

        // A tile waits only for earlier ones, which running blocks have then taken.
        let taken = if thread == 0 { atomic::add(sweep.tiles_taken, 1) } else { 0 };
        let number = block::broadcast(taken) as usize;
        let tile = Tile::numbered(number, size, sweep.tiles, keys.from.len());
        if tile.start >= tile.segment_end {
            return;
        }
        let len = (tile.segment_end - tile.start).min(size);

        // The keys that fill up a segment's last tile come to lie past its end, and so are not written.
        let mut own: [K; ITEMS] = load(&keys.from[tile.start..][..len], first, sweep.digit.last());
        if sweep.digit.toggle != 0 {
            own = own.map(|key| key.flip_if_negative(sweep.digit.toggle));
        }
        for item in 0..ITEMS {
            atomic::add(&mut counters[warp][sweep.digit.of(own[item])], 1);
        }
        block::sync();

        // Each thread now stands for a digit.
        let (has_digit, is_first) = (thread < DIGITS, tile.start == tile.segment_start);
        let digit = sweep.digit.nth(thread as u8);
        let partial = (2 * sweep.number as u64 + 1) * STAMP;
        let (mut count, mut earlier_warps) = (0, [0; WARPS]);
        if has_digit {
            for warp in 0..WARPS {
                earlier_warps[warp] = count;
                count += counters[warp][digit];
            }
            if !is_first {
                atomic::store(&mut sweep.status[number][thread], partial + count as u64);
            }
        }
        let lower = block::prefix_sum(count);
        if has_digit {
            for warp in 0..WARPS {
                counters[warp][digit] = lower + earlier_warps[warp];
            }
        }
        let mut place = 0;
        if is_first {
            place = lower as u64;
            if !tile.is_alone(size) {
                let total = if has_digit { sweep.histograms[tile.histogram][thread] } else { 0 };
                place = block::prefix_sum(total);
            }
            place += tile.segment_start as u64;
            if has_digit {
                let end = place + count as u64;
                atomic::store(&mut sweep.status[number][thread], partial + STAMP + end);
            }
        }
        let is_in_order = block::any(count as usize == size);

        let staged = cast_slice_mut::<u64, K>(cells);
        let mut ranks = [0; ITEMS];
        if warp::all(is_in_order || first >= len) {
            for item in 0..ITEMS {
                ranks[item] = first + 32 * item;
                staged[ranks[item]] = own[item];
            }
        } else {
            #[unroll]
            for item in 0..ITEMS {
                ranks[item] = rank(&mut counters[warp], sweep.digit.of(own[item])).min(size - 1);
                staged[ranks[item]] = own[item];
            }
        }
        let mut own = [V::truncated(0); ITEMS];
        if has_values {
            own = load(&values.from[tile.start..][..len], first, V::truncated(0));
        }

        if has_digit {
            if !is_first {
                place = look_back(sweep.status, number, thread, partial);
                let end = place + count as u64;
                atomic::store(&mut sweep.status[number][thread], partial + STAMP + end);
            }
            offsets[digit] = place.wrapping_sub(lower as u64);
        }
        block::sync();

        // Where the places fit 32 bits, they are computed in those.
        let bits = if keys.from.len() < 1 << 31 { u32::MAX as usize } else { usize::MAX };
        let wrap = |offset: u64, slot: usize| (offset as usize).wrapping_add(slot) & bits;
        let digits = cast_slice_mut::<u32, u8>(counters.as_flattened_mut());
        let target = &mut keys.to[..tile.segment_end];
        for item in 0..ITEMS {
            let slot = THREADS * item + thread;
            let key = staged[slot];
            let digit = sweep.digit.of(key);
            put(target, wrap(offsets[digit], slot), key);
            if has_values {
                digits[slot] = digit as u8;
            }
        }
        if !has_values {
            return;
        }

        let staged = cast_slice_mut::<u64, V>(cells);
        block::sync();
        for item in 0..ITEMS {
            staged[ranks[item]] = own[item];
        }
        block::sync();
        let target = &mut values.to[..tile.segment_end];
        for item in 0..ITEMS {
            let slot = THREADS * item + thread;
            put(target, wrap(offsets[digits[slot] as usize], slot), staged[slot]);
        }
    }

    fn put<T>(target: &mut [T], place: usize, value: T) {
        if let Some(to) = target.get_mut(place) {
            *to = value;
        }
    }

    /// Every 32nd element of `tile` from `first` on, and `filler` past its end.
    fn load<T: Copy, const ITEMS: usize>(tile: &[T], first: usize, filler: T) -> [T; ITEMS] {
        if tile.len() == THREADS * ITEMS {
            return from_fn(|item| tile[first + 32 * item]);
        }
        from_fn(|item| tile.get(first + 32 * item).copied().unwrap_or(filler))
    }

    /// Gives each lane the next place for its digit, in the lanes' order.
    fn rank(next: &mut [u32; DIGITS], digit: usize) -> usize {
        let mut same = u32::MAX;
        for bit in 0..8 {
            let is_set = digit & 1 << bit != 0;
            let set = warp::ballot(is_set);
            same &= if is_set { set } else { !set };
        }
        let place = next[digit] + (same & !(u32::MAX << warp::lane())).count_ones();
        warp::sync();
        if same & u32::MAX - 1 << warp::lane() == 0 {
            next[digit] = place + 1;
        }
        warp::sync();
        place as usize
    }

    /// Where the first of a tile's keys with this digit goes. A status with the stamp `partial` counts one
    /// tile's keys, and one with the next stamp tells where they end.
    fn look_back(status: &mut [Counts], mut tile: usize, digit: usize, partial: u64) -> u64 {
        let mut place = 0;
        loop {
            let mut seen = [0; LOOK];
            for back in 0..LOOK {
                seen[back] = atomic::load(&mut status[tile.saturating_sub(back + 1)][digit]);
            }
            for status in seen {
                if status < partial {
                    break;
                }
                place += status % STAMP;
                if status >= partial + STAMP {
                    return place;
                }
                tile -= 1;
            }
        }
    }
}
