//! Sorts short inputs and short segments, each within one block.
//!
//! Each thread sorts a few neighbours in its registers. Then the threads' runs are merged in pairs, in shared memory,
//! where a binary search tells each thread which keys make up its part. This is the Merge Path of Odeh and others (2012).
//! If the keys are in segments, a pair of runs has only to merge the one segment that both have a part of.

#[crate::kernels(uses(super::order::bits))]
pub(super) mod short {
    use std::array::from_fn;

    use cudarun::DeviceCopy;

    use super::super::order::bits::{Bits, Order};

    pub const THREADS: usize = 512;
    /// It is odd, so that the threads' runs start in different banks.
    const ITEMS: usize = 9;
    /// The most keys that a block sorts.
    pub const WINDOW: usize = THREADS * ITEMS;

    /// The keys of one block, which are whole segments.
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Window {
        pub start: usize,
        pub end: usize,
    }

    /// The keys in shared memory.
    struct Staged<'a, K> {
        keys: &'a mut [K; WINDOW],
        /// Where each came from, if there are values to follow it.
        sources: Option<&'a mut [u16; WINDOW]>,
        /// The bits that count.
        mask: K,
    }

    /// Each block takes one of `windows`, and `edges` has a bit for each key that starts a segment. With no
    /// windows, all the keys are one segment. Each value is `words` words.
    #[kernel(block = THREADS, min_blocks = 3, K = [u8, u16, u32, u64])]
    pub fn merge_sort<K: Bits>(
        keys: &mut [K],
        (values, words): (&mut [u32], usize),
        (windows, edges): (&[Window], &[u32]),
        order: Order,
    ) {
        let whole = Window { start: 0, end: keys.len() };
        let Window { start, end } = windows.get(block::idx().x as usize).copied().unwrap_or(whole);
        if end < start + 2 {
            return;
        }
        let keys = &mut keys[start..end.min(start + WINDOW)];
        let (len, thread) = (keys.len() as u32, thread::idx().x as usize);
        let slots = || (0..ITEMS).map(|item| THREADS * item + thread);
        let (first, mask) = (thread * ITEMS, K::truncated(order.mask << order.shift));
        let own_edges = edge_bits(edges, start + first);
        let mut staged = Staged { keys: shared(), sources: (words > 0).then_some(shared()), mask };

        let loaded: [_; ITEMS] = from_fn(|item| keys.get(THREADS * item + thread).copied());
        for (item, slot) in slots().enumerate() {
            staged.keys[slot] = order.encode(loaded[item].unwrap_or(mask));
        }
        block::sync();
        if (first as u32) < len {
            staged.sort_own(first as u32, own_edges | u32::MAX << (len - first as u32).min(31));
        }
        staged.merge_runs(own_edges, len);
        for slot in slots() {
            if let Some(key) = keys.get_mut(slot) {
                *key = order.decode(staged.keys[slot]);
            }
        }

        let Some(sources) = staged.sources else { return };
        let values = &mut values[start * words..][..len as usize * words];
        #[unroll(1)]
        for word in 0..words {
            let moved: [_; ITEMS] = from_fn(|item| {
                values.get(sources[THREADS * item + thread] as usize * words + word).copied()
            });
            block::sync();
            for (item, slot) in slots().enumerate() {
                if let Some(value) = values.get_mut(slot * words + word) {
                    *value = moved[item].unwrap_or(0);
                }
            }
        }
    }

    /// Those of the `ITEMS` keys from `first` on.
    fn edge_bits(edges: &[u32], first: usize) -> u32 {
        let word = |next: usize| edges.get(first / 32 + next).copied().unwrap_or(0) as u64;
        ((word(0) | word(1) << 32) >> (first % 32)) as u32 % (1 << ITEMS)
    }

    /// It changes no slot that is used, and spares a check.
    fn within(slot: u32) -> usize {
        (slot as usize).min(WINDOW - 1)
    }

    impl<K: Bits> Staged<'_, K> {
        fn is_less(&self, a: K, b: K) -> bool {
            a & self.mask < b & self.mask
        }

        /// An odd-even transposition sort of the keys from `first` on. None crosses one of `edges`.
        fn sort_own(&mut self, first: u32, edges: u32) {
            let mut own: [_; ITEMS] =
                from_fn(|item| (self.keys[first as usize + item], first + item as u32));
            #[unroll]
            for round in 0..ITEMS {
                #[unroll]
                for item in (1 + round % 2..ITEMS).step_by(2) {
                    let (a, b) = (own[item - 1], own[item]);
                    let swaps = (edges & 1 << item == 0) & self.is_less(b.0, a.0);
                    (own[item - 1], own[item]) = if swaps { (b, a) } else { (a, b) };
                }
            }
            self.store(own, first, first + ITEMS as u32);
        }

        fn merge_runs(&mut self, own_edges: u32, len: u32) {
            let (thread, items) = (thread::idx().x, ITEMS as u32);
            let first = thread * items;
            // Where the first segment of this thread's run ends, and where its last one starts.
            let mut ends = match own_edges {
                0 => [len, 0],
                _ => [len.min(first + own_edges.trailing_zeros()), first + own_edges.ilog2()],
            };
            let all_ends = shared::<[[u16; 2]; THREADS]>();
            // The threads in a run.
            let mut width = 1;
            while width * items < len {
                all_ends[thread as usize] = ends.map(|end| end as u16);
                block::sync();
                let other = all_ends[(thread ^ width) as usize % THREADS].map(u32::from);
                let (lower, upper) =
                    if thread & width == 0 { (ends, other) } else { (other, ends) };
                ends = [lower[0].min(upper[0]), lower[1].max(upper[1])];

                let middle = (thread & !(width - 1) | width) * items;
                let start = lower[1].max(middle - width * items);
                let end = upper[0].min(middle + width * items);
                let (from, to) = (first.max(start), end.min(first + items));
                let has_work = (middle < end) & (from < to);
                let mut merged = [(self.mask, 0); ITEMS];
                if has_work {
                    merged = self.merge([start, middle, end], from);
                }
                block::sync();
                if has_work {
                    self.store(merged, from, to);
                }
                width *= 2;
            }
            block::sync();
        }

        /// The keys and their sources for the slots from `from` on, of the merge of two neighbouring runs.
        fn merge(&self, [start, middle, end]: [u32; 3], from: u32) -> [(K, u32); ITEMS] {
            // The slots that the runs have got to by then have this sum.
            let sum = middle + from;
            let (mut low, mut high) = (start.max(sum.saturating_sub(end)), middle.min(from));
            while low < high {
                let probe = (low + high) / 2;
                match self.is_less(self.keys[within(sum - probe - 1)], self.keys[within(probe)]) {
                    true => high = probe,
                    false => low = probe + 1,
                }
            }
            let mut heads = [low, sum - low].map(|slot| (self.keys[within(slot)], slot));
            let mut merged: [_; ITEMS] = from_fn(|_| {
                let [a, b] = heads;
                let is_b = (b.1 < end) & ((a.1 >= middle) | self.is_less(b.0, a.0));
                let taken = if is_b { b } else { a };
                let next = (self.keys[within(taken.1 + 1)], taken.1 + 1);
                heads = if is_b { [a, next] } else { [next, b] };
                taken
            });
            if let Some(sources) = &self.sources {
                merged = merged.map(|(key, slot)| (key, sources[within(slot)] as u32));
            }
            merged
        }

        fn store(&mut self, merged: [(K, u32); ITEMS], from: u32, to: u32) {
            let (from, to) = (from as usize, (to as usize).min(WINDOW));
            for item in 0..ITEMS {
                if from + item < to {
                    self.keys[from + item] = merged[item].0;
                }
            }
            let Some(sources) = &mut self.sources else { return };
            for item in 0..ITEMS {
                if from + item < to {
                    sources[from + item] = merged[item].1 as u16;
                }
            }
        }
    }
}
