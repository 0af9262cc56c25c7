//! One access to one word, packed into 64 bits.

use crate::program::op::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessKind {
    Read,
    Write,
    /// An atomic or volatile one.
    StrongRead,
    StrongWrite,
    /// A compare-and-swap that stored. Its loop starts with a plain read, so those may race with it.
    Swap,
    /// The same three, when they are atomic only for their own block.
    BlockRead,
    BlockWrite,
    BlockSwap,
}

impl AccessKind {
    pub(super) const ALL: [Self; 8] = {
        use AccessKind::*;
        [Read, Write, StrongRead, StrongWrite, Swap, BlockRead, BlockWrite, BlockSwap]
    };

    /// A strong kind, as it is with this scope.
    #[inline]
    pub fn within(self, scope: Scope) -> Self {
        match (scope, self) {
            (Scope::Block, Self::StrongRead) => Self::BlockRead,
            (Scope::Block, Self::StrongWrite) => Self::BlockWrite,
            (Scope::Block, Self::Swap) => Self::BlockSwap,
            _ => self,
        }
    }

    #[inline(always)]
    pub const fn is_read(self) -> bool {
        matches!(self, Self::Read | Self::StrongRead | Self::BlockRead)
    }

    #[inline(always)]
    pub fn is_strong(self) -> bool {
        !matches!(self, Self::Read | Self::Write)
    }

    pub fn is_strong_write(self) -> bool {
        self.is_strong() && !self.is_read()
    }

    /// `is_near` tells whether the two are made in one block.
    pub(super) const fn conflicts_with(self, other: Self, is_near: bool) -> bool {
        use AccessKind::*;
        match (self, other) {
            (Write, _) | (_, Write) => true,
            (Read, other) | (other, Read) => matches!(other, StrongWrite | BlockWrite),
            (BlockRead, other) | (other, BlockRead) => !other.is_read() && !is_near,
            (BlockWrite | BlockSwap, _) | (_, BlockWrite | BlockSwap) => !is_near,
            _ => false,
        }
    }

    pub fn verb(self) -> &'static str {
        match (self.is_strong(), self.is_read()) {
            (false, true) => "reads",
            (false, false) => "writes",
            (true, true) => "atomically reads",
            (true, false) => "atomically writes",
        }
    }
}

/// From the lowest bit: the word's bytes, the kind of access, the thread in its block, the block, the site
/// and the time. No access has no bytes, so 0 is an empty slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ShadowWord(pub(super) u64);

const KIND_SHIFT: u32 = 4;
const THREAD_SHIFT: u32 = 7;
const BLOCK_SHIFT: u32 = 17;

impl ShadowWord {
    /// The bits of those two fields.
    pub(super) const BYTES: u64 = 0xF;
    pub(super) const KIND: u64 = 7 << KIND_SHIFT;

    #[inline(always)]
    pub fn bytes(self) -> u8 {
        self.0 as u8 & 0xF
    }

    #[inline(always)]
    pub fn access_kind(self) -> AccessKind {
        AccessKind::ALL[self.kind_number() as usize]
    }

    #[inline(always)]
    pub(super) fn kind_number(self) -> u8 {
        (self.0 >> KIND_SHIFT) as u8 & 7
    }

    /// The thread's number in its block.
    #[inline(always)]
    pub fn thread(self) -> usize {
        (self.0 >> THREAD_SHIFT) as usize & 1023
    }

    /// With [`ShadowWord::of`], completes one from [`ShadowLayout::shadow`].
    #[inline(always)]
    pub fn by(self, lane: usize, access_kind: AccessKind) -> Self {
        Self(self.0 | (lane as u64) << THREAD_SHIFT | (access_kind as u64) << KIND_SHIFT)
    }

    /// The bits that tell the accesses of one warp apart.
    #[inline(always)]
    pub(super) fn own_bits(lane: usize, bytes: u32) -> u32 {
        (lane as u32) << THREAD_SHIFT | bytes
    }

    #[inline(always)]
    pub fn of(self, bytes: u8) -> Self {
        Self(self.0 | u64::from(bytes))
    }
}

/// How one launch shares a shadow word's upper bits. The time gets what the others leave.
#[derive(Clone, Copy)]
pub(crate) struct ShadowLayout {
    site_shift: u32,
    time_shift: u32,
}

impl ShadowLayout {
    /// `None` if there are too many blocks and sites to tell apart.
    pub fn new(blocks: u64, sites: usize) -> Option<Self> {
        let bits = |count: u64| 64 - count.saturating_sub(1).leading_zeros();
        let site_shift = BLOCK_SHIFT + bits(blocks);
        let time_shift = site_shift + bits(sites as u64);
        (time_shift < 63).then_some(Self { site_shift, time_shift })
    }

    pub fn block_bits(self) -> u32 {
        self.site_shift - BLOCK_SHIFT
    }

    /// A block's clock stops here.
    #[inline]
    pub fn end_of_time(self) -> u32 {
        u32::try_from(u64::MAX >> self.time_shift).unwrap_or(u32::MAX)
    }

    /// The bits in which the shadow words of two blocks differ, of two warps, and of two threads.
    #[inline(always)]
    pub(super) fn owner_masks(self) -> [u64; 3] {
        let end = 1 << self.site_shift;
        [end - (1 << BLOCK_SHIFT), end - (32 << THREAD_SHIFT), end - (1 << THREAD_SHIFT)]
    }

    /// The least of the shadow words that have this time.
    #[inline(always)]
    pub(super) fn first_at(self, time: u32) -> u64 {
        u64::from(time) << self.time_shift
    }

    /// What the lanes of one warp's access have in common.
    #[inline]
    pub fn shadow(self, block: u64, warp: usize, site: u32, time: u32) -> ShadowWord {
        let thread = block << BLOCK_SHIFT | (warp as u64 * 32) << THREAD_SHIFT;
        ShadowWord(thread | u64::from(site) << self.site_shift | u64::from(time) << self.time_shift)
    }

    #[inline(always)]
    pub fn block(self, shadow: ShadowWord) -> u64 {
        (shadow.0 & ((1 << self.site_shift) - 1)) >> BLOCK_SHIFT
    }

    pub fn site(self, shadow: ShadowWord) -> usize {
        ((shadow.0 & ((1 << self.time_shift) - 1)) >> self.site_shift) as usize
    }

    #[inline(always)]
    pub fn time(self, shadow: ShadowWord) -> u32 {
        (shadow.0 >> self.time_shift) as u32
    }
}
