//! A precondition must rule out every launch in which a check that it replaces would fail.
//!
//! The kernels here are nests of branches and loops around indices such as people write, in every width and sign.
//! Each launch gets the shortest buffer that it can do with, and one that is an element shorter.

use cudarun::EmulatorOptions;
use cudarun_ptxgen::rust::backend::PASSES;
use cudarun_ptxgen::rust::ir::{
    Binary, Cell, End, Function, Intrinsic, Kind, Op, Type, Unary, Value,
};
use cudarun_tests::random::Random;

use crate::build::Build;
use crate::random::seeds;
use crate::run::{Compiled, Inputs, Outcome};

const LONGEST: usize = 3000;

struct Nest {
    build: Build,
    random: Random,
    /// What differs between threads or rounds, and is in scope.
    moving: Vec<Value>,
    fixed: Vec<Value>,
}

impl Nest {
    fn convert(&mut self, value: Value, ty: Type) -> Value {
        match (self.build.type_of(value), ty) {
            (own, ty) if own == ty => value,
            (_, Type::I32) => self.build.unary(Unary::Truncate, value),
            _ => {
                self.build.unary(*self.random.pick(&[Unary::ZeroExtend, Unary::SignExtend]), value)
            }
        }
    }

    fn constant(&mut self, ty: Type) -> Value {
        Value::new(ty, *self.random.pick(&[0, 1, 1, 2, 3, 4, 7, 8, -1i64, -2, -4]) as u64)
    }

    fn size(&mut self, ty: Type, depth: u32) -> Value {
        match self.random.below(if depth == 0 { 4 } else { 6 }) {
            0 => Value::new(ty, 1 + self.random.below(5) as u64),
            1..4 => {
                let value = *self.random.pick(&self.fixed);
                self.convert(value, ty)
            }
            _ => self.combine(ty, depth - 1, Self::size),
        }
    }

    fn index(&mut self, ty: Type, depth: u32) -> Value {
        match self.random.below(if depth == 0 { 3 } else { 9 }) {
            0..3 => {
                // The latest are those that the branches around say most about.
                let age =
                    self.random.below(self.moving.len()).min(self.random.below(self.moving.len()));
                self.convert(self.moving[self.moving.len() - 1 - age], ty)
            }
            3 | 4 => {
                let (row, width, column) =
                    (self.index(ty, depth - 1), self.size(ty, 1), self.index(ty, 0));
                let start = self.build.binary(Binary::Mul, row, width);
                self.build.binary(Binary::Add, start, column)
            }
            5 => {
                let other = self.any_type();
                let value = self.index(other, depth - 1);
                self.convert(value, ty)
            }
            _ => self.combine(ty, depth - 1, Self::index),
        }
    }

    fn combine(&mut self, ty: Type, depth: u32, part: fn(&mut Self, Type, u32) -> Value) -> Value {
        use Binary::*;
        let a = part(self, ty, depth);
        let b = match self.random.below(4) {
            0 => part(self, ty, 0),
            1 => self.size(ty, 0),
            _ => self.constant(ty),
        };
        match self.random.below(10) {
            0 => {
                let (op, by) =
                    (*self.random.pick(&[Div, Rem, UnsignedDiv, UnsignedRem]), self.size(ty, 0));
                let is_positive = self.build.binary(Lt, Value::new(ty, 0), by);
                self.build.check(is_positive, [by, by]);
                self.build.binary(op, a, by)
            }
            1 => {
                let shift = self.size(Type::I32, 0);
                let shift = self.build.binary(And, shift, Value::i32(ty.bits() - 1));
                self.build.binary(*self.random.pick(&[Shl, Shr, UnsignedShr]), a, shift)
            }
            2 => {
                let other = self.size(ty, 0);
                let which = self.compare(a, other);
                self.build.op(Op::Select(which, a, b))
            }
            3 | 4 => self.build.binary(
                *self.random.pick(&[Min, Max, UnsignedMin, UnsignedMax, And]),
                a,
                b,
            ),
            _ => self.build.binary(
                *self.random.pick(&[Add, Add, Add, Sub, Mul, UnsignedAddSat]),
                a,
                b,
            ),
        }
    }

    fn any_type(&mut self) -> Type {
        *self.random.pick(&[Type::I32, Type::I64])
    }

    fn compare(&mut self, a: Value, b: Value) -> Value {
        use Binary::*;
        let (a, b) = if self.random.below(2) == 0 { (a, b) } else { (b, a) };
        self.build.binary(
            *self.random.pick(&[Lt, Le, UnsignedLt, UnsignedLt, UnsignedLe, Eq, Ne]),
            a,
            b,
        )
    }

    fn condition(&mut self) -> Value {
        let ty = self.any_type();
        let a = if self.random.below(6) == 0 { self.size(ty, 1) } else { self.index(ty, 1) };
        let b = if self.random.below(6) == 0 { self.index(ty, 0) } else { self.size(ty, 1) };
        self.moving.push(a);
        let condition = self.compare(a, b);
        if self.random.below(4) > 0 {
            return condition;
        }
        let other = self.condition();
        self.build.binary(*self.random.pick(&[Binary::And, Binary::Or]), condition, other)
    }

    fn statement(&mut self, depth: u32) {
        let scope = self.moving.len();
        match if depth == 0 { 0 } else { self.random.below(7) } {
            0 => {
                let index = self.index(Type::I64, 2);
                let at = self.build.element(self.build.y, index);
                self.build.call(Intrinsic::AtomicAdd, &[at, Value::i32(1)]);
            }
            1..4 => {
                let (condition, done) = (self.condition(), self.build.label());
                let outer = self.build.open();
                self.build.leave_if(condition, End::Jump(done, Vec::new()));
                self.statement(depth - 1);
                let body = self.build.close(outer, End::Jump(done, Vec::new()));
                self.build.push(Kind::Block { label: done, results: Vec::new(), body });
            }
            4 => (0..2).for_each(|_| self.statement(depth - 1)),
            _ => self.repeat(depth),
        }
        self.moving.truncate(scope);
    }

