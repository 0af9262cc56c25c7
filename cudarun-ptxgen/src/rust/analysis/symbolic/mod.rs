//! Proves inequalities about a kernel's integers, given a precondition that the host tests at each launch.
//!
//! An integer becomes a polynomial in *variables*, which differ between threads or rounds, and *atoms*, which the
//! host can compute. Each variable is then replaced by its bounds, the latest first, until only atoms are left.
//! What remains to be shown becomes part of the precondition.
//!
//! ```text
//! if y < h && x < w { check y * w + x < len }
//!
//! len - 1 - y * w - x  >=  len - y * w - w  >=  len - h * w, so the host tests that h * w <= len
//! ```
//!
//! Every register is read as a signed number here, and the polynomials do not wrap. A bound that is too loose is
//! still sound, but it would send launches to the general image, so only bounds that programs usually reach are used.

mod elimination;
mod facts;
mod precondition;
mod sizes;
mod terms;

pub use precondition::Precondition;
pub use sizes::Indices;

use super::{Defs, Loops, Polynomial, Ranges};
use crate::rust::ir::{Binary, End, Function, Kind, Label, Op, Reg, Region, Type, Unary, Value};
use cudarun_ptx::precondition::SIZE_LIMIT;
use facts::{Fact, Variable};

/// The most steps of one proof, and of all.
const FUEL: (u32, u32) = (600, 60_000);

/// A result, with the polynomials in atoms that must not be negative for it to hold.
#[derive(Clone)]
struct Conditional {
    sum: Polynomial,
    needs: Vec<Polynomial>,
}

#[derive(Clone, Copy, PartialEq)]
enum Precision {
    /// Only the bounds that programs usually reach are used.
    Tight,
    /// So is any other, such as the end of a type.
    Loose,
    /// A bound may be a few times too large, if that spares the host some work.
    Rough,
}

pub struct Prover<'a> {
    function: &'a Function,
    defs: &'a Defs,
    loops: &'a Loops,
    pub ranges: &'a Ranges,
    pub indices: &'a Indices,
    precondition: &'a mut Precondition,
    variables: Vec<Variable>,
    defined: u32,
    /// What holds at the present node.
    facts: Vec<Fact>,
    /// If one of these is not negative, no thread comes to the present node.
    skips: Vec<Polynomial>,
    /// Those of the proof that is under way.
    needs: Vec<Polynomial>,
    precision: Precision,
    /// The registers that the jumps to each block set.
    results: Vec<Vec<Reg>>,
    /// For each open block that has one way out, how many facts held at its start, and those added on that way.
    exits: Vec<(Label, usize, Vec<Fact>)>,
    /// Lower bounds that were found under the present facts.
    known: Vec<(Polynomial, Precision, Option<Conditional>)>,
    fuel: (u32, u32),
}

fn constant(number: i64) -> Polynomial {
    Polynomial::constant(Type::I64, number)
}

fn single(reg: Reg) -> Polynomial {
    Polynomial::of(Type::I64, Value::Reg(reg))
}

fn negated(sum: &Polynomial) -> Polynomial {
    constant(0).minus(sum)
}

/// `more - less - gap`, which is not negative if `less + gap <= more`.
fn room(less: &Polynomial, gap: i64, more: &Polynomial) -> Polynomial {
    more.minus(less).plus(&constant(gap), -1)
}

/// `None` if it is so large that further arithmetic on it could wrap.
fn modest(sum: Polynomial) -> Option<Polynomial> {
    (sum.terms.len() <= 24 && magnitude(&sum) < 1 << 50).then_some(sum)
}

fn magnitude(sum: &Polynomial) -> u64 {
    sum.terms.iter().fold(sum.constant.unsigned_abs(), |most, term| most.max(term.1.unsigned_abs()))
}

fn product(a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
    magnitude(a).checked_mul(magnitude(b)).filter(|&most| most < 1 << 50)?;
    modest(a.times(b)?)
}

impl<'a> Prover<'a> {
    /// Offers `ask` each node of the usual path in turn, with a prover that knows what holds there. A loop's
    /// parameters come as nodes that copy them.
    pub fn visit(
        function: &Function,
        precondition: &mut Precondition,
        is_loose: bool,
        ask: &mut dyn FnMut(&mut Prover, &Kind),
    ) {
        let (defs, loops) = (&Defs::of(function), &Loops::of(function));
        let (ranges, indices) = (&Ranges::of(function, defs, loops), &Indices::of(function, defs));
        let mut prover = Prover {
            function,
            defs,
            loops,
            ranges,
            indices,
            precondition,
            variables: vec![Variable::default(); function.regs.len()],
            defined: 0,
            facts: Vec::new(),
            skips: Vec::new(),
            needs: Vec::new(),
            precision: if is_loose { Precision::Loose } else { Precision::Tight },
            results: vec![Vec::new(); function.labels as usize],
            exits: Vec::new(),
            known: Vec::new(),
            fuel: FUEL,
        };
        prover.region(&function.body, ask);
    }

