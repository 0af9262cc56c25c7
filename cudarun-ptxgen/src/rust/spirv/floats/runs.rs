//! Keeps `mul_add` quick on a device that [takes subnormals for zero there](quirk::FLUSHING_FMA).
//!
//! If both factors are zero or at least 2^-40, the product is a multiple of 2^-126. Added to another such multiple it
//! gives a third, and none of those is subnormal. So a straight *run* of code needs one test for each value that enters
//! it, and none for each sum. If a test fails, the run takes care over each sum.
//!
//! ```text
//! before               after
//! s = fma(a, b, 0)     if min(|a|, |b|, |c|) < 2^-40 && one that is so small is not 0 {
//! t = fma(a, c, s)         s = careful_fma(a, b, 0);  t = careful_fma(a, c, s)
//!                      } else { the same as before }
//! ```
//!
//! Where a run must test one of its own results, the quick way comes first, and the careful one does all again.

use std::collections::{BTreeMap, HashMap, VecDeque};

use cudarun_ptx::spirv::quirk;
use spirv::{GlslStd450Op as Glsl, Op as Code};

use super::grain::{self, NORMAL};
use crate::rust::ir::{Function, Intrinsic, Kind, Op, Reg, Type, Value};
use crate::rust::spirv::value::Val;
use crate::rust::spirv::writer::Writer;

/// The grain that a factor is tested for.
const FACTOR: i32 = NORMAL / 2;
/// What enters a run holds a register until its end. So does what it adds to, if it may be done again.
const MAX_HELD: usize = 16;
const MAX_HELD_TO_REPEAT: usize = 32;

pub struct Runs<'a> {
    /// How often each register is used.
    uses: Vec<u32>,
    /// The grains that hold with no test, and those that hold unless a test has failed.
    sure: HashMap<Reg, i32>,
    tested: HashMap<Reg, i32>,
    /// Whether one has in an earlier run of this straight code.
    has_failed: Option<Val<'a>>,
    run: Run,
}

#[derive(Default)]
struct Run {
    /// The operations that wait to be written, each with whether it may flush if the tests pass.
    ops: Vec<(Reg, Op, bool)>,
    /// How often each one's result is used among them.
    results: HashMap<Reg, u32>,
    /// The other registers that they use, and whether only as what a product is added to.
    inputs: HashMap<Reg, bool>,
    /// The grain that each must have.
    tests: BTreeMap<Reg, i32>,
}

impl Run {
    fn gives(&self, value: Value) -> bool {
        value.reg().is_some_and(|reg| self.results.contains_key(&reg))
    }

    fn tests_itself(&self) -> bool {
        self.tests.keys().any(|reg| self.results.contains_key(reg))
    }

    /// Whether it had better end than take in an operation with these tests.
    fn is_full(&self, op: Op, tests: &[(Reg, i32)]) -> bool {
        if self.tests_itself() || tests.iter().any(|test| self.results.contains_key(&test.0)) {
            return self.inputs.len() + self.tests.len() / 2 >= MAX_HELD_TO_REPEAT;
        }
        let is_new = |it: Value| {
            it.reg().is_some_and(|reg| !self.inputs.contains_key(&reg) && !self.gives(it))
        };
        matches!(op, Op::Intrinsic(Intrinsic::Fma, [a, b, _]) if is_new(a) || is_new(b))
            && self.inputs.values().filter(|is_addend| !**is_addend).count() >= MAX_HELD
    }

    fn push(&mut self, to: Reg, op: Op, may_flush: bool) {
        let (is_fma, mut place) = (matches!(op, Op::Intrinsic(Intrinsic::Fma, _)), 0);
        op.inputs(&mut |value| {
            place += 1;
            let Some(reg) = value.reg() else { return };
            match self.results.get_mut(&reg) {
                Some(count) => *count += 1,
                None => *self.inputs.entry(reg).or_insert(true) &= is_fma && place == 3,
            }
        });
        self.ops.push((to, op, may_flush));
        self.results.insert(to, 0);
    }
}

impl Runs<'_> {
    pub fn of(function: &Function) -> Self {
        let mut uses = vec![0; function.regs.len()];
        function
            .body
            .inputs(&mut |value| value.reg().into_iter().for_each(|it| uses[it.index()] += 1));
        let (sure, tested, run) = Default::default();
        Self { uses, sure, tested, has_failed: None, run }
    }

    fn sure(&self, value: Value) -> i32 {
        let known = value.reg().and_then(|reg| self.sure.get(&reg).copied());
        known.or(value.bits().map(grain::of_constant)).unwrap_or(grain::ANY)
    }

    fn tested(&self, value: Value) -> i32 {
        let known = value.reg().and_then(|reg| self.tested.get(&reg).copied());
        self.sure(value).max(known.unwrap_or(grain::ANY))
    }

    /// The tests that make a `mul_add` safe. `None` means that none do, as a constant is too fine.
    fn tests_for(&self, op: Op, [a, b, c]: [Value; 3]) -> Option<Vec<(Reg, i32)>> {
        let mut tests: Vec<(Reg, i32)> = Vec::new();
        let grain = |tests: &[(Reg, i32)], value| {
            let own = tests.iter().filter(|test| Value::Reg(test.0) == value);
            own.fold(self.tested(value), |grain, test| grain.max(test.1))
        };
        let [finer, coarser] = if self.tested(a) <= self.tested(b) { [a, b] } else { [b, a] };
        for (value, needed) in [(c, NORMAL), (finer, FACTOR), (coarser, FACTOR)] {
            if !grain::is_normal(op, |it| grain(&tests, it)) && grain(&tests, value) < needed {
                tests.extend(value.reg().map(|reg| (reg, needed)));
            }
        }
        grain::is_normal(op, |it| grain(&tests, it)).then_some(tests)
    }
}

