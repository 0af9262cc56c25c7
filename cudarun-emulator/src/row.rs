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

const LANE_NUMBERS: Row = {
    let mut numbers = Row::ZERO;
    each_lane!(|lane| numbers.0[lane] = lane as u32);
    numbers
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

    /// Takes the low words of `values`.
    pub fn fill(&mut self, values: Affine) {
        let (base, stride) = (values.base as u32, values.stride as u32);
        if stride == 0 {
            return self.0 = [base; WARP];
        }
        // If the compiler knew these, it would treat lane 0 apart and split every vector.
        let numbers = std::hint::black_box(&LANE_NUMBERS);
        if stride.is_power_of_two() {
            let shift = stride.trailing_zeros();
            return each_lane!(|lane| self.0[lane] = base.wrapping_add(numbers.0[lane] << shift));
        }
        each_lane!(|lane| self.0[lane] = base.wrapping_add(stride.wrapping_mul(numbers.0[lane])));
    }

    /// Takes the high words of `values`.
    pub fn fill_high(&mut self, values: Affine) {
        if values.is_gentle() && (values.base ^ values.last()) >> 32 == 0 {
            return self.0 = [(values.base >> 32) as u32; WARP];
        }
        each_lane!(|lane| self.0[lane] = (values.at(lane) >> 32) as u32);
    }

    /// Has 1 in `lanes`, and 0 in the others.
    pub fn mark(&mut self, lanes: Lanes) {
        each_lane!(|lane| self.0[lane] = (lanes.0 & LANE_BITS.0[lane] != 0) as u32);
    }

    /// Takes the words of `lanes` from another.
    pub fn blend(&mut self, lanes: Lanes, from: &Self) {
        each_lane!(|lane| {
            let taken = if lanes.0 & LANE_BITS.0[lane] != 0 { u32::MAX } else { 0 };
            self.0[lane] ^= (self.0[lane] ^ from.0[lane]) & taken;
        });
    }

    /// Gives each lane the word of the one whose number differs from its own in the bits of `mask`.
    pub fn butterfly(&mut self, from: &Self, mask: usize) {
        // Four lanes move together, as one of the host's vectors.
        let (to, from) = (self.0.as_chunks_mut::<4>().0, from.0.as_chunks::<4>().0);
        macro_rules! each_quad {
            ($order:pat, $sorted:expr) => {
                for (index, to) in to.iter_mut().enumerate() {
                    let $order = from[index ^ (mask % WARP / 4)];
                    *to = $sorted;
                }
            };
        }
        match mask % 4 {
            0 => each_quad!(quad, quad),
            1 => each_quad!([a, b, c, d], [b, a, d, c]),
            2 => each_quad!([a, b, c, d], [c, d, a, b]),
            _ => each_quad!([a, b, c, d], [d, c, b, a]),
        }
    }

    /// The lanes whose word has any bit of `mask` other than `value` has it.
    pub fn differing(&self, value: u32, mask: u32) -> Lanes {
        lanes_where!(|lane| (self.0[lane] ^ value) & mask != 0)
    }
}

/// The values `base + lane * stride`, which wrap. Most indices and addresses are such.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Affine {
    pub base: u64,
    pub stride: u64,
}

impl Affine {
    /// The same value in each lane.
    #[inline(always)]
    pub const fn uniform(base: u64) -> Self {
        Self { base, stride: 0 }
    }

    #[inline(always)]
    pub fn at(self, lane: usize) -> u64 {
        self.base.wrapping_add(self.stride.wrapping_mul(lane as u64))
    }

    #[inline(always)]
    pub fn last(self) -> u64 {
        self.at(WARP - 1)
    }

    /// Whether its stride is so short that the ends tell if it wraps.
    #[inline(always)]
    pub fn is_gentle(self) -> bool {
        self.stride as i32 as u64 == self.stride
    }

    /// Its low words as 64-bit values, if those are affine too.
    #[inline(always)]
    pub fn extended(self, is_signed: bool) -> Option<Self> {
        let sign = (is_signed as u32) << 31;
        let biased =
            Self { base: (self.base as u32 ^ sign) as u64, stride: self.stride as i32 as u64 };
        if biased.last() >> 32 != 0 {
            return None;
        }
        Some(Self { base: biased.base.wrapping_sub(sign as u64), ..biased })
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
