//! The pool's free memory: best fit, with coalescing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::backend::Address;
use crate::ordering::{Access, AccessHistory, Epoch, Queue};

/// Segments up to this size serve any request.
pub(super) const SHARED_SEGMENT_BYTES: usize = 32 << 20;

/// The last work that may touch a free block.
#[derive(Clone)]
pub(super) struct Fence {
    pub queue: Arc<Queue>,
    pub epoch: Epoch,
}

/// How far a request may go for memory.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum SearchScope {
    /// Only blocks that make its stream wait for no other.
    Ready,
    /// Also those that other streams are still using.
    Busy,
    /// Also a small part of a large segment, which then cannot be given back or used whole.
    Any,
}

struct Block {
    bytes: usize,
    /// The start of the segment that it lies in.
    segment: Address,
    fence: Option<Fence>,
}

/// Neighbours are one block unless they wait for different queues, or only one of them waits.
#[derive(Default)]
pub(super) struct Blocks {
    /// What the driver gave, and its size.
    segments: BTreeMap<Address, usize>,
    free: BTreeMap<Address, Block>,
    by_size: BTreeSet<(usize, Address)>,
}

impl Block {
    fn waits_for(&self) -> Option<*const Queue> {
        self.fence.as_ref().map(|fence| Arc::as_ptr(&fence.queue))
    }
}

impl Blocks {
    pub fn segment_count(&self) -> usize {
        self.segments.len()
    }

    /// Adds a segment, of which the first `used` bytes are taken.
    pub fn add_segment(&mut self, start: Address, bytes: usize, used: usize) {
        self.segments.insert(start, bytes);
        self.insert(
            start + used as u64,
            Block { bytes: bytes - used, segment: start, fence: None },
        );
    }

    pub fn put(&mut self, mut start: Address, bytes: usize, fence: Option<Fence>) {
        let Some((&segment, _)) = self.segments.range(..=start).next_back() else { return };
        let mut block = Block { bytes, segment, fence };
        let end = start + bytes as u64;
        let before = self.free.range(..=start).next_back();
        let before = before.filter(|&(at, other)| at + other.bytes as u64 == start).map(|it| *it.0);
        for at in before.into_iter().chain([end]) {
            let is_alike =
                |other: &Block| other.segment == segment && other.waits_for() == block.waits_for();
            if self.free.get(&at).is_some_and(is_alike) {
                let other = self.remove(at);
                (start, block.bytes) = (start.min(at), block.bytes + other.bytes);
                block.fence = block.fence.into_iter().chain(other.fence).max_by_key(|it| it.epoch);
            }
        }
        self.insert(start, block);
    }

    /// Memory for `queue`, and the work that must come before any use of it.
    pub fn take(
        &mut self,
        bytes: usize,
        queue: &Arc<Queue>,
        scope: SearchScope,
    ) -> Option<(Address, AccessHistory)> {
        let suits = |block: &Block| {
            let is_busy =
                |it: &Fence| !Arc::ptr_eq(&it.queue, queue) && !it.queue.has_done(it.epoch);
            let whole = self.segments[&block.segment];
            (scope >= SearchScope::Busy || !block.fence.as_ref().is_some_and(is_busy))
                && (scope == SearchScope::Any
                    || whole <= SHARED_SEGMENT_BYTES
                    || bytes >= whole / 8)
        };
        let best = self.by_size.range((bytes, 0)..).find(|(_, at)| suits(&self.free[at]));
        let start = best.map(|&(_, at)| at).or_else(|| self.find_run(bytes, suits))?;
        Some((start, self.cut(start, bytes)))
    }

    /// The first row of neighbours that is long enough.
    fn find_run(&self, bytes: usize, suits: impl Fn(&Block) -> bool) -> Option<Address> {
        let (mut start, mut end) = (0, 0);
        self.free.iter().filter(|(_, block)| suits(block)).find_map(|(&at, block)| {
            if at != end || at == block.segment {
                start = at;
            }
            end = at + block.bytes as u64;
            (end - start >= bytes as u64).then_some(start)
        })
    }

    /// Takes out a range that is all free, and that starts where a block does.
    fn cut(&mut self, start: Address, bytes: usize) -> AccessHistory {
        let (mut history, mut at, end) = (AccessHistory::default(), start, start + bytes as u64);
        while at < end {
            let block = self.remove(at);
            if let Some(fence) = block.fence.as_ref().filter(|it| !it.queue.has_done(it.epoch)) {
                history.record(&fence.queue, Access::Read, fence.epoch);
            }
            at += block.bytes as u64;
            self.insert(end, Block { bytes: at.saturating_sub(end) as usize, ..block });
        }
        history
    }

    /// The queues that some block waits for, and how many bytes wait for each.
    pub fn busy_queues(&self) -> Vec<(Arc<Queue>, usize)> {
        let mut queues: Vec<(Arc<Queue>, usize)> = Vec::new();
        for block in self.free.values() {
            if let Some(Fence { queue, .. }) = &block.fence {
                match queues.binary_search_by_key(&queue.serial, |(known, _)| known.serial) {
                    Ok(index) => queues[index].1 += block.bytes,
                    Err(index) => queues.insert(index, (queue.clone(), block.bytes)),
                }
            }
        }
        queues
    }

    /// Drops the fences that are known to be passed, and joins what they kept apart.
    pub fn settle(&mut self) {
        let is_passed =
            |block: &Block| block.fence.as_ref().is_some_and(|it| it.queue.has_done(it.epoch));
        let passed: Vec<_> =
            self.free.iter().filter(|it| is_passed(it.1)).map(|it| *it.0).collect();
        for at in passed {
            let bytes = self.remove(at).bytes;
            self.put(at, bytes, None);
        }
    }

    /// Takes out segments that are all free, until they come to `wanted` bytes.
    pub fn shed(&mut self, mut wanted: usize) -> Vec<((Address, usize), AccessHistory)> {
        let mut shed = Vec::new();
        let mut next = 0;
        while let Some((&start, &bytes)) = self.segments.range(next..).next() {
            next = start + 1;
            let free = self.free.range(start..).take_while(|(_, block)| block.segment == start);
            if wanted > 0 && free.map(|(_, block)| block.bytes).sum::<usize>() == bytes {
                shed.push(((start, bytes), self.cut(start, bytes)));
                self.segments.remove(&start);
                wanted = wanted.saturating_sub(bytes);
            }
        }
        shed
    }

    fn insert(&mut self, start: Address, block: Block) {
        if block.bytes > 0 {
            self.by_size.insert((block.bytes, start));
            self.free.insert(start, block);
        }
    }

    fn remove(&mut self, start: Address) -> Block {
        let block = self.free.remove(&start).expect("a free block starts there");
        self.by_size.remove(&(block.bytes, start));
        block
    }
}
