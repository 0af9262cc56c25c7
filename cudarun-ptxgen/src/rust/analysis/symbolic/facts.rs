//! What the branches and loops on the way to a node say about its variables.

use cudarun_ptx::precondition::SIZE_LIMIT;

use super::precondition::{Atom, is_atom};
use super::{Conditional, Precision, Prover, constant, modest, negated, product, room, single};
use crate::rust::analysis::{Counted, Polynomial, Test, gcd};
use crate::rust::ir::{Binary, Label, Loop, Op, Reg, Unary, Value};

/// Older ones are not looked at.
const MAX_SKIPS: usize = 3;

/// A polynomial that is not negative.
pub type Fact = Conditional;

#[derive(Clone, Default)]
pub struct Variable {
    /// Its place in the order of definitions. A bound on it may have only earlier variables.
    pub order: u32,
    /// Whether it is a loop's parameter that does not simply count, and so may not reach its bounds.
    pub is_erratic: bool,
    /// For one that keeps pace with a counter, its value.
    pub equal: Option<Conditional>,
    /// For a block's result or a loop's parameter, its lower and upper bound.
    pub bounds: [Option<Conditional>; 2],
    /// For a counter, its first value and its step, if the host knows them. The first needs that nothing wrap.
    stride: Option<(Conditional, Polynomial)>,
    /// Whether some jump has given it a value yet.
    is_passed: bool,
}

/// A comparison as `less + gap <= more`.
pub fn ordered(op: Binary, a: Value, b: Value, holds: bool) -> Option<(Value, i64, Value)> {
    let is_strict = match op {
        Binary::Lt | Binary::UnsignedLt => true,
        Binary::Le | Binary::UnsignedLe => false,
        _ => return None,
    };
    let gap = (is_strict == holds).into();
    Some(if holds { (a, gap, b) } else { (b, gap, a) })
}