    fn region(&mut self, region: &Region, ask: &mut dyn FnMut(&mut Prover, &Kind)) {
        let outer = self.mark();
        for node in &region.nodes {
            match &node.kind {
                Kind::If { condition, body } => {
                    if !body.nodes.is_empty() || self.passes_index(&body.end) {
                        let before = self.mark();
                        self.enter(*condition, true);
                        self.region(body, ask);
                        self.forget(before);
                    }
                    self.enter(*condition, false);
                    if std::ptr::eq(region, &self.function.body)
                        && body.nodes.is_empty()
                        && matches!(body.end, End::Return)
                    {
                        self.assume_work();
                    }
                }
                Kind::Block { label, results, body } => {
                    self.results[label.index()] = results.clone();
                    self.block(*label, body, ask);
                }
                _ => {}
            }
            node.kind.outputs(&mut |&reg| self.define(reg));
            ask(self, &node.kind);
        }
        match &region.end {
            End::Jump(label, values) => {
                if let Some(exit) = self.exits.iter_mut().find(|exit| exit.0 == *label) {
                    exit.2 = self.facts[exit.1..].to_vec();
                }
                self.pass(*label, values);
            }
            End::Loop(repeat) => {
                self.start(repeat);
                for &(reg, _) in &repeat.params {
                    ask(self, &Kind::Let(reg, Op::copy(Value::Reg(reg))));
                }
                self.region(&repeat.body, ask);
            }
            End::Return | End::Unreachable => {}
        }
        self.forget(outer);
    }

    /// What holds on a block's only way out holds after it. That is how the `else` of `a || b` is reached.
    fn block(&mut self, label: Label, body: &Region, ask: &mut dyn FnMut(&mut Prover, &Kind)) {
        if body.has_loop() || body.jumps_to(label) != 1 {
            return self.region(body, ask);
        }
        self.exits.push((label, self.facts.len(), Vec::new()));
        self.region(body, ask);
        self.facts.extend(self.exits.pop().into_iter().flat_map(|exit| exit.2));
        self.known.clear();
    }

    fn passes_index(&self, end: &End) -> bool {
        match end {
            End::Jump(label, _) => {
                self.results[label.index()].iter().any(|&it| self.indices.has(it))
                    || self.exits.iter().any(|exit| exit.0 == *label)
            }
            End::Loop(_) => true,
            End::Return | End::Unreachable => false,
        }
    }

