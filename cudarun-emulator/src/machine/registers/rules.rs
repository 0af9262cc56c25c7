//! Computes with affine values and with masks as they are, in a few steps for the whole warp.

use super::{HIGH, LOW, Registers};
use crate::lanes::{Lanes, WARP, low_bits};
use crate::program::formula::Rule;
use crate::program::op::{Compute, Source};
use crate::row::{Affine, Words, join};

const LAST_LANE: u64 = WARP as u64 - 1;

/// The values `base + lane * stride`. In 32-bit arithmetic, the high words of the two mean nothing.
#[derive(Clone, Copy)]
struct Line {
    base: u64,
    stride: u64,
}

impl Line {
    #[inline(always)]
    fn low(self) -> Affine {
        Affine { base: self.base as u32, stride: self.stride as u32 }
    }

    #[inline(always)]
    fn uniform(self) -> Option<u64> {
        if self.stride as u32 == 0 { Some(self.base) } else { None }
    }

    #[inline(always)]
    fn last(self) -> u64 {
        self.base.wrapping_add(self.stride.wrapping_mul(LAST_LANE))
    }

    /// The low words as 64-bit values, if those are on a line too.
    #[inline(always)]
    fn extended(self, is_signed: bool) -> Option<Self> {
        let (Affine { base, stride }, sign) = (self.low(), (is_signed as u32) << 31);
        Affine { base: base ^ sign, stride }.last()?;
        let base = ((base ^ sign) as u64).wrapping_sub(sign as u64);
        Some(Self { base, stride: stride as i32 as u64 })
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let stride = self.stride.wrapping_add(other.stride);
        Self { base: self.base.wrapping_add(other.base), stride }
    }

    #[inline(always)]
    fn scaled(self, factor: u64) -> Self {
        Self { base: self.base.wrapping_mul(factor), stride: self.stride.wrapping_mul(factor) }
    }

    #[inline(always)]
    fn times(self, other: Self) -> Option<Self> {
        match other.uniform() {
            Some(factor) => Some(self.scaled(factor)),
            None => Some(other.scaled(self.uniform()?)),
        }
    }

    /// A mask of low bits, above which all lanes agree.
    #[inline(always)]
    fn varying(self) -> Option<u64> {
        Some(low_bits(32 - (self.low().last()? ^ self.base as u32).leading_zeros()))
    }

    /// Keeps the bits that `kept` has, and then flips those of `flipped`.
    #[inline(always)]
    fn masked(self, kept: u64, flipped: u64) -> Option<Self> {
        let (varying, base) = (self.varying()?, self.base & kept ^ flipped);
        match kept & varying {
            0 => Some(Self { base, stride: 0 }),
            left if left == varying && flipped & varying == 0 => Some(Self { base, ..self }),
            _ => None,
        }
    }

    #[inline(always)]
    fn shifted_right(self, count: u32, is_signed: bool) -> Option<Self> {
        let (line, count) = (self.extended(is_signed)?, count.min(32));
        let shift = |value: u64| (value as i64 >> count) as u64;
        match shift(line.base) {
            base if base == shift(line.last()) => Some(Self { base, stride: 0 }),
            base if line.stride & low_bits(count) == 0 => {
                Some(Self { base, stride: shift(line.stride) })
            }
            _ => None,
        }
    }
}

impl Registers {
    /// A wide line has one high word, so its stride fits in the low one.
    #[inline(always)]
    fn line<const IS_WIDE: bool>(&self, source: Source) -> Option<Line> {
        let Words::Affine(low) = self.words(source, LOW) else { return None };
        if !IS_WIDE {
            return Some(Line { base: low.base as u64, stride: low.stride as u64 });
        }
        low.last()?;
        let base = join(low.base, self.words(source, HIGH).uniform()?);
        Some(Line { base, stride: low.stride as i32 as u64 })
    }

    #[inline(never)]
    pub(super) fn by_rule<const IS_WIDE: bool>(&mut self, compute: &Compute, lanes: Lanes) {
        if compute.to.bits == 1 {
            if let Some(truths) = self.truths_of::<IS_WIDE>(compute) {
                return self.set_truths(compute.to, lanes, truths);
            }
        } else if let Some(line) = self.line_of::<IS_WIDE>(compute) {
            let high = if IS_WIDE { line.base >> 32 } else { 0 };
            if !IS_WIDE || line.stride as i32 as u64 == line.stride && line.last() >> 32 == high {
                return self.set_affine(compute.to, lanes, line.low(), high as u32);
            }
        }
        self.by_loop::<IS_WIDE>(compute, lanes);
    }

    #[inline(always)]
    fn line_of<const IS_WIDE: bool>(&self, compute: &Compute) -> Option<Line> {
        let [a, b, c, _] = compute.from;
        let (a, b) = (self.line::<IS_WIDE>(a)?, self.line::<IS_WIDE>(b)?);
        Some(match compute.formula.rule {
            Rule::Add => a.plus(b),
            Rule::Subtract => a.plus(b.scaled(u64::MAX)),
            Rule::MultiplyAdd => a.times(b)?.plus(self.line::<IS_WIDE>(c)?),
            Rule::WideMultiplyAdd { is_signed } if IS_WIDE => {
                let product = a.extended(is_signed)?.times(b.extended(is_signed)?)?;
                product.plus(self.line::<IS_WIDE>(c)?)
            }
            Rule::Extend { is_signed } if IS_WIDE => a.extended(is_signed)?,
            Rule::ShiftLeft => a.scaled(1u64.unbounded_shl(b.uniform()? as u32)),
            Rule::ShiftRight { is_signed } if !IS_WIDE => {
                a.shifted_right(b.uniform()? as u32, is_signed)?
            }
            Rule::And => a.masked(b.uniform()?, 0)?,
            Rule::Or => {
                let (line, set) =
                    if let Some(set) = b.uniform() { (a, set) } else { (b, a.uniform()?) };
                line.masked(!set, set)?
            }
            Rule::Xor => a.masked(u64::MAX, b.uniform()?)?,
            _ => return None,
        })
    }

    #[inline(always)]
    fn truths_of<const IS_WIDE: bool>(&self, compute: &Compute) -> Option<Lanes> {
        let [a, b, ..] = compute.from;
        if let Rule::Compare { is_signed } = compute.formula.rule {
            let (mut a, mut b) = (self.line::<IS_WIDE>(a)?, self.line::<IS_WIDE>(b)?);
            if !IS_WIDE {
                (a, b) = (a.extended(is_signed)?, b.extended(is_signed)?);
            }
            // Two lines that are in one order at both ends are so in between.
            let sign = (is_signed as u64) << 63;
            if (a.base ^ sign).cmp(&(b.base ^ sign)) != (a.last() ^ sign).cmp(&(b.last() ^ sign)) {
                return None;
            }
            let holds = compute.formula.body.lane([a.base, b.base, 0, 0]) != 0;
            return Some(if holds { Lanes::ALL } else { Lanes::NONE });
        }
        let (a, b) = (self.words(a, LOW).truths().0, self.words(b, LOW).truths().0);
        Some(Lanes(match compute.formula.rule {
            Rule::And => a & b,
            Rule::Or => a | b,
            Rule::Xor => a ^ b,
            Rule::Not => !a,
            _ => return None,
        }))
    }
}