impl<'a> Writer<'a> {
    /// It comes before each node, and says whether that has been put off until the run's end.
    pub fn joins_run(&self, kind: &Kind) -> bool {
        let Some(runs) = &self.floats.runs else { return false };
        let has_input_from_run = || {
            let mut found = false;
            kind.inputs(&mut |&value| found |= runs.borrow().run.gives(value));
            found
        };
        let Kind::Let(to, op) = *kind else {
            if kind.body().is_some() {
                self.end_runs();
            } else if has_input_from_run() {
                self.end_run();
            }
            return false;
        };
        let is_single = self.function.regs[to.index()] == Type::F32;
        let (mut tests, mut may_flush, mut is_doubtful) = (Vec::new(), true, false);
        if let Op::Intrinsic(Intrinsic::Fma, operands) = op
            && is_single
            && !grain::is_normal(op, |it| runs.borrow().sure(it))
        {
            let found = runs.borrow().tests_for(op, operands);
            (may_flush, is_doubtful) = (found.is_some(), found.is_some());
            tests = found.unwrap_or_default();
            if runs.borrow().run.is_full(op, &tests) {
                self.end_run();
            }
        }
        is_doubtful |= has_input_from_run();
        let runs = &mut *runs.borrow_mut();
        runs.tested.extend(tests.iter().copied());
        runs.run.tests.extend(tests);
        if is_single {
            runs.sure.insert(to, grain::of(op, |it| runs.sure(it)));
            runs.tested.insert(to, grain::of(op, |it| runs.tested(it)));
        }
        if is_doubtful {
            runs.run.push(to, op, may_flush);
        }
        self.floats.may_flush.set(may_flush);
        is_doubtful
    }

    /// It comes where straight code ends. What follows relies on no test so far.
    pub fn end_runs(&self) {
        let Some(runs) = &self.floats.runs else { return };
        self.end_run();
        let mut runs = runs.borrow_mut();
        runs.tested.clear();
        runs.has_failed = None;
    }

    fn end_run(&self) {
        let Some(runs) = &self.floats.runs else { return };
        let (out, mut runs) = (self.out, runs.borrow_mut());
        let run = std::mem::take(&mut runs.run);
        if run.ops.is_empty() || !out.is_open() {
            return;
        }
        // The writer may look through an address to the integers that it was made of.
        let outlives = |reg: &Reg| {
            runs.uses[reg.index()] > run.results[reg] || !self.function.regs[reg.index()].is_float()
        };
        let kept = run.ops.iter().map(|op| op.0).filter(outlives);
        let kept: Vec<_> = kept.map(|reg| (reg, out.variable(self.held_type(reg)))).collect();
        let write = |is_quick: bool| {
            for &(reg, op, may_flush) in &run.ops {
                self.floats.may_flush.set(is_quick && may_flush);
                self.statement(&Kind::Let(reg, op));
            }
            kept.iter().for_each(|&(reg, variable)| variable.set(self.register(reg)));
        };
        let fails = if run.tests_itself() {
            write(true);
            self.fails(&run.tests, runs.has_failed, |fails| out.when(fails, || write(false)))
        } else {
            let fails = self.fails(&run.tests, runs.has_failed, |_| {});
            out.either(fails, || write(false), || write(true));
            fails
        };
        kept.iter().for_each(|&(reg, variable)| self.define(reg, variable.get()));
        runs.has_failed = Some(fails);
    }

    /// Whether a test fails. Zeros pass, but take a second look, so that each other value takes one instruction.
    /// `then` is written after that look, and is given its answer.
    fn fails(
        &self,
        tests: &BTreeMap<Reg, i32>,
        had_failed: Option<Val<'a>>,
        then: impl FnOnce(Val<'a>),
    ) -> Val<'a> {
        let (out, no) = (self.out, self.out.constant(Type::Bool, 0));
        // A number of at least this size has the grain.
        let least = |grain: i32| self.float(Type::F32, 2f64.powi(grain + 23));
        let mut is_suspect = had_failed.unwrap_or(no);
        for grain in [FACTOR, NORMAL] {
            let regs = tests.iter().filter(|test| *test.1 == grain).map(|test| *test.0);
            let mut sizes: VecDeque<_> =
                regs.map(|reg| out.glsl(Glsl::FAbs, &[self.register(reg)])).collect();
            while let Some(first) = sizes.pop_front() {
                match sizes.pop_front() {
                    Some(second) => sizes.push_back(out.glsl(Glsl::NMin, &[first, second])),
                    None => is_suspect = is_suspect | first.test(Code::FOrdLessThan, least(grain)),
                }
            }
        }
        let fails = out.variable(Type::Bool);
        fails.set(no);
        out.when(is_suspect & self.has_quirk(quirk::FLUSHING_FMA), || {
            // Doubling drops the sign, and then zero wraps around.
            let key = |value: Val<'a>| (value.bits() << 1) - 1;
            fails.set(tests.iter().fold(had_failed.unwrap_or(no), |fails, (&reg, &grain)| {
                fails | key(self.register(reg)).below(key(least(grain)))
            }));
            then(fails.get());
        });
        fails.get()
    }
}
