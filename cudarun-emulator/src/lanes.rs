//! A warp's 32 lanes: sets of them, and a value for each.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

pub(super) const WARP: usize = 32;

/// A value for each lane. Readers ignore the bits above their own type.
pub(super) type Values = [u64; WARP];

/// A set of lanes, which iterates from the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Lanes(pub u32);

impl Lanes {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    /// The lanes below `count`.
    #[inline]
    pub fn first(count: usize) -> Self {
        Self(low_bits(count.min(WARP) as u32) as u32)
    }

    #[inline]
    pub fn matching(mut holds: impl FnMut(usize) -> bool) -> Self {
        let (mut set, mut lane) = (0, 0);
        while lane < WARP {
            set |= u32::from(holds(lane)) << lane;
            lane += 1;
        }
        Self(set)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn has(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    #[inline]
    pub fn lowest(self) -> Option<usize> {
        (self.0 != 0).then_some(self.0.trailing_zeros() as usize % WARP)
    }

    #[inline]
    pub fn highest(self) -> Option<usize> {
        self.0.checked_ilog2().map(|lane| lane as usize)
    }

    /// Cuts the set, from its lowest lane on, into runs that are all in `other` or all outside it.
    pub fn runs(mut self, other: Self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let unlike = if other.has(self.lowest()?) { self - other } else { self & other };
            let run = self & Self::first(unlike.lowest().unwrap_or(WARP));
            self -= run;
            Some(run)
        })
    }
}

pub(super) struct LaneIter(u32);

impl IntoIterator for Lanes {
    type Item = usize;
    type IntoIter = LaneIter;

    #[inline(always)]
    fn into_iter(self) -> LaneIter {
        LaneIter(self.0)
    }
}

impl Iterator for LaneIter {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros() as usize % WARP;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Lanes {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOrAssign for Lanes {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl SubAssign for Lanes {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        self.0 &= !other.0;
    }
}

/// A mask of the lowest `count` bits.
#[inline(always)]
pub(super) fn low_bits(count: u32) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// Extends the sign of the lowest `bits` bits, of which there are 1 to 64.
#[inline(always)]
pub(super) fn sign_extend(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}