    fn repeat(&mut self, depth: u32) {
        use Binary::*;
        let ty = self.any_type();
        let cell = if ty == Type::I32 { Cell::I32 } else { Cell::I64 };
        let [near, far] = [0, 1].map(|end| match self.random.below(4) {
            0 => self.index(ty, 1),
            1 | 2 if end == 0 => self.constant(ty),
            _ => self.size(ty, 1),
        });
        let is_down = self.random.below(4) == 0;
        let step = match self.random.below(4) {
            _ if is_down => Value::new(ty, *self.random.pick(&[-1i64, -1, -2]) as u64),
            0 => self.size(ty, 0),
            _ => Value::new(ty, *self.random.pick(&[1, 1, 1, 2, 3, 4])),
        };
        let (start, pace) = (self.index(ty, 0), self.size(ty, 0));
        let cells =
            [if is_down { far } else { near }, start].map(|first| self.build.variable(cell, first));
        let (label, done, outer) = (self.build.label(), self.build.label(), self.build.open());
        let [counter, follower] = cells.map(|at| self.build.load(cell, at));
        let leaves = *self.random.pick(&[Le, Le, UnsignedLe, UnsignedLe, Lt, UnsignedLt, Eq]);
        let (a, b) = if is_down { (counter, near) } else { (far, counter) };
        let leaves = self.build.binary(leaves, a, b);
        self.build.leave_if(leaves, End::Jump(done, Vec::new()));
        self.moving.extend([follower, counter]);
        self.statement(depth - 1);
        let next = [
            self.build.binary(Add, counter, step),
            self.build.binary(*self.random.pick(&[Add, Add, And]), follower, pace),
        ];
        cells.into_iter().zip(next).for_each(|(at, next)| self.build.store(cell, at, next));
        self.build.close_loop(outer, label, done);
    }
}

fn kernel(seed: u64) -> Function {
    use Intrinsic::*;
    let (mut build, mut moving) = (Build::new(), Vec::new());
    let mut fixed = build.scalars.clone();
    for axis in
        [[BlockIdxY, BlockDimY, ThreadIdxY, GridDimY], [BlockIdxX, BlockDimX, ThreadIdxX, GridDimX]]
    {
        let [block, size, thread, blocks] = axis.map(|it| build.call(it, &[])[0]);
        let start = build.binary(Binary::Mul, block, size);
        moving.extend([block, thread, build.binary(Binary::Add, start, thread)]);
        fixed.push(build.binary(Binary::Mul, blocks, size));
    }
    let mut nest = Nest { build, random: Random(seed), moving, fixed };
    nest.statement(3);
    nest.build.finish()
}

#[test]
fn preconditions_rule_out_every_bad_index() {
    let open =
        |steps| EmulatorOptions::new().step_limit(steps).race_check(false).cores(1).open().unwrap();
    let (mut brief, patient) = (open(3_000), open(1_000_000));
    let (mut tight, mut tried) = (0, 0);
    for seed in seeds(0..600) {
        let (function, mut random) = (kernel(seed), Random(!seed));
        let [plain, optimised] = [PASSES, &[]].map(|without| Compiled::new(&function, without));
        for _ in 0..4 {
            let shape = [[3, 2], [4, 2]].map(|most| most.map(|most| 1 + random.below(most) as u32));
            let scalars = [(); 4].map(|()| match random.below(24) {
                0 => *random.pick(&[
                    (1 << 31) - 1,
                    (1 << 31) - 2,
                    1 << 30,
                    1 << 16,
                    1 << 31,
                    u64::MAX,
                ]),
                _ => random.below(9) as u64,
            });
            let inputs = |len| Inputs { x: vec![0], y: vec![0; len], scalars };
            let Ok(outcome) = plain.launch(&brief, &inputs(LONGEST), shape) else {
                brief = open(3_000);
                continue;
            };
            let run = |len| {
                let found = optimised.launch(&patient, &inputs(len), shape);
                found.unwrap_or_else(|error| {
                    panic!("{function}\nseed {seed}, {shape:?}, {scalars:?}, {len}: {error}")
                })
            };
            let Outcome::Output(mut counts) = outcome else {
                assert!(
                    matches!(run(LONGEST), Outcome::Panic { .. }),
                    "{function}\nseed {seed}, {shape:?}, {scalars:?}"
                );
                continue;
            };
            assert_eq!(
                run(LONGEST),
                Outcome::Output(counts.clone()),
                "{function}\nseed {seed}, {shape:?}, {scalars:?}"
            );
            let Some(last) = counts.iter().rposition(|&count| count > 0) else { continue };
            counts.truncate(last + 1);
            let before = optimised.speculated.get();
            assert_eq!(
                run(last + 1),
                Outcome::Output(counts),
                "{function}\nseed {seed}, {shape:?}, {scalars:?}"
            );
            (tight, tried) = (tight + optimised.speculated.get() - before, tried + 1);
            assert!(
                matches!(run(last), Outcome::Panic { .. }),
                "{function}\nseed {seed}, {shape:?}, {scalars:?}"
            );
        }
    }
    println!("{tight} of {tried} launches with the shortest buffer met their preconditions");
    assert!(tight * 3 > tried, "only {tight} of {tried} launches met their preconditions");
}
