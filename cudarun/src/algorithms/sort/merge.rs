//! Sorts short inputs and short segments, each within one block.
//!
//! A thread keeps its keys, and follows their places as runs of 1, 2, 4 and so on are merged. A key moves up by
//! the number of keys in the other run that precede it, which a binary search finds.

#[crate::kernels(uses(super::order::bits))]
pub(super) mod short {
    use cudarun::device::cast_slice_mut;

    use super::super::order::bits::{Bits, Order};

    pub const THREADS: usize = 1024;
    const ITEMS: usize = 4;
    /// The keys that a block can reach.
    pub const WINDOW: usize = THREADS * ITEMS;
    /// The distance between two blocks' windows. A segment belongs to the last that has its start.
    pub const STRIDE: usize = WINDOW / 2;
    const WORDS: usize = WINDOW / 32;
    const NONE: u32 = u32::MAX;

    /// Whether a segment fits its block's window. All of up to `STRIDE` keys do.
    pub fn is_short(start: usize, end: usize) -> bool {
        end - start / STRIDE * STRIDE <= WINDOW
    }

    /// `edges` has a bit for each place where a segment starts or ends. With none, all the keys are one segment.
    /// Each value is `words` words.
    #[kernel(block = THREADS, K = [u8, u16, u32, u64])]
    pub fn merge_sort<K: Bits>(
        keys: &mut [K],
        (values, words): (&mut [u32], usize),
        edges: &[u32],
        order: Order,
    ) {
        let cells = shared::<[u64; WINDOW]>();
        let (base, thread) = (block::idx().x as usize * STRIDE, thread::idx().x);
        let slot = |item: usize| (THREADS * item) as u32 + thread;
        let mut segments = [(0, 0); ITEMS];
        if edges.is_empty() {
            let len = keys.len() as u32;
            segments = std::array::from_fn(|item| (0, if slot(item) < len { len } else { 0 }));
        } else {
            find_segments(&edges[base / 32..], &mut segments);
        }
        let longest = block::max(segments.iter().fold(0, |most, it| it.1.max(most)));
        if longest < 2 {
            return;
        }

        let staged = &mut cast_slice_mut::<u64, K>(cells)[..WINDOW];
        let (mut own, mut places) = ([K::truncated(0); ITEMS], [0; ITEMS]);
        for item in 0..ITEMS {
            if segments[item].1 > 1 {
                own[item] = keys[base + slot(item) as usize];
                places[item] = slot(item) - segments[item].0;
            }
        }
        let mut run = 1;
        while run < longest {
            for item in 0..ITEMS {
                let (start, len) = segments[item];
                if run < len {
                    staged[(start + places[item]) as usize % WINDOW] = order.apply(own[item]);
                }
            }
            block::sync();
            #[unroll]
            for item in 0..ITEMS {
                if run < segments[item].1 {
                    let key = order.apply(own[item]);
                    places[item] = merged(staged, segments[item], run, places[item], key);
                }
            }
            block::sync();
            run *= 2;
        }

        let moves = std::array::from_fn(|item| {
            let (start, len) = segments[item];
            (len > 1).then_some((slot(item) as usize, (start + places[item]) as usize % WINDOW))
        });
        rearrange(keys, staged, moves, |slot| base + slot);
        let staged = &mut cast_slice_mut::<u64, u32>(cells)[..WINDOW];
        #[unroll(1)]
        for word in 0..words {
            block::sync();
            rearrange(values, staged, moves, |slot| (base + slot) * words + word);
        }
    }

    /// The place that `key` gets in its segment when its run is merged with the other of its pair.
    fn merged<K: Bits>(
        staged: &[K],
        (start, len): (u32, u32),
        run: u32,
        place: u32,
        key: K,
    ) -> u32 {
        let (other, is_second) = (place & !(run - 1) ^ run, place & run != 0);
        let (first, end) = (start + other, start + len.min(other + run));
        let (mut passed, mut step) = (first, run);
        #[unroll(1)]
        while step > 0 {
            if passed + step <= end {
                let found = staged[(passed + step - 1) as usize % WINDOW];
                if found < key || (is_second && found == key) {
                    passed += step;
                }
            }
            step /= 2;
        }
        (place & !run) + (passed - first)
    }

    /// Moves elements from one slot to another, by way of `staged`, so that neighbours are written together.
    fn rearrange<T: Copy>(
        elements: &mut [T],
        staged: &mut [T],
        moves: [Option<(usize, usize)>; ITEMS],
        index: impl Fn(usize) -> usize,
    ) {
        for item in 0..ITEMS {
            if let Some((from, to)) = moves[item] {
                staged[to] = elements[index(from)];
            }
        }
        block::sync();
        for item in 0..ITEMS {
            if let Some((slot, _)) = moves[item] {
                elements[index(slot)] = staged[slot];
            }
        }
    }

    /// Gives the start and the length of each item's segment, if that is this block's to sort.
    fn find_segments(edges: &[u32], segments: &mut [(u32, u32); ITEMS]) {
        let word = |index: usize| edges.get(index).copied().unwrap_or(0);
        let last_in = |index: usize, bits: u32| 32 * index as u32 + 31 - bits.leading_zeros();
        let first_in = |index: usize, bits: u32| 32 * index as u32 + bits.trailing_zeros();

        // For each word, the nearest edges in the words before it and after it.
        let (before, after) = (shared::<[u32; WORDS + 1]>(), shared::<[u32; WORDS]>());
        let thread = thread::idx().x as usize;
        let (mut last, mut next) = (-1, NONE);
        if thread < WORDS {
            let (rising, falling) = (word(thread), word(WORDS - thread));
            last = if rising == 0 { -1 } else { last_in(thread, rising) as i32 };
            next = if falling == 0 { NONE } else { first_in(WORDS - thread, falling) };
        }
        (last, next) = block::scan((last, next), |a, b| (a.0.max(b.0), a.1.min(b.1)));
        if thread < WORDS {
            (before[thread + 1], after[WORDS - 1 - thread]) = (last as u32, next);
        } else if thread == WORDS {
            before[0] = NONE;
        }
        block::sync();

        for item in 0..ITEMS {
            let index = (THREADS * item + thread) / 32;
            let above = (u32::MAX - 1) << (thread % 32);
            let (lower, higher) = (word(index) & !above, word(index) & above);
            let start = if lower == 0 { before[index] } else { last_in(index, lower) };
            let end = if higher == 0 { after[index] } else { first_in(index, higher) };
            if start < STRIDE as u32 && end <= WINDOW as u32 {
                segments[item] = (start, end - start);
            }
        }
    }
}
