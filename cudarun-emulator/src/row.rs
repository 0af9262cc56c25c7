//! A 32-bit word for each lane of a warp.

use crate::lanes::{Lanes, WARP};

/// Runs `$body` for each lane. It counts by hand, which stays quick in a debug build.
macro_rules! each_lane {
    (|$lane:ident| $body:expr) => {{
        let mut $lane = 0;
        while $lane < crate::lanes::WARP {
            $body;
            $lane += 1;
        }
    }};
}

/// The lanes for which `$holds`, in a loop that the compiler vectorises.
macro_rules! lanes_where {
    (|$lane:ident| $holds:expr) => {{
        let mut set = 0;
        each_lane!(|$lane| set |= if $holds { crate::row::LANE_BITS.0[$lane] } else { 0 });
        crate::lanes::Lanes(set)
    }};
}

/// Each lane's bit in a set.
pub(super) const LANE_BITS: Row = {
    let mut bits = Row::ZERO;
    each_lane!(|lane| bits.0[lane] = 1 << lane);
    bits
};

/// The words, written out. It is aligned for the host's vector instructions.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub(super) struct Row(pub [u32; WARP]);

impl Row {
    pub const ZERO: Self = Self([0; WARP]);

    #[inline(always)]
    pub fn at(&self, lane: usize) -> u32 {
        self.0[lane]
    }

    #[inline]
    pub fn fill(&mut self, Affine { mut base, stride }: Affine) {
        if stride == 0 {
            return self.0 = [base; WARP];
        }
        each_lane!(|lane| (self.0[lane], base) = (base, base.wrapping_add(stride)));
    }

    /// Takes the words of `lanes` from another.
    pub fn blend(&mut self, lanes: Lanes, from: &Self) {
        each_lane!(|lane| {
            let taken = if lanes.0 & LANE_BITS.0[lane] != 0 { u32::MAX } else { 0 };
            self.0[lane] ^= (self.0[lane] ^ from.0[lane]) & taken;
        });
    }

    /// The lanes whose word has any bit of `mask` other than `value` has it.
    pub fn differing(&self, value: u32, mask: u32) -> Lanes {
        lanes_where!(|lane| (self.0[lane] ^ value) & mask != 0)
    }
}

/// The words `base + lane * stride`, which wrap. Most indices and addresses are such.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Affine {
    pub base: u32,
    pub stride: u32,
}

impl Affine {
    /// The same word in each lane.
    #[inline(always)]
    pub const fn uniform(base: u32) -> Self {
        Self { base, stride: 0 }
    }

    #[inline(always)]
    pub fn at(self, lane: usize) -> u32 {
        self.base.wrapping_add(self.stride.wrapping_mul(lane as u32))
    }

    /// The last lane's word, if the words rise or fall to it without wrapping.
    #[inline(always)]
    pub fn last(self) -> Option<u32> {
        let last = self.base as i64 + self.stride as i32 as i64 * (WARP as i64 - 1);
        if last >> 32 == 0 { Some(last as u32) } else { None }
    }
}

/// The words, in whichever form they are kept.
#[derive(Clone, Copy)]
pub(super) enum Words<'r> {
    Affine(Affine),
    /// 1 in these lanes, and 0 in the others.
    Mask(Lanes),
    Dense(&'r Row),
}

impl<'r> Words<'r> {
    #[inline(always)]
    pub fn at(self, lane: usize) -> u32 {
        match self {
            Self::Affine(affine) => affine.at(lane),
            Self::Mask(lanes) => lanes.0 >> lane & 1,
            Self::Dense(row) => row.0[lane % WARP],
        }
    }

    /// The word of all lanes, if their form shows that they have the same.
    #[inline(always)]
    pub fn uniform(self) -> Option<u32> {
        match self {
            Self::Affine(Affine { base, stride: 0 }) => Some(base),
            _ => None,
        }
    }

    /// The lanes whose lowest bit is set, which is all that a predicate has.
    #[inline(always)]
    pub fn truths(self) -> Lanes {
        const ODD: u32 = 0xAAAA_AAAA;
        match self {
            Self::Mask(lanes) => lanes,
            Self::Affine(it) => Lanes((it.base & 1).wrapping_neg() ^ ((it.stride & 1) * ODD)),
            Self::Dense(row) => row.differing(0, 1),
        }
    }

    /// Writes them out in `scratch`, unless they have a row already.
    #[inline(always)]
    pub fn row(self, scratch: &'r mut Row) -> &'r Row {
        match self {
            Self::Dense(row) => row,
            Self::Affine(Affine { base: 0, stride: 0 }) => &Row::ZERO,
            _ => {
                self.copy_to(scratch);
                scratch
            }
        }
    }

    pub fn copy_to(self, to: &mut Row) {
        match self {
            Self::Affine(affine) => to.fill(affine),
            Self::Mask(lanes) => {
                each_lane!(|lane| to.0[lane] = (lanes.0 & LANE_BITS.0[lane] != 0) as u32)
            }
            Self::Dense(row) => *to = *row,
        }
    }
}

/// A 64-bit value from its words.
#[inline(always)]
pub(super) fn join(low: u32, high: u32) -> u64 {
    low as u64 | (high as u64) << 32
}

/// The low word, and then the high one.
#[inline(always)]
pub(super) const fn split(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}
