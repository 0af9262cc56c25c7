//! Turns a condition inside a counted loop into one on its first and last rounds.

use super::builder::Builder;
use super::range_test::{Comparison, RangeTest};
use crate::rust::analysis::{Counted, Loops, Polynomial, Range, Test};
use crate::rust::ir::{Binary, Loop, Op, Reg, Type, Value};

/// The most parts of one condition.
const MAX_CONDITIONS: usize = 128;

/// How a loop's parameters move. Each that takes fixed steps is its first value plus a multiple of one
/// number, which goes from zero to `last`.
pub struct Induction<'a> {
    loops: &'a Loops,
    repeat: &'a Loop,
    counted: Counted,
    pub bounds: RangeTest<'a>,
    last: Reg,
    /// The counter's step, if the number counts rounds. Otherwise it counts the counter's single units.
    unit: Option<u64>,
}

impl<'a> Induction<'a> {
    pub fn new(
        builder: &mut Builder,
        loops: &'a Loops,
        repeat: &'a Loop,
        counted: Counted,
        mut bounds: RangeTest<'a>,
    ) -> Self {
        let Counted { first, end, step, .. } = counted;
        let ty = builder.type_of(first);
        let (low, high) = counted.span();
        let inside = Value::Const(ty, (counted.test != Test::AtMost).into());
        let distance = builder.binary(Binary::Sub, high, low);
        let distance = builder.binary(Binary::Sub, distance, inside);
        // Single units spare a division, and suit the loops in which threads take turns at elements.
        let unit = step.bits().filter(|&step| step == 1 || first.bits().is_some());
        let count =
            builder.binary(Binary::UnsignedDiv, distance, Value::Const(ty, unit.unwrap_or(1)));
        let most = match count.bits() {
            Some(count) => count,
            None if counted.is_signed || counted.test == Test::Differs => ty.mask(),
            None => bounds.sums.ranges.range(high).high / unit.unwrap_or(1),
        };
        // It gets a name of its own, since it has this range only if the loop is entered.
        let last = builder.function.new_reg(ty);
        builder.define(last, Op::copy(count));
        let sum = bounds.sums.of(ty, count, &builder.defs, &builder.function.regs);
        bounds.extra = Some((last, Range::new(0, most), sum));

        // The counter must not wrap around past the end.
        let [farthest, longest] = [end, step].map(|value| bounds.sums.ranges.range(value).high);
        let cannot_wrap = counted.test != Test::AtMost
            && (counted.saturates || step.bits() == Some(1))
            || !counted.is_down && farthest.saturating_add(longest) <= ty.mask() >> 1;
        if !cannot_wrap {
            let sign = if counted.is_signed { !(ty.mask() >> 1) } else { 0 };
            let flip = Value::new(ty, if counted.is_down { sign } else { !sign });
            let (room, reach) =
                (builder.binary(Binary::Xor, end, flip), builder.binary(Binary::Sub, step, inside));
            bounds.require(builder.binary(Binary::UnsignedLe, reach, room));
        }
        Self { loops, repeat, counted, bounds, last, unit }
    }

    /// Has the test imply `holds` in every round. On failure the test may have become stricter.
    pub fn cover(&mut self, builder: &mut Builder, holds: Value) -> Option<()> {
        let mut work = vec![holds];
        for _ in 0..MAX_CONDITIONS {
            let Some(holds) = work.pop() else { return Some(()) };
            match builder.defs.get(holds) {
                _ if self.loops.is_fixed(holds, self.repeat) => self.bounds.require(holds),
                Some(Op::Binary(Binary::And, a, b)) => work.extend([a, b]),
                Some(Op::Binary(Binary::Or, ..)) => self.cover_conditional(builder, holds)?,
                _ => {
                    let comparison = self.bounds.comparison(builder, holds)?;
                    self.cover_comparison(builder, comparison)?;
                }
            }
        }
        None
    }

    fn cover_conditional(&mut self, builder: &mut Builder, holds: Value) -> Option<()> {
        let is_fixed = |value| self.loops.is_fixed(value, self.repeat);
        let Op::Binary(_, _, check) = builder.defs.get(holds)? else { return None };
        matches!(builder.defs.get(check)?, Op::Binary(_, _, limit) if is_fixed(limit))
            .then_some(())?;
        let upper_bound = self.bounds.conditional(builder, holds)?;
        upper_bound.index.factors().all(|reg| is_fixed(Value::Reg(reg))).then_some(())?;
        self.bounds.add_upper_bound(upper_bound)
    }

