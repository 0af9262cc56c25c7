//! Sets a register from others.

use super::{HIGH, LOW, Registers, pair, row};
use crate::lanes::Lanes;
use crate::program::formula::{Operands, Outcome, Rule};
use crate::program::op::{Compute, Register, Source};
use crate::row::Row;

impl Registers {
    #[inline(always)]
    pub fn compute(&mut self, compute: &Compute, lanes: Lanes) {
        if !self.has_undef() || !self.compute_with_undef(compute, lanes) {
            self.evaluate(compute, lanes);
        }
    }

    #[inline(always)]
    pub(super) fn evaluate(&mut self, compute: &Compute, lanes: Lanes) {
        let [a, b, c, _] = &compute.from;
        let affine = match compute.formula.rule {
            Rule::None => None,
            Rule::Copy => match self.affine(a) {
                None => return self.copy(&compute.to, a, lanes),
                affine => affine,
            },
            Rule::Select => return self.select_by(compute, lanes),
            Rule::Add => self.sum(a, b),
            Rule::MultiplyAdd => self.multiply_add([a, b, c], None),
            Rule::WideMultiplyAdd { is_signed } => self.multiply_add([a, b, c], Some(is_signed)),
            Rule::ShiftLeft => self.shifted_left(a, b),
            Rule::Compare { is_signed, outcomes } if compute.to.bits == 1 => {
                return self.compare(compute, (is_signed, outcomes), lanes);
            }
            _ => return self.by_rule(compute, lanes),
        };
        match affine {
            Some(affine) => self.set_affine(compute.to, lanes, affine),
            None => self.by_loop(compute, lanes),
        }
    }

    #[inline(never)]
    fn copy(&mut self, to: &Register, from: &Source, lanes: Lanes) {
        if to.bits == 1 {
            return self.set_truths(*to, lanes, self.truths(from));
        }
        self.copy_half(from, LOW);
        if to.bits > 32 {
            self.copy_half(from, HIGH);
        }
        self.commit(*to, lanes, true);
    }

    /// Makes a half of an operand that of the result.
    #[inline(always)]
    fn copy_half(&mut self, from: &Source, half: usize) {
        *self.result[half] = *row(&self.slots, self.base, from, half, &mut self.scratch[0][half]);
    }

    #[inline(never)]
    fn select_by(&mut self, Compute { to, from: [a, b, by, _], .. }: &Compute, lanes: Lanes) {
        let truths = self.truths(by) & lanes;
        if truths == lanes || truths.is_empty() {
            let from = if truths.is_empty() { b } else { a };
            return match self.affine(from) {
                Some(affine) => self.set_affine(*to, lanes, affine),
                None => self.copy(to, from, lanes),
            };
        }
        for half in LOW..if to.bits > 32 { 2 } else { 1 } {
            self.copy_half(b, half);
            let a = row(&self.slots, self.base, a, half, &mut self.scratch[0][half]);
            self.result[half].blend(truths, a);
        }
        self.commit(*to, lanes, true);
    }

    /// Computes once if all lanes have the same operands, and otherwise for each.
    #[inline(always)]
    pub(super) fn by_loop(&mut self, compute: &Compute, lanes: Lanes) {
        match (compute.formula.is_wide, compute.formula.arity) {
            (false, 1) => self.by_loop_of::<1, false>(compute, lanes),
            (false, 2) => self.by_loop_of::<2, false>(compute, lanes),
            (false, _) => self.by_loop_of::<3, false>(compute, lanes),
            (true, 1) => self.by_loop_of::<1, true>(compute, lanes),
            (true, 2) => self.by_loop_of::<2, true>(compute, lanes),
            (true, 3) => self.by_loop_of::<3, true>(compute, lanes),
            (true, _) => self.by_loop_of::<4, true>(compute, lanes),
        }
    }

    #[inline(never)]
    fn by_loop_of<const ARITY: usize, const IS_WIDE: bool>(
        &mut self,
        compute: &Compute,
        lanes: Lanes,
    ) {
        let Compute { to, from, formula, .. } = compute;
        let uniform =
            |index: usize| if index < ARITY { self.uniform(&from[index]) } else { Some(0) };
        if let Some(a) = uniform(0)
            && let (Some(b), Some(c), Some(d)) = (uniform(1), uniform(2), uniform(3))
        {
            return self.splat(*to, lanes, formula.body.lane([a, b, c, d]));
        }

        let mut operands = Operands { low: [&Row::ZERO; 4], high: [&Row::ZERO; 4] };
        let (slots, [a, b, c, d]) = (&self.slots[self.base..], &mut self.scratch);
        macro_rules! fetch {
            ($($index:literal $scratch:ident),*) => {$(
                if $index < ARITY && IS_WIDE {
                    [operands.low[$index], operands.high[$index]] = pair(slots, &from[$index], $scratch);
                } else if $index < ARITY {
                    operands.low[$index] = row(slots, 0, &from[$index], LOW, &mut $scratch[LOW]);
                }
            )*};
        }
        fetch!(0 a, 1 b, 2 c, 3 d);
        let [low, high] = &mut self.result;
        match formula.body.warp(low, high, &operands, lanes) {
            Outcome::Truths(truths) => return self.set_truths(*to, lanes, truths),
            Outcome::Rows { doubtful } if (doubtful & lanes).is_empty() => {}
            Outcome::Rows { doubtful } => formula.body.each(low, high, &operands, doubtful & lanes),
        }
        self.commit(*to, lanes, IS_WIDE);
    }
}
