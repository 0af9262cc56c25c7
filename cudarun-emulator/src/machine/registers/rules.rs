//! Computes with affine values and with masks as they are, in a few steps for the whole warp.
//!
//! Sums and products are the same at any width. The other rules first find what the values are as integers.

use super::Registers;
use crate::lanes::{Lanes, low_bits};
use crate::program::formula::Rule;
use crate::program::op::{Compute, Source};
use crate::row::Affine;

impl Affine {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let stride = self.stride.wrapping_add(other.stride);
        Self { base: self.base.wrapping_add(other.base), stride }
    }

    #[inline(always)]
    fn scaled(self, factor: u64) -> Self {
        Self { base: self.base.wrapping_mul(factor), stride: self.stride.wrapping_mul(factor) }
    }

    /// Its values of 32 or 64 bits, if they are affine as `i64`s that do not wrap.
    #[inline(always)]
    fn integers(self, is_wide: bool, is_signed: bool) -> Option<Self> {
        if !is_wide {
            return self.extended(is_signed);
        }
        if self.is_gentle() && (self.base | self.last()) >> 63 == 0 { Some(self) } else { None }
    }

    /// Of integers, keeps the bits that `kept` has, and then flips those of `flipped`.
    #[inline(always)]
    fn masked(self, kept: u64, flipped: u64) -> Option<Self> {
        // Above these bits, all lanes agree.
        let varying = low_bits(64 - (self.base ^ self.last()).leading_zeros());
        let base = self.base & kept ^ flipped;
        match kept & varying {
            0 => Some(Self::uniform(base)),
            left if left == varying && flipped & varying == 0 => Some(Self { base, ..self }),
            _ => None,
        }
    }

    /// Of integers.
    #[inline(always)]
    fn shifted_right(self, count: u32) -> Option<Self> {
        let shift = |value: u64| (value as i64 >> count.min(63)) as u64;
        match shift(self.base) {
            base if base == shift(self.last()) => Some(Self::uniform(base)),
            base if self.stride & low_bits(count) == 0 => {
                Some(Self { base, stride: shift(self.stride) })
            }
            _ => None,
        }
    }
}

impl Registers {
    #[inline(always)]
    pub(super) fn sum(&self, a: &Source, b: &Source) -> Option<Affine> {
        Some(self.affine(a)?.plus(self.affine(b)?))
    }

    /// If the factors are extended from 32 bits, `extension` tells whether they are signed.
    #[inline(always)]
    pub(super) fn multiply_add(
        &self,
        [a, b, c]: [&Source; 3],
        extension: Option<bool>,
    ) -> Option<Affine> {
        let (mut a, mut b) = (self.affine(a)?, self.affine(b)?);
        if b.stride != 0 {
            (a, b) = if a.stride == 0 { (b, a) } else { return None };
        }
        if let Some(is_signed) = extension {
            a = a.extended(is_signed)?;
            b.base = if is_signed { b.base as i32 as u64 } else { b.base as u32 as u64 };
        }
        Some(a.scaled(b.base).plus(self.affine(c)?))
    }

    #[inline(always)]
    pub(super) fn shifted_left(&self, a: &Source, count: &Source) -> Option<Affine> {
        Some(self.affine(a)?.scaled(1u64.unbounded_shl(self.uniform(count)? as u32)))
    }

    /// Applies [`Rule::Compare`], or else the loop.
    #[inline(never)]
    pub(super) fn compare(
        &mut self,
        compute: &Compute,
        (is_signed, outcomes): (bool, u8),
        lanes: Lanes,
    ) {
        match self.order(compute, is_signed) {
            Some(order) => {
                let holds = outcomes >> (order + 1) & 1 != 0;
                self.set_truths(compute.to, lanes, if holds { Lanes::ALL } else { Lanes::NONE });
            }
            None => self.by_loop(compute, lanes),
        }
    }

    /// The sign of the first operand less the second, if that is the same in all lanes.
    #[inline(always)]
    fn order(
        &self,
        Compute { from: [a, b, ..], formula, .. }: &Compute,
        is_signed: bool,
    ) -> Option<i64> {
        let a = self.affine(a)?.integers(formula.is_wide, is_signed)?;
        let b = self.affine(b)?.integers(formula.is_wide, is_signed)?;
        // Two lines that are in one order at both ends are so in between.
        let order = (a.base.wrapping_sub(b.base) as i64).signum();
        (order == (a.last().wrapping_sub(b.last()) as i64).signum()).then_some(order)
    }

    /// Applies one of the less common rules, or else the loop.
    #[inline(never)]
    pub(super) fn by_rule(&mut self, compute: &Compute, lanes: Lanes) {
        if compute.to.bits == 1 {
            if let Some(truths) = self.truths_of(compute) {
                return self.set_truths(compute.to, lanes, truths);
            }
        } else if let Some(affine) = self.affine_of(compute) {
            return self.set_affine(compute.to, lanes, affine);
        }
        self.by_loop(compute, lanes);
    }

    #[inline(always)]
    fn affine_of(&self, Compute { from: [a, b, ..], formula, .. }: &Compute) -> Option<Affine> {
        let (a, b, is_wide) = (self.affine(a)?, self.affine(b)?, formula.is_wide);
        match formula.rule {
            Rule::Subtract => Some(a.plus(b.scaled(u64::MAX))),
            Rule::Extend { is_signed } => a.extended(is_signed),
            Rule::Or if a.stride == 0 => b.integers(is_wide, false)?.masked(!a.base, a.base),
            _ if b.stride != 0 => None,
            Rule::ShiftRight { is_signed } => {
                a.integers(is_wide, is_signed)?.shifted_right(b.base as u32)
            }
            Rule::And => a.integers(is_wide, false)?.masked(b.base, 0),
            Rule::Or => a.integers(is_wide, false)?.masked(!b.base, b.base),
            Rule::Xor => a.integers(is_wide, false)?.masked(u64::MAX, b.base),
            _ => None,
        }
    }

    #[inline(always)]
    fn truths_of(&self, Compute { from: [a, b, ..], formula, .. }: &Compute) -> Option<Lanes> {
        let (a, b) = (self.truths(a).0, self.truths(b).0);
        Some(Lanes(match formula.rule {
            Rule::And => a & b,
            Rule::Or => a | b,
            Rule::Xor => a ^ b,
            Rule::Not => !a,
            _ => return None,
        }))
    }
}
