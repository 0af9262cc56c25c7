//! Finds a lower bound for a polynomial, by putting each variable's own bounds in its place.

use super::precondition::{Atom, is_atom};
use super::{
    Conditional, Precision, Prover, constant, magnitude, modest, negated, product, room, single,
};
use crate::rust::analysis::{Monomial, Polynomial};
use crate::rust::ir::intrinsic::Bounds;
use crate::rust::ir::{Binary, Op, Reg, Type, Value};

/// How many of the latest facts about a variable are tried.
const MAX_FACTS: usize = 3;

/// A larger factor of a size is likely to come from the end of a type.
const MAX_FACTOR: u64 = 1 << 17;

impl Prover<'_> {
    /// Has the proof need that `sum` not be negative, which the kernel itself asks for.
    pub(super) fn demand(&mut self, sum: &Polynomial) -> Option<()> {
        // Unless it would hold only with sizes of zero.
        self.need_if(sum, &|least| least.constant > 0 || least.terms.iter().any(|term| term.1 > 0))
    }

    /// The same for a step of the proof. The kernel may well be right without it, as with `x + k - radius`, so it has
    /// to be likely.
    pub(super) fn need(&mut self, sum: &Polynomial) -> Option<()> {
        let is_size = sum.factors().all(is_atom) && self.precision == Precision::Tight;
        self.need_if(sum, &|least| {
            let gains = least.terms.iter().filter(|term| term.1 > 0).count();
            // Sizes seldom make up for the end of a type.
            let is_gained = gains == least.terms.len() && least.constant > -(1 << 30);
            least.constant > 1 << 20 || is_gained || is_size && gains > 0
        })
    }

    fn need_if(&mut self, sum: &Polynomial, is_likely: &dyn Fn(&Polynomial) -> bool) -> Option<()> {
        let mut least = self.lowest(sum)?;
        let (low, high) = self.precondition.interval(&least);
        if low >= 0 {
            return Some(());
        }
        if self.precondition.ensures(&least) {
            return Some(());
        }
        if self.precision == Precision::Rough && least.constant > 1 << 30 {
            // Without its gains, it is more likely to follow from another.
            let is_natural = |reg| self.precondition.interval(&single(reg)).0 >= 0;
            least.terms.retain(|term| term.1 < 0 || !term.0.factors().all(is_natural));
        }
        let is_modest = |&(monomial, by): &(Monomial, i64)| {
            by.unsigned_abs() < MAX_FACTOR
                || self.precision == Precision::Tight
                || monomial.factors().any(|it| self.precondition.is_grid(it))
        };
        (high >= 0 && least.terms.iter().all(is_modest) && is_likely(&least))
            .then(|| self.needs.push(least))
    }

    /// An upper or a lower bound, in atoms.
    pub(super) fn extreme(&mut self, sum: &Polynomial, is_upper: bool) -> Option<Polynomial> {
        if is_upper { self.lowest(&negated(sum)).map(|it| negated(&it)) } else { self.lowest(sum) }
    }

    /// The bound that covers both.
    pub(super) fn outer(
        &mut self,
        a: Polynomial,
        b: Polynomial,
        is_upper: bool,
    ) -> Option<Polynomial> {
        let is_natural = |reg| self.precondition.interval(&single(reg)).0 >= 0;
        if self.precision == Precision::Rough && a.factors().chain(b.factors()).all(is_natural) {
            // Each term goes to its own extreme.
            let (mut more, sign) = (b.minus(&a), if is_upper { 1 } else { -1 });
            more.terms.retain(|term| term.1 * sign > 0);
            more.constant = (more.constant * sign).max(0) * sign;
            return modest(a.plus(&more, 1));
        }
        if is_upper {
            return modest(self.precondition.atom(Atom::Max(a, b)));
        }
        let least = self.precondition.atom(Atom::Min(a.clone(), b.clone()));
        // A constant that is not negative serves as well, and the host need not compute it.
        match self.precondition.interval(&least).0 {
            low @ 0..=64 if least != a && least != b => Some(constant(low as i64)),
            _ => modest(least),
        }
    }

    pub(super) fn lowest(&mut self, sum: &Polynomial) -> Option<Polynomial> {
        let variables = sum.factors().filter(|&reg| !is_atom(reg));
        let Some(latest) = variables.max_by_key(|reg| self.variables[reg.index()].order) else {
            return Some(sum.clone());
        };
        self.burn()?;
        // The copies of an unrolled loop differ only in their constants.
        let shape = Polynomial { constant: 0, ..sum.clone() };
        let known =
            self.known.iter().rev().find(|known| known.0 == shape && known.1 == self.precision);
        let found = known.map(|known| known.2.clone()).unwrap_or_else(|| {
            let before = self.needs.len();
            let least = self.eliminate(&shape, latest);
            let found = self.since(before, least);
            self.known.push((shape, self.precision, found.clone()));
            found
        })?;
        self.needs.extend(found.needs);
        modest(found.sum.plus(&constant(sum.constant), 1))
    }

    fn eliminate(&mut self, sum: &Polynomial, variable: Reg) -> Option<Polynomial> {
        let (weight, order) = (sum.divide(variable).0, self.variables[variable.index()].order);
        let is_upper = !leans_positive(&weight);
        let has =
            |sum: &Polynomial, reg: Reg| is_atom(reg) || sum.factors().any(|other| other == reg);
        // A fact fits if its other variables are here too, so that they cancel.
        let (mut fitting, mut others) = (Vec::new(), Vec::new());
        for fact in self.facts.iter().rev().filter(|fact| has(&fact.sum, variable)) {
            let is_rough = is_upper
                && self.precision == Precision::Tight
                && !sum.factors().all(|reg| has(&fact.sum, reg));
            let is_usable = fact.sum.factors().filter(|&reg| !is_atom(reg)).all(|reg| {
                let own = &self.variables[reg.index()];
                own.order <= order && !(own.is_erratic && is_rough)
            });
            let scale = weight.exact_quotient(&fact.sum.divide(variable).0);
            if let Some(scale) = scale.filter(|scale| is_usable && leans_positive(scale)) {
                let fits = fact.sum.factors().all(|reg| has(sum, reg));
                if fits { &mut fitting } else { &mut others }.push((fact.clone(), scale));
            }
        }
        let mut best = self.by_facts(sum, fitting);
        // A lower bound of the variable's own seldom costs the host anything.
        if best.is_none() || !is_upper {
            let scale = if is_upper { negated(&weight) } else { weight };
            for choice in 0..2 {
                best = self.better(best, &mut |this| {
                    let fact = this.bound(variable, is_upper, choice)?.minus(&single(variable));
                    this.subtract(sum, &scale, &if is_upper { fact } else { negated(&fact) })
                });
            }
        }
        if best.is_some() && self.precision != Precision::Rough {
            return best;
        }
        self.better(best, &mut |this| this.by_facts(sum, std::mem::take(&mut others)))
    }

    fn by_facts(
        &mut self,
        sum: &Polynomial,
        facts: Vec<(Conditional, Polynomial)>,
    ) -> Option<Polynomial> {
        let mut best = None;
        for (fact, scale) in facts.iter().take(MAX_FACTS) {
            best = self.better(best, &mut |this| {
                this.needs.extend(fact.needs.iter().cloned());
                this.subtract(sum, scale, &fact.sum)
            });
        }
        best
    }

    /// The greater of two lower bounds.
    fn better(
        &mut self,
        old: Option<Polynomial>,
        find: &mut dyn FnMut(&mut Self) -> Option<Polynomial>,
    ) -> Option<Polynomial> {
        if self.precision == Precision::Rough {
            // Any will do, unless it comes from the end of a type.
            let is_near = |sum: &Polynomial| magnitude(sum) < MAX_FACTOR;
            if old.as_ref().is_some_and(is_near) {
                return old;
            }
            let new = self.attempt(find);
            return if new.as_ref().is_some_and(is_near) { new } else { old.or(new) };
        }
        match (old, self.attempt(find)) {
            (Some(old), Some(new)) => modest(self.precondition.atom(Atom::Max(old, new))),
            (old, new) => old.or(new),
        }
    }

    /// A lower bound for `sum`, given that `fact` is not negative.
    fn subtract(
        &mut self,
        sum: &Polynomial,
        scale: &Polynomial,
        fact: &Polynomial,
    ) -> Option<Polynomial> {
        self.need(scale)?;
        self.lowest(&modest(sum.minus(&product(scale, fact)?))?)
    }

    /// What a variable's definition says of it. A minimum has two upper bounds, which `choice` picks from.
    fn bound(&mut self, variable: Reg, is_upper: bool, choice: usize) -> Option<Polynomial> {
        use Binary::*;
        let op = self.defs.get(Value::Reg(variable));
        match op {
            Some(Op::Binary(op @ (Min | Max), a, b)) if (op == Min) == is_upper => {
                return self.exact([a, b][choice]);
            }
            Some(Op::Binary(UnsignedMin, a, b)) if is_upper => return self.natural([a, b][choice]),
            Some(Op::Binary(UnsignedMax, a, b)) if !is_upper => {
                return self
                    .natural(a)
                    .zip(self.natural(b))
                    .map(|both| <[_; 2]>::from(both)[choice].clone());
            }
            _ if choice > 0 => return None,
            _ => {}
        }
        let own = &self.variables[variable.index()];
        if let Some(bound) = own.bounds[usize::from(is_upper)].clone() {
            self.needs.extend(bound.needs);
            return Some(bound.sum);
        }
        let range = self.ranges.known(variable).range;
        let is_natural = range.is_natural(self.function.regs[variable.index()]);
        let defined = op.and_then(|op| self.attempt(|this| this.by_operation(op, is_upper)));
        // Data seldom reaches the end of its type, but a few bits that are picked from it do.
        let is_picked = matches!(op, Some(Op::Binary(And | UnsignedShr, ..) | Op::Intrinsic(..)))
            && range.high < 1 << 12;
        defined.or_else(|| {
            if !is_natural
                && self.precision == Precision::Rough
                && self.function.regs[variable.index()] == Type::I32
            {
                let shift = if let Some(Op::Binary(Shr, _, Value::Const(_, shift @ ..32))) = op {
                    shift
                } else {
                    0
                };
                return Some(constant(
                    i64::from(if is_upper { i32::MAX } else { i32::MIN }) >> shift,
                ));
            }
            (is_natural && (!is_upper || self.precision != Precision::Tight || is_picked))
                .then_some(())?;
            modest(constant(if is_upper { range.high } else { range.low } as i64))
        })
    }

    fn by_operation(&mut self, op: Op, is_upper: bool) -> Option<Polynomial> {
        use Binary::*;
        let below = |sum: Polynomial| room(&constant(1), 0, &sum);
        match op {
            Op::Intrinsic(intrinsic, _) if is_upper => match intrinsic.row().bounds {
                Bounds::BelowGrid(axis) => {
                    Some(below(self.precondition.atom(Atom::Grid(axis as u8))))
                }
                Bounds::BelowBlock(axis) if self.function.block.is_none() => {
                    Some(below(self.precondition.atom(Atom::Block(axis as u8))))
                }
                _ => None,
            },
            Op::Select(which, a, b) => {
                if let Some(holds) = self.decide(which) {
                    return self.exact(if holds { a } else { b });
                }
                let [a, b] = [(a, true), (b, false)].map(|(value, holds)| {
                    let before = self.mark();
                    self.assume(which, holds);
                    let bound = self.exact(value).and_then(|sum| self.extreme(&sum, is_upper));
                    self.forget(before);
                    bound
                });
                self.outer(a?, b?, is_upper)
            }
            Op::Binary(op @ (Min | Max | UnsignedMin | UnsignedMax), a, b) => {
                let [a, b] = [a, b].map(|value| {
                    let sum = if matches!(op, Min | Max) {
                        self.exact(value)
                    } else {
                        self.natural(value)
                    };
                    self.extreme(&sum?, is_upper)
                });
                match (a, b) {
                    (Some(a), Some(b)) => self.outer(a, b, is_upper),
                    (a, b) => a.or(b).filter(|_| op == UnsignedMin).map(|_| constant(0)),
                }
            }
            Op::Binary(op @ (Div | UnsignedDiv | Shr | UnsignedShr), a, b) => {
                let by =
                    if matches!(op, Div | UnsignedDiv) { self.divisor(b) } else { self.power(b) }?;
                let sum = self.natural(a)?;
                let bound = self.extreme(&sum, is_upper)?;
                modest(self.precondition.atom(Atom::Div(bound, by)))
            }
            Op::Binary(op @ (Rem | UnsignedRem), a, b) => {
                let most = below(self.divisor(b)?);
                let is_natural = !is_upper && (op == UnsignedRem || self.natural(a).is_some());
                Some(if is_upper {
                    most
                } else if is_natural {
                    constant(0)
                } else {
                    negated(&most)
                })
            }
            Op::Binary(And, a, b) => {
                let mask = self.attempt(|this| this.on_host(b)).or_else(|| self.on_host(a))?;
                self.need(&mask)?;
                // A wide mask cuts off a type, and says little of the value.
                let is_wide = mask.constant >= 0xffff && self.precision == Precision::Tight;
                if is_upper { (!is_wide).then_some(mask) } else { Some(constant(0)) }
            }
            _ => None,
        }
    }
}

/// Whether its term of the highest degree is.
fn leans_positive(sum: &Polynomial) -> bool {
    let leading = sum.terms.iter().max_by_key(|term| (term.0.factors().count(), term.1));
    leading.map_or(sum.constant, |term| term.1) > 0
}