    fn cover_comparison(
        &mut self,
        builder: &mut Builder,
        Comparison { op, index, limit }: Comparison,
    ) -> Option<()> {
        let (counted, counter) = (self.counted, self.repeat.params[self.counted.param].0);
        // The commonest case needs no arithmetic.
        if (op, counted.test, counted.is_signed, counted.is_down)
            == (Binary::UnsignedLt, Test::Below, false, false)
            && index == Polynomial::of(index.ty, Value::Reg(counter))
            && builder.type_of(limit) == index.ty
            && builder.type_of(counted.end).bits() <= index.ty.bits()
            && self.loops.is_fixed(limit, self.repeat)
        {
            let end = builder.resize(counted.end, index.ty);
            self.bounds.require(builder.binary(Binary::UnsignedLe, end, limit));
            return Some(());
        }
        let indices = self.ends(builder, &index)?;
        if self.loops.is_fixed(limit, self.repeat) {
            self.bounds.add_both(op, indices, limit);
            return Some(());
        }
        let ty = Some(builder.type_of(limit)).filter(|&ty| ty == index.ty)?;
        let moving = self.bounds.sums.of(ty, limit, &builder.defs, &builder.function.regs);
        let limits = self.ends(builder, &moving)?.map(|end| builder.sum(&end, &[]));
        for (index, limit) in indices.into_iter().zip(limits) {
            let half = Value::Const(ty, ty.mask() >> 1);
            self.bounds.require(builder.binary(Binary::UnsignedLe, limit, half));
            self.bounds.add(Comparison { op, index, limit }, None);
        }
        Some(())
    }

    /// A sum in the first round and in the last, if it moves between them in a straight line.
    fn ends(&mut self, builder: &Builder, sum: &Polynomial) -> Option<[Polynomial; 2]> {
        let (ty, loops, repeat) = (sum.ty, self.loops, self.repeat);
        let (mut start, mut slope) = (sum.clone(), Polynomial::constant(ty, 0));
        let is_fixed =
            |sum: &Polynomial| sum.factors().all(|reg| loops.is_fixed(Value::Reg(reg), repeat));
        for (param, &(reg, first)) in repeat.params.iter().enumerate() {
            if start.factors().any(|factor| factor == reg) {
                let (weight, rest) = Some(start.divide(reg)).filter(|parts| is_fixed(&parts.0))?;
                let first = self.bounds.sums.of(ty, first, &builder.defs, &builder.function.regs);
                start = rest.plus(&weight.times(&first)?, 1);
                slope = slope.plus(&weight.times(&self.step(builder, param, ty)?)?, 1);
            }
        }
        let travel =
            slope.times(&Polynomial::of(ty, Value::Reg(self.last))).filter(|_| is_fixed(&start))?;
        self.bounds.keep_small(&travel)?;
        Some([start.clone(), start.plus(&travel, 1)])
    }

    /// What a parameter, taken as a `ty`, gains each time that the number gains one.
    fn step(&mut self, builder: &Builder, param: usize, ty: Type) -> Option<Polynomial> {
        let (counted, reg) = (self.counted, self.repeat.params[param].0);
        // A wider number would not follow it through a wrap, such as a signed counter's from -1 to 0.
        let is_narrower = builder.type_of(Value::Reg(reg)).bits() < ty.bits();
        let may_wrap = (counted.is_signed || counted.test == Test::Differs)
            && !self.bounds.sums.ranges.known(reg).range.is_natural(Type::I32);
        if param == counted.param {
            let unit = self.unit.unwrap_or(1) as i64;
            let step =
                Polynomial::constant(ty, if counted.is_down { unit.wrapping_neg() } else { unit });
            return (!(is_narrower && may_wrap)).then_some(step);
        }
        let (step, saturates) = self.loops.step(self.repeat, param, &builder.defs)?;
        (self.unit.is_some() && !is_narrower && !saturates)
            .then(|| self.bounds.sums.of(ty, step, &builder.defs, &builder.function.regs))
    }
}