    /// Runs a step of a proof, and forgets what it needed if it fails.
    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.needs.len();
        let result = step(self);
        if result.is_none() {
            self.needs.truncate(before);
        }
        result
    }

    /// Takes out what was needed for `sum`, from the need at `before` on. Results are built on each other, so
    /// repeats would multiply.
    fn since(&mut self, before: usize, sum: Option<Polynomial>) -> Option<Conditional> {
        let mut needs = Vec::new();
        for need in self.needs.drain(before..) {
            if !needs.contains(&need) {
                needs.push(need);
            }
        }
        Some(Conditional { sum: sum?, needs })
    }

    fn refuel(&mut self) {
        self.fuel.0 = FUEL.0;
    }

    fn burn(&mut self) -> Option<()> {
        self.fuel = (self.fuel.0.checked_sub(1)?, self.fuel.1.checked_sub(1)?);
        Some(())
    }

    /// Adds what a whole proof needs to the precondition, if there is room for it.
    fn conclude(&mut self, proof: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        self.refuel();
        let is_proved = self.attempt(proof).is_some();
        let needs = std::mem::take(&mut self.needs);
        is_proved && self.precondition.require(needs, &self.skips)
    }

    /// Whether the precondition now makes a condition true here.
    pub fn proves(&mut self, condition: Value) -> bool {
        self.conclude(|this| {
            this.show(condition, true)?;
            // The test of its position may keep the spare threads from here in a way that we cannot see.
            let counts_threads = |need: &Polynomial| {
                let is_grid = |atom| this.precondition.is_grid(atom);
                need.constant < 1 << 30
                    && need.terms.iter().any(|term| term.1 < -1 && term.0.factors().any(is_grid))
            };
            (!this.indices.is_guarded(condition) || !this.needs.iter().any(counts_threads))
                .then_some(())
        })
    }

    /// A comparison's value, if that is the same in all launches whose sizes are not huge.
    pub fn decides(&mut self, condition: Value) -> Option<bool> {
        let mut value = None;
        let is_decided =
            self.conclude(|this| this.decide(condition).map(|holds| value = Some(holds)));
        value.filter(|_| is_decided)
    }

    fn decide(&mut self, condition: Value) -> Option<bool> {
        let Op::Binary(op, a, b) = self.defs.get(condition)? else { return None };
        self.function.type_of(a).is_integer().then_some(())?;
        let (less, gap, more) = facts::ordered(op, a, b, true)?;
        self.attempt(|this| {
            let before = this.needs.len();
            let mut side = |value| {
                if matches!(op, Binary::Lt | Binary::Le) {
                    this.exact(value)
                } else {
                    this.natural(value)
                }
            };
            let room = room(&side(less)?, gap, &side(more)?);
            let mut is_natural = |sum: &Polynomial| {
                this.attempt(|this| {
                    this.lowest(sum).filter(|least| this.precondition.interval(least).0 >= 0)
                })
                .is_some()
            };
            let holds = is_natural(&room)
                || !is_natural(&negated(&room).plus(&constant(1), -1)).then_some(true)?;
            this.needs[before..].iter().all(|need| need.constant > 1 << 30).then_some(holds)
        })
    }

    /// Whether it now keeps an integer between zero and [`SIZE_LIMIT`] here.
    pub fn proves_small(&mut self, value: Value) -> bool {
        self.conclude(|this| {
            let sum = this.modular(value)?;
            this.need_within(&sum, 0)
        })
    }

    /// The same for an `I32` that is computed, without wrapping, as [`spelt`] takes it apart.
    pub fn proves_exact(&mut self, value: Value, is_signed: bool) -> bool {
        self.conclude(|this| {
            let sum = this.unwrapped(value, MAX_SPELLING)?;
            this.need_within(&sum, if is_signed { -SIZE_LIMIT } else { 0 })
        })
    }

    fn unwrapped(&mut self, value: Value, depth: u32) -> Option<Polynomial> {
        let Some((op, a, b)) = spelt(self.defs, value, depth) else { return self.exact(value) };
        let (a, b) = (self.unwrapped(a, depth - 1)?, self.unwrapped(b, depth - 1)?);
        match op {
            Binary::Mul => product(&a, &b),
            _ => modest(a.plus(&b, if op == Binary::Add { 1 } else { -1 })),
        }
    }

    fn need_within(&mut self, sum: &Polynomial, least: i64) -> Option<()> {
        let before = self.precision;
        self.precision = if least == 0 { Precision::Loose } else { Precision::Rough };
        let is_above = self.need(&room(&constant(least), 0, sum));
        self.precision = Precision::Rough;
        let fits = is_above.and_then(|()| self.need(&room(sum, 1, &constant(SIZE_LIMIT))));
        self.precision = before;
        fits
    }

    fn show(&mut self, condition: Value, holds: bool) -> Option<()> {
        use Binary::*;
        self.burn()?;
        let is_order = matches!(
            self.defs.get(condition),
            Some(Op::Binary(Lt | Le | UnsignedLt | UnsignedLe | Ne, ..))
        );
        if let Some(flag) =
            self.attempt(|this| (!is_order || !holds).then(|| this.flag(condition))?)
        {
            let need = if holds { room(&constant(1), 0, &flag) } else { negated(&flag) };
            let (low, high) = self.precondition.interval(&need);
            return (high >= 0).then(|| self.needs.extend((low < 0).then_some(need)));
        }
        match self.defs.get(condition)? {
            Op::Unary(Unary::Not, a) => self.show(a, !holds),
            Op::Binary(op @ (And | Or), a, b) if holds == (op == And) => {
                self.show(a, holds).and_then(|()| self.show(b, holds))
            }
            Op::Binary(And | Or, a, b) => {
                let before = self.mark();
                self.assume(a, !holds);
                let second = self.attempt(|this| this.show(b, holds));
                self.forget(before);
                second.or_else(|| self.show(a, holds))
            }
            Op::Binary(op @ (Eq | Ne), a, b) if self.function.type_of(a).is_integer() => {
                let (a, b) = (self.exact(a)?, self.exact(b)?);
                if holds == (op == Eq) {
                    return self.demand(&a.minus(&b)).and_then(|()| self.demand(&b.minus(&a)));
                }
                self.attempt(|this| this.demand(&room(&b, 1, &a)))
                    .or_else(|| self.demand(&room(&a, 1, &b)))
            }
            Op::Binary(op, a, b) if self.function.type_of(a).is_integer() => {
                let (less, gap, more) = facts::ordered(op, a, b, holds)?;
                // Between zero and the limit, a sum is itself whatever wrapped on the way.
                let is_signed = matches!(op, Lt | Le);
                let more = self.exact(more)?;
                let less = if is_signed { self.exact(less) } else { self.modular(less) }?;
                if !is_signed {
                    self.demand(&less)?;
                }
                self.demand(&room(&less, gap, &more))
            }
            _ => None,
        }
    }
}

/// How deep [`spelt`] goes.
pub const MAX_SPELLING: u32 = 6;

/// The sum, difference or product that defines an `I32`.
pub fn spelt(defs: &Defs, value: Value, depth: u32) -> Option<(Binary, Value, Value)> {
    match defs.get(value).filter(|_| depth > 0)? {
        Op::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul), a, b) => Some((op, a, b)),
        Op::Binary(Binary::Shl, a, Value::Const(_, shift @ ..31)) => {
            Some((Binary::Mul, a, Value::i32(1 << shift)))
        }
        _ => None,
    }
}
