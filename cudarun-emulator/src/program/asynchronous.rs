//! The decoded instructions that start work which goes on beside a thread, and those that wait for it.

use super::formula::LaneFormula;
use super::op::{Access, Register, Source};
use crate::float::dot::Dot;
use crate::float::tensor::Element;

pub enum Async {
    Copy(ThreadCopy),
    Bulk(BulkCopy),
    Remote(RemoteStore),
    /// Closes a thread's open group.
    Commit(Queue),
    /// Waits for all but this many of a thread's latest groups.
    Wait(Queue, u64),
    Mbarrier(Access, MbarrierAction),
    /// `fence.proxy.async`
    ProxyFence,
    Warpgroup(WarpgroupAction),
}

/// A thread's two lists of groups.
#[derive(Clone, Copy)]
pub enum Queue {
    Copies,
    BulkStores,
}

/// `cp.async`. Its size is that of `to`.
pub struct ThreadCopy {
    pub to: Access,
    pub from: Access,
    /// How many bytes it reads. The rest are zeros.
    pub read: Source,
}

/// `cp.async.bulk` and `cp.reduce.async.bulk`.
pub struct BulkCopy {
    pub shared: Access,
    /// The bytes, or the tensor map.
    pub global: Access,
    pub extent: Extent,
    pub direction: Direction,
    /// A bit for each block of the cluster that it loads into.
    pub multicast: Option<Source>,
}

/// A write to the shared memory of any block of the cluster, whose bytes an mbarrier there counts.
pub struct RemoteStore {
    pub to: Access,
    pub mbarrier: Access,
    pub payload: Payload,
    /// How it combines with what is there, if it does not replace it.
    pub update: Option<Update>,
}

pub enum Payload {
    /// Each has the size of the destination's [`Access`].
    Values(Vec<Source>),
    /// So many, from the block's own shared memory.
    Bytes(Access, Source),
}

pub enum Extent {
    Bytes(Source),
    /// The coordinates of a tensor's box, from the innermost.
    Box(Vec<Source>),
}

pub enum Direction {
    /// Into shared memory, with the mbarrier that counts the bytes.
    Load(Access),
    Store,
    /// How it updates each type that it can. Only a tensor has a choice.
    Reduce(Vec<Update>),
}

pub struct Update {
    /// As PTX spells it. It is only there to be matched with a tensor's.
    pub ty: &'static str,
    pub size: usize,
    /// As an [`Atomic`](super::op::Atomic)'s.
    pub formula: LaneFormula,
}

pub enum MbarrierAction {
    Init(Source),
    Invalidate,
    Expect(Source),
    Complete(Source),
    Arrive(Arrival),
    /// `cp.async.mbarrier.arrive`. Unless it `counts`, it first adds the arrival that it makes.
    ArriveAfterCopies {
        counts: bool,
    },
    Test {
        to: Register,
        phase: Source,
        is_parity: bool,
    },
}

pub struct Arrival {
    pub token: Register,
    pub count: Source,
    pub expected_bytes: Source,
    /// Whether later phases go without it.
    pub drops: bool,
    pub may_complete: bool,
}

pub enum WarpgroupAction {
    Fence,
    Commit,
    Wait(u64),
    Multiply(Product),
}

/// `wgmma.mma_async`
pub struct Product {
    pub dot: Dot,
    pub sums: Vec<Register>,
    /// The N of its shape.
    pub columns: usize,
    pub a: Matrix,
    pub b: Matrix,
    /// Whether it adds to the sums, or replaces them.
    pub accumulates: Source,
    pub site: u32,
}

pub struct Matrix {
    pub element: Element,
    /// A descriptor, or four registers.
    pub sources: Vec<Source>,
    pub is_negated: bool,
    /// Whether elements that are next in memory are next along M or N, and not along K.
    pub is_transposed: bool,
}

impl Matrix {
    pub fn descriptor(&self) -> Option<Source> {
        (self.sources.len() == 1).then(|| self.sources[0])
    }

    pub fn registers(&self) -> &[Source] {
        if self.descriptor().is_some() { &[] } else { &self.sources }
    }
}

impl Async {
    /// The registers that it reads, and those that it then writes.
    pub fn operands(&self, reads: &mut Vec<Source>, writes: &mut Vec<Register>) {
        match self {
            Self::Copy(copy) => reads.extend([copy.to.base, copy.from.base, copy.read]),
            Self::Bulk(BulkCopy { shared, global, extent, direction, multicast }) => {
                reads.extend([shared.base, global.base].into_iter().chain(*multicast));
                match extent {
                    Extent::Bytes(bytes) => reads.push(*bytes),
                    Extent::Box(corner) => reads.extend(corner),
                }
                if let Direction::Load(mbarrier) = direction {
                    reads.push(mbarrier.base);
                }
            }
            Self::Remote(RemoteStore { to, mbarrier, payload, .. }) => {
                reads.extend([to.base, mbarrier.base]);
                match payload {
                    Payload::Values(values) => reads.extend(values),
                    Payload::Bytes(from, bytes) => reads.extend([from.base, *bytes]),
                }
            }
            Self::Mbarrier(access, action) => {
                reads.push(access.base);
                action.operands(reads, writes);
            }
            Self::Warpgroup(WarpgroupAction::Multiply(product)) => {
                reads.extend(product.a.sources.iter().chain(&product.b.sources));
                reads.push(product.accumulates);
                reads.extend(product.sums.iter().copied().map(Source::Register));
                writes.extend(&product.sums);
            }
            Self::Commit(_) | Self::Wait(..) | Self::ProxyFence | Self::Warpgroup(_) => {}
        }
    }
}

impl MbarrierAction {
    pub fn operands(&self, reads: &mut Vec<Source>, writes: &mut Vec<Register>) {
        match *self {
            Self::Init(from) | Self::Expect(from) | Self::Complete(from) => reads.push(from),
            Self::Arrive(Arrival { token, count, expected_bytes, .. }) => {
                reads.extend([count, expected_bytes]);
                writes.push(token);
            }
            Self::Test { to, phase, .. } => {
                reads.push(phase);
                writes.push(to);
            }
            Self::Invalidate | Self::ArriveAfterCopies { .. } => {}
        }
    }
}
