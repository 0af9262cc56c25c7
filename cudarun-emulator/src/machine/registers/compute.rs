//! Sets a register from others.

use super::{Form, HIGH, LOW, Registers, words};
use crate::lanes::Lanes;
use crate::program::formula::{Operands, Outcome, Rule};
use crate::program::op::{Compute, Register, Source};
use crate::row::{Row, Words, join};

impl Registers {
    #[inline(always)]
    pub fn compute(&mut self, compute: &Compute, lanes: Lanes) {
        if self.has_undef() {
            let [a, b, c, d] = compute.from;
            let spoiled = self.undef_lanes(a)
                | self.undef_lanes(b)
                | self.undef_lanes(c)
                | self.undef_lanes(d);
            if !(spoiled & lanes).is_empty() {
                return self.compute_with_undef(compute, lanes, spoiled & lanes);
            }
        }
        self.evaluate(compute, lanes);
    }

    #[inline(always)]
    pub(super) fn evaluate(&mut self, compute: &Compute, lanes: Lanes) {
        match compute.formula.rule {
            Rule::None if compute.formula.is_wide => self.by_loop::<true>(compute, lanes),
            Rule::None => self.by_loop::<false>(compute, lanes),
            Rule::Copy => self.copy(compute.to, &compute.from[0], lanes),
            Rule::Select => self.select_by(compute, lanes),
            _ if compute.formula.is_wide => self.by_rule::<true>(compute, lanes),
            _ => self.by_rule::<false>(compute, lanes),
        }
    }

    #[inline(never)]
    fn copy(&mut self, to: Register, from: &Source, lanes: Lanes) {
        if to.bits == 1 {
            return self.set_truths(to, lanes, self.words(*from, LOW).truths());
        }
        self.copy_half(to, *from, LOW, lanes);
        if to.bits > 32 {
            self.copy_half(to, *from, HIGH, lanes);
        }
    }

    #[inline(always)]
    fn copy_half(&mut self, to: Register, from: Source, half: usize, lanes: Lanes) {
        let form = match words(&self.slots, self.base, from, half) {
            Words::Affine(affine) => Form::Affine(affine),
            Words::Mask(lanes) => Form::Mask(lanes),
            Words::Dense(row) => {
                *self.result[half] = *row;
                Form::Dense
            }
        };
        self.set(to, half, lanes, form);
    }

    #[inline(never)]
    fn select_by(&mut self, &Compute { to, from: [a, b, by, _], .. }: &Compute, lanes: Lanes) {
        let truths = self.words(by, LOW).truths() & lanes;
        if truths == lanes || truths.is_empty() {
            return self.copy(to, if truths.is_empty() { &b } else { &a }, lanes);
        }
        for half in LOW..if to.bits > 32 { 2 } else { 1 } {
            let (result, scratch) = (&mut *self.result[half], &mut self.scratch[0][half]);
            words(&self.slots, self.base, b, half).copy_to(result);
            result.blend(truths, words(&self.slots, self.base, a, half).row(scratch));
        }
        self.commit(to, lanes, true);
    }

    /// Computes once if all lanes have the same operands, and otherwise for each.
    #[inline(never)]
    pub(super) fn by_loop<const IS_WIDE: bool>(&mut self, compute: &Compute, lanes: Lanes) {
        let Compute { to, from, formula, .. } = compute;
        let (slots, base, arity) = (&self.slots[..], self.base, usize::from(formula.arity));
        macro_rules! each_operand {
            (|$index:ident| $body:block) => {
                each_operand!(|$index| $body, 0 1 2 3)
            };
            (|$index:ident| $body:block, $($number:literal)*) => {
                'all: { $(if arity <= $number { break 'all; } let $index = $number; $body)* }
            };
        }

        let uniform = 'uniform: {
            let mut values = [0; 4];
            each_operand!(|index| {
                let low = words(slots, base, from[index], LOW).uniform();
                let high =
                    if IS_WIDE { words(slots, base, from[index], HIGH).uniform() } else { Some(0) };
                let (Some(low), Some(high)) = (low, high) else { break 'uniform None };
                values[index] = join(low, high);
            });
            Some(formula.body.lane(values))
        };
        if let Some(value) = uniform {
            return self.splat(*to, lanes, value);
        }

        let mut operands = Operands { low: [&Row::ZERO; 4], high: [&Row::ZERO; 4] };
        let mut scratch = self.scratch.iter_mut();
        each_operand!(|index| {
            let Some([low, high]) = scratch.next() else { return };
            operands.low[index] = words(slots, base, from[index], LOW).row(low);
            if IS_WIDE {
                operands.high[index] = words(slots, base, from[index], HIGH).row(high);
            }
        });
        let [low, high] = &mut self.result;
        match formula.body.warp(low, high, &operands, lanes) {
            Outcome::Truths(truths) => return self.set_truths(*to, lanes, truths),
            Outcome::Rows { doubtful } if (doubtful & lanes).is_empty() => {}
            Outcome::Rows { doubtful } => formula.body.each(low, high, &operands, doubtful & lanes),
        }
        self.commit(*to, lanes, IS_WIDE);
    }
}
