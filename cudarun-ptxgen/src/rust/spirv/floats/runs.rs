//! Keeps `mul_add` quick on a device that [takes subnormals for zero there](quirk::FLUSHING_FMA).
//!
//! If both factors are zero or at least 2^-40, the product is a multiple of 2^-126. Added to another such multiple it
//! gives a third, and none of those is subnormal. So a straight *run* of code needs one test for each value that enters
//! it, and none for each sum. It is done again with care if a test fails.
//!
//! ```text
//! before               after
//! s = fma(a, b, 0)     s = fma(a, b, 0);  t = fma(a, c, s)
//! t = fma(a, c, s)     if min(|a|, |b|, |c|) < 2^-40 && one that is so small is not 0 {
//!                          s = careful_fma(a, b, 0);  t = careful_fma(a, c, s)
//!                      }
//! ```

use std::collections::{BTreeMap, HashMap, HashSet};

use cudarun_ptx::spirv::quirk;
use spirv::{GlslStd450Op as Glsl, Op as Code};

use super::grain::{self, NORMAL};
use crate::rust::ir::{Function, Intrinsic, Kind, Op, Reg, Type, Value};
use crate::rust::spirv::value::Val;
use crate::rust::spirv::writer::Writer;

/// The grain that a factor is tested for.
const FACTOR: i32 = NORMAL / 2;
/// What enters a run stays in a register until its end.
const MAX_INPUTS: usize = 48;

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
    /// The operations that may have to be done again, and how often each one's result is used among them.
    ops: Vec<(Reg, Op)>,
    results: HashMap<Reg, u32>,
    inputs: HashSet<Reg>,
    /// The grain that each must have.
    tests: BTreeMap<Reg, i32>,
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

    fn test(&mut self, value: Value, grain: i32) {
        if let Some(reg) = value.reg().filter(|_| self.tested(value) < grain) {
            self.tested.insert(reg, grain);
            self.run.tests.insert(reg, grain);
            self.run.inputs.insert(reg);
        }
    }

    /// Takes in the next operation. It says whether that needs no care for subnormals.
    fn add(&mut self, to: Reg, op: Op, is_single: bool) -> bool {
        let (mut is_safe, mut is_doubtful) = (true, false);
        if let Op::Intrinsic(Intrinsic::Fma, [a, b, c]) = op
            && is_single
            && !grain::is_normal(op, |it| self.sure(it))
        {
            self.test(c, NORMAL);
            for factor in if self.tested(a) <= self.tested(b) { [a, b] } else { [b, a] } {
                if !grain::is_normal(op, |it| self.tested(it)) {
                    self.test(factor, FACTOR);
                }
            }
            // No test helps with a constant that is too fine.
            (is_safe, is_doubtful) = (grain::is_normal(op, |it| self.tested(it)), true);
        }
        if is_single {
            self.sure.insert(to, grain::of(op, |it| self.sure(it)));
            self.tested.insert(to, grain::of(op, |it| self.tested(it)));
        }
        op.inputs(&mut |value| is_doubtful |= self.is_doubtful(value));
        if is_doubtful {
            let Run { ops, results, inputs, .. } = &mut self.run;
            op.inputs(&mut |value| {
                let Some(reg) = value.reg() else { return };
                match results.get_mut(&reg) {
                    Some(count) => *count += 1,
                    None => _ = inputs.insert(reg),
                }
            });
            ops.push((to, op));
            results.insert(to, 0);
        }
        is_safe
    }

    fn is_doubtful(&self, value: &Value) -> bool {
        value.reg().is_some_and(|reg| self.run.results.contains_key(&reg))
    }
}

impl<'a> Writer<'a> {
    /// It comes before each node.
    pub fn extend_run(&self, kind: &Kind) {
        let Some(runs) = &self.floats.runs else { return };
        let mut must_end = runs.borrow().run.inputs.len() >= MAX_INPUTS;
        match *kind {
            Kind::Let(to, op) => {
                if must_end {
                    self.end_run();
                }
                let is_single = self.function.regs[to.index()] == Type::F32;
                self.floats.may_flush.set(runs.borrow_mut().add(to, op, is_single));
            }
            _ if kind.body().is_some() => self.end_runs(),
            _ => {
                kind.inputs(&mut |value| must_end |= runs.borrow().is_doubtful(value));
                if must_end {
                    self.end_run();
                }
            }
        }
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
        let Run { ops, results, tests, .. } = std::mem::take(&mut runs.run);
        if ops.is_empty() || !out.is_open() {
            return;
        }
        // A number of at least this size has the grain.
        let least = |grain: i32| self.float(Type::F32, 2f64.powi(grain + 23));
        let no = out.constant(Type::Bool, 0);
        let had_failed = runs.has_failed.unwrap_or(no);
        let mut is_suspect = had_failed;
        for grain in [FACTOR, NORMAL] {
            let regs = tests.iter().filter(|test| *test.1 == grain).map(|test| *test.0);
            let sizes = regs.map(|reg| out.glsl(Glsl::FAbs, &[self.register(reg)]));
            if let Some(smallest) = sizes.reduce(|a, b| out.glsl(Glsl::NMin, &[a, b])) {
                is_suspect = is_suspect | smallest.test(Code::FOrdLessThan, least(grain));
            }
        }
        let quick: Vec<_> = ops.iter().map(|&(reg, _)| (reg, self.register(reg))).collect();
        // The writer may look through an address to the integers that it was made of.
        let outlives = |&&(reg, value): &&(Reg, Val<'a>)| {
            runs.uses[reg.index()] > results[&reg] || !value.ty.is_float()
        };
        let kept: Vec<_> =
            quick.iter().filter(outlives).map(|&(reg, it)| (reg, out.variable(it.ty))).collect();
        let keep = || kept.iter().for_each(|&(reg, variable)| variable.set(self.register(reg)));
        let has_failed = out.variable(Type::Bool);
        has_failed.set(no);
        keep();
        out.when(is_suspect & self.has_quirk(quirk::FLUSHING_FMA), || {
            // Doubling drops the sign, and then zero wraps around.
            let key = |value: Val<'a>| (value.bits() << 1) - 1;
            let fails = tests.iter().fold(had_failed, |fails, (&reg, &grain)| {
                fails | key(self.register(reg)).below(key(least(grain)))
            });
            has_failed.set(fails);
            out.when(fails, || {
                self.floats.may_flush.set(false);
                ops.iter().for_each(|&(reg, op)| self.statement(&Kind::Let(reg, op)));
                keep();
            });
        });
        quick.iter().for_each(|&(reg, value)| self.define(reg, value));
        kept.iter().for_each(|&(reg, variable)| self.define(reg, variable.get()));
        runs.has_failed = Some(has_failed.get());
    }
}