impl Prover<'_> {
    pub(super) fn mark(&self) -> (usize, usize) {
        (self.facts.len(), self.skips.len())
    }

    pub(super) fn forget(&mut self, (facts, skips): (usize, usize)) {
        if facts < self.facts.len() {
            self.facts.truncate(facts);
            self.known.clear();
        }
        self.skips.truncate(skips);
    }

    pub(super) fn define(&mut self, reg: Reg) {
        self.defined += 1;
        self.variables[reg.index()].order = self.defined;
    }

    /// Keeps a result for later, with all that it needs.
    fn conditional(
        &mut self,
        find: &mut dyn FnMut(&mut Self) -> Option<Polynomial>,
    ) -> Option<Conditional> {
        let before = self.needs.len();
        let sum = find(self);
        self.since(before, sum)
    }

    fn learn(&mut self, find: &mut dyn FnMut(&mut Self) -> Option<Polynomial>) {
        let fact = self.conditional(&mut |this| find(this).map(|sum| this.tightened(sum)));
        if let Some(fact) = fact.filter(|fact| !fact.sum.factors().all(is_atom)) {
            self.facts.push(fact);
            self.known.clear();
        }
    }

    /// Where the variables' part is a multiple of some number, the atoms' part can be rounded down to one.
    fn tightened(&mut self, sum: Polynomial) -> Polynomial {
        if self.precondition.is_plain {
            return sum;
        }
        let (mut atoms, mut step) = (constant(sum.constant), 0);
        for &(monomial, by) in &sum.terms {
            if monomial.factors().all(is_atom) {
                atoms.terms.push((monomial, by));
            } else {
                let zeros =
                    monomial.factors().map(|reg| self.ranges.known(reg).range.zeros).sum::<u32>();
                step = gcd(step, by << zeros.min(12));
            }
        }
        let only = sum
            .factors()
            .find(|&reg| !is_atom(reg))
            .filter(|&reg| atoms.minus(&sum) == single(reg));
        if let Some((first, step)) = only.and_then(|reg| self.variables[reg.index()].stride.clone())
            && self.need(&room(&constant(1), 0, &step)).is_some()
        {
            let Conditional { sum: first, needs } = first;
            self.needs.extend(needs);
            let rounds = self.precondition.atom(Atom::Div(atoms.minus(&first), step.clone()));
            let last = product(&rounds, &step).map(|travel| travel.plus(&first, 1));
            return last.map_or(sum.clone(), |last| sum.minus(&atoms).plus(&last, 1));
        }
        if step < 2 {
            return sum;
        }
        let whole = self.precondition.atom(Atom::Div(atoms.clone(), constant(step)));
        product(&whole, &constant(step))
            .map_or(sum.clone(), |whole| sum.minus(&atoms).plus(&whole, 1))
    }

    /// Goes into a branch.
    pub(super) fn enter(&mut self, condition: Value, holds: bool) {
        self.refuel();
        if !self.indices.is_launch(condition) {
            return self.assume(condition, holds);
        }
        if let Some(flag) = self.conditional(&mut |this| this.flag(condition))
            && flag.needs.is_empty()
            && self.skips.len() < MAX_SKIPS
        {
            self.skips.push(if holds {
                negated(&flag.sum)
            } else {
                room(&constant(1), 0, &flag.sum)
            });
        }
    }

    pub(super) fn assume(&mut self, condition: Value, holds: bool) {
        use Binary::*;
        let is_index = |value: Value| value.reg().is_some_and(|reg| self.indices.has(reg));
        match self.defs.get(condition) {
            Some(Op::Unary(Unary::Not, a)) => self.assume(a, !holds),
            Some(Op::Binary(op @ (And | Or), a, b))
                if holds == (op == And) && self.burn().is_some() =>
            {
                self.assume(a, holds);
                self.assume(b, holds);
            }
            Some(Op::Binary(op @ (Eq | Ne), a, b)) if is_index(a) || is_index(b) => {
                for (a, b) in [(a, b), (b, a)] {
                    self.learn(&mut |this| {
                        let difference = this.exact(b)?.minus(&this.exact(a)?);
                        if holds == (op == Eq) {
                            return Some(difference);
                        }
                        // One that is not at its bound is inside it.
                        let least = this.lowest(&difference)?;
                        if this.precondition.interval(&least).0 < 0 {
                            this.compares_axes(&least).then(|| this.needs.push(least))?;
                        }
                        Some(room(&constant(1), 0, &difference))
                    });
                }
            }
            Some(Op::Binary(op, a, b)) if is_index(a) || is_index(b) => {
                let Some((less, gap, more)) = ordered(op, a, b, holds) else { return };
                let Some(limit) = self.conditional(&mut |this| match op {
                    Lt | Le => this.exact(more),
                    _ => this.natural(more),
                }) else {
                    return;
                };
                let Some(mut less) = self.conditional(&mut |this| this.exact(less)) else { return };
                less.needs.extend(limit.needs);
                let least = self.conditional(&mut |this| this.lowest(&less.sum));
                let is_known = least.is_some_and(|it| self.precondition.interval(&it.sum).0 >= 0);
                let floor =
                    (matches!(op, UnsignedLt | UnsignedLe) && !is_known).then(|| less.sum.clone());
                for sum in floor.into_iter().chain([room(&less.sum, gap, &limit.sum)]) {
                    self.learn(&mut |this| {
                        this.needs.extend(less.needs.iter().cloned());
                        Some(sum.clone())
                    });
                }
            }
            _ => {}
        }
    }

    /// Whether it is one array's size less another's. A kernel that finds one's edge by the other's size has them equal.
    fn compares_axes(&mut self, sum: &Polynomial) -> bool {
        let axes = &self.function.axes;
        let sizes: Vec<_> = axes.iter().filter_map(|&reg| self.modular(Value::Reg(reg))).collect();
        sum.terms.len() == 2 && sizes.iter().any(|size| sizes.contains(&size.minus(sum)))
    }

    /// Takes it that some thread gets here, since a launch in which none does has no need of speed.
    pub(super) fn assume_work(&mut self) {
        for fact in self.facts.clone() {
            self.refuel();
            if let Some(most) = self.conditional(&mut |this| {
                let mut atoms = fact.sum.clone();
                atoms.terms.retain(|term| term.0.factors().all(is_atom));
                Some(
                    this.extreme(&fact.sum.minus(&atoms), true)
                        .filter(|it| it.terms.is_empty())?
                        .plus(&atoms, 1),
                )
            }) {
                self.precondition.raise_floor(&most.sum);
            }
        }
    }

    /// Widens the bounds of a block's results by what one jump gives them.
    pub(super) fn pass(&mut self, label: Label, values: &[Value]) {
        for (reg, &value) in self.results[label.index()].clone().into_iter().zip(values) {
            let is_first = !std::mem::replace(&mut self.variables[reg.index()].is_passed, true);
            for is_upper in [false, true] {
                let old = self.variables[reg.index()].bounds[usize::from(is_upper)].take();
                if !self.indices.has(reg) || old.is_none() && !is_first {
                    continue;
                }
                self.refuel();
                self.variables[reg.index()].bounds[usize::from(is_upper)] =
                    self.conditional(&mut |this| {
                        let sum = this.exact(value)?;
                        let new = this.extreme(&sum, is_upper)?;
                        let Some(old) = old.clone() else { return Some(new) };
                        this.needs.extend(old.needs);
                        this.outer(old.sum, new, is_upper)
                    });
            }
        }
    }

    /// Goes into a loop.
    pub(super) fn start(&mut self, repeat: &Loop) {
        self.refuel();
        let counted = self.loops.counted(repeat, self.defs, &self.function.regs);
        let counter = counted.map(|counted| repeat.params[counted.param].0);
        repeat.params.iter().for_each(|param| self.define(param.0));
        let progress = counted.zip(counter).and_then(|(counted, reg)| self.count(&counted, reg));
        for (index, &(reg, first)) in repeat.params.iter().enumerate() {
            if Some(reg) == counter || !self.indices.has(reg) {
                continue;
            }
            self.variables[reg.index()].is_erratic = true;
            let next = self.loops.next(repeat).and_then(|next| self.defs.get(next[index]));
            if matches!(next, Some(Op::Binary(Binary::UnsignedShr, a, Value::Const(_, ..32))) if a == Value::Reg(reg))
            {
                let first = self.conditional(&mut |this| this.natural(first));
                let zero = first.clone().map(|first| Conditional { sum: constant(0), ..first });
                self.variables[reg.index()].bounds = [zero, first];
            } else if let Some(sources) = self.sources(repeat, index) {
                self.variables[reg.index()].bounds = [false, true].map(|is_upper| {
                    self.conditional(&mut |this| {
                        let mut all = None;
                        for &source in &sources {
                            let sum = this.exact(source)?;
                            let bound = this.extreme(&sum, is_upper)?;
                            all = Some(all.map_or(Some(bound.clone()), |all| {
                                this.outer(all, bound, is_upper)
                            })?);
                        }
                        all
                    })
                });
            } else if let Some((step, false)) = self.loops.step(repeat, index, self.defs)
                && let Some(rounds) = &progress
            {
                self.variables[reg.index()].equal = self.conditional(&mut |this| {
                    this.needs.extend(rounds.needs.iter().cloned());
                    modest(
                        product(&this.modular(step)?, &rounds.sum)?.plus(&this.modular(first)?, 1),
                    )
                });
            }
        }
    }

    /// All that a loop's parameter can be, if it is the slot of a hash table, or trades places with another.
    fn sources(&self, repeat: &Loop, param: usize) -> Option<Vec<Value>> {
        let (next, (own, first)) = (self.loops.next(repeat)?, repeat.params[param]);
        if let Some(Op::Binary(Binary::And | Binary::UnsignedRem, ..)) = self.defs.get(next[param])
        {
            return Some(vec![first, next[param]]);
        }
        let other = repeat.params.iter().position(|other| Value::Reg(other.0) == next[param])?;
        (next[other] == Value::Reg(own)).then(|| vec![first, repeat.params[other].1])
    }

    /// Learns that a counter stays on one side of its first value. It gives the number of rounds so far, if the
    /// step is 1.
    fn count(&mut self, counted: &Counted, reg: Reg) -> Option<Conditional> {
        let (sign, is_unit) =
            (if counted.is_down { -1 } else { 1 }, counted.step.bits() == Some(1));
        let mut ends = None;
        let travel = self.conditional(&mut |this| {
            let mut bound =
                |value| if counted.is_signed { this.exact(value) } else { this.natural(value) };
            let (first, end) = (bound(counted.first)?, bound(counted.end)?);
            let step = this.natural(counted.step)?;
            // The farthest that it can get. It must not wrap on the way there.
            let last = end
                .clone()
                .plus(&step, sign)
                .plus(&constant((counted.test != Test::AtMost).into()), -sign);
            if counted.test == Test::Differs {
                this.need(&constant(0).plus(&end.minus(&first), sign))?;
            } else if !is_unit || counted.test == Test::AtMost {
                this.need_within(&last, if counted.is_signed { -SIZE_LIMIT } else { 0 })?;
            }
            let travel = constant(0).plus(&single(reg).minus(&first), sign);
            ends = Some((first, last, step));
            Some(travel)
        })?;
        let (first, last, step) = ends?;
        let with = |sum: Polynomial| Conditional { sum, needs: travel.needs.clone() };
        self.variables[reg.index()].bounds[usize::from(counted.is_down)] =
            Some(with(first.clone()));
        self.variables[reg.index()].bounds[usize::from(!counted.is_down)] =
            if counted.test == Test::Differs {
                Some(with(last.clone()))
            } else if self.precision != Precision::Tight {
                self.conditional(&mut |this| {
                    this.needs.extend(travel.needs.iter().cloned());
                    let (first, last) =
                        (this.extreme(&first, sign > 0)?, this.extreme(&last, sign > 0)?);
                    this.outer(first, last, sign > 0)
                })
            } else {
                None
            };
        if !is_unit && !counted.is_down && first.factors().chain(step.factors()).all(is_atom) {
            self.variables[reg.index()].stride = Some((with(first), step));
        }
        is_unit.then_some(travel)
    }
}
