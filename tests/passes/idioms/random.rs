//! Random arithmetic that is rich in bytes and carries, and so in what is nearly an idiom. It is compared with the
//! IR's own evaluator.

use std::collections::BTreeSet;

use cudarun::Gpu;
use cudarun_ptxgen::rust::ir::Binary::*;
use cudarun_ptxgen::rust::ir::*;
use cudarun_tests::random::Random;
use cudarun_tests::toolkit::assemble;

use super::word;
use crate::build::Build;
use crate::random::seeds;
use crate::run::{Compiled, Inputs, Outcome};

const SAMPLES: usize = 12;
const RESULTS: usize = 4;
/// The style of a field that is an unsigned byte.
const PLAIN: u64 = 7680;

/// An operand, and what it is for each sample of the kernel's parameters.
type Traced = (Value, [Value; SAMPLES]);

struct Maker {
    build: Build,
    random: Random,
    /// The parameters, and then the results so far.
    pool: Vec<Traced>,
}

fn constant(ty: Type, bits: u64) -> Traced {
    (Value::new(ty, bits), [Value::new(ty, bits); SAMPLES])
}

impl Maker {
    fn apply(&mut self, operands: &[Traced], make: &dyn Fn(&[Value]) -> Op) -> Traced {
        let with =
            |each: &dyn Fn(&Traced) -> Value| make(&operands.iter().map(each).collect::<Vec<_>>());
        let samples = std::array::from_fn(|sample| eval::eval(with(&|it| it.1[sample])).unwrap());
        (self.build.op(with(&|it| it.0)), samples)
    }

    fn unary(&mut self, op: Unary, a: Traced) -> Traced {
        self.apply(&[a], &|it| Op::Unary(op, it[0]))
    }

    fn binary(&mut self, op: Binary, a: Traced, b: Traced) -> Traced {
        self.apply(&[a, b], &|it| Op::Binary(op, it[0], it[1]))
    }

    fn shift(&mut self, op: Binary, a: Traced, count: u64) -> Traced {
        self.binary(op, a, constant(Type::I32, count))
    }

    fn select(&mut self, operands: [Traced; 3]) -> Traced {
        self.apply(&operands, &|it| Op::Select(it[0], it[1], it[2]))
    }

    fn bit(&mut self, ty: Type, flag: Traced) -> Traced {
        let first = u64::from(self.random.below(8) > 0);
        self.select([flag, constant(ty, first), constant(ty, 1 - first)])
    }

    fn resize(&mut self, a: Traced, ty: Type) -> Traced {
        let extend = *self.random.pick(&[Unary::ZeroExtend, Unary::SignExtend]);
        match ty {
            _ if self.build.type_of(a.0) == ty => a,
            Type::I32 => self.unary(Unary::Truncate, a),
            _ => self.unary(extend, a),
        }
    }

    fn any(&mut self, ty: Type) -> Traced {
        let among = if self.random.below(3) == 0 { 4 } else { self.pool.len() };
        let chosen = self.pool[self.random.below(among)];
        self.resize(chosen, ty)
    }

    /// A field of byte `lane`, which `style` says how to read.
    fn field(&mut self, word: Traced, lane: u64, style: u64) -> Traced {
        let style = if self.random.below(12) == 0 { self.random.bits() } else { style };
        let shift = 8 * lane + [0, 0, 0, 4, 2][style as usize % 5];
        let shifted = self.shift(if style & 8 == 0 { UnsignedShr } else { Shr }, word, shift);
        let mask =
            constant(Type::I32, [0xff, 0xff, 0xff, 0xf, 0x3, 0x1ff][style as usize / 16 % 6]);
        let field = match style / 256 % 4 {
            0 => self.unary(Unary::SignExtend8, shifted),
            1 if style & 4 == 0 => {
                let raised = self.shift(Shl, shifted, 28);
                self.shift(Shr, raised, 28)
            }
            _ => self.binary(And, shifted, mask),
        };
        let bias = [0, 0, 0, 0, 8, 128, 127][style as usize / 1024 % 7];
        self.binary(Sub, field, constant(Type::I32, bias))
    }

    fn sum_of_fields(&mut self, ty: Type) -> Traced {
        let (words, styles) =
            ([(); 2].map(|()| self.any(Type::I32)), [(); 2].map(|()| self.random.bits()));
        let (kind, mut sum, turn) =
            (self.random.below(7), self.any(ty), self.random.bits() % 6 / 3);
        for lane in 0..2 + self.random.bits() % 4 {
            let a = self.field(words[0], lane % 4, styles[0]);
            let b = self.field(words[1], (lane + turn) % 4, styles[kind % 2]);
            let difference = self.binary(Sub, a, b);
            let weight =
                *self.random.pick(&[1, 2, 127, 128, 255, 256, 65535, !0, !127, !128, !999]);
            let half = self.shift(
                if styles[0] & 1 == 0 { UnsignedShr } else { Shr },
                words[0],
                lane % 2 * 16,
            );
            let half = match styles[0] & 2 {
                0 => self.unary(Unary::SignExtend16, half),
                _ => self.binary(And, half, constant(Type::I32, 0xffff)),
            };
            let term = match kind {
                5 => self.binary(Mul, half, b),
                6 => self.binary(Mul, half, constant(Type::I32, weight)),
                0 | 1 => self.binary(Mul, a, b),
                2 => self.unary(Unary::Abs, difference),
                3 => self.binary(Mul, a, constant(Type::I32, weight)),
                _ => self.binary(Mul, difference, difference),
            };
            let (term, op) = (self.resize(term, ty), *self.random.pick(&[Add, Add, Add, Add, Sub]));
            sum = self.binary(op, sum, term);
        }
        sum
    }

    fn joined_fields(&mut self, ty: Type) -> Traced {
        let (mut all, join) = (constant(ty, 0), *self.random.pick(&[Or, Or, Xor, Add]));
        let (words, op) =
            ([(); 2].map(|()| self.any(Type::I32)), *self.random.pick(&[Xor, And, Or, Sub, Add]));
        for place in 0..u64::from(ty.bits() / 8) {
            let byte = if op == Add {
                let (word, lane) = (self.any(Type::I32), self.random.bits() % 4);
                self.field(word, lane, PLAIN)
            } else {
                let [a, b] = words.map(|word| self.field(word, place % 4, PLAIN));
                let both = self.binary(op, a, b);
                if op == Sub { self.unary(Unary::Abs, both) } else { both }
            };
            let byte = self.resize(byte, ty);
            let placed = self.shift(Shl, byte, 8 * place);
            all = if self.random.below(12) == 0 { all } else { self.binary(join, all, placed) };
        }
        all
    }

    fn chain(&mut self, ty: Type) -> Traced {
        let (usual, mut carry) = (*self.random.pick(&[Add, Sub]), constant(ty, 0));
        for _ in 0..3 {
            let mut operands = [self.any(ty), self.any(ty), carry];
            operands.swap(2, *self.random.pick(&[2, 2, 2, 1, 0]));
            let mut total = operands[0];
            let flags = [operands[1], operands[2]].map(|other| {
                let op = *self.random.pick(&[usual, usual, usual, usual, usual, Add, Sub]);
                let (before, after) = (total, self.binary(op, total, other));
                total = after;
                let (a, b) = if op == Add { (after, before) } else { (before, other) };
                self.binary(UnsignedLt, a, b)
            });
            self.pool.push(total);
            let join = *self.random.pick(&[Or, Or, Xor, Add, And]);
            carry = if join == Add {
                let [a, b] = flags.map(|flag| self.bit(ty, flag));
                self.binary(Add, a, b)
            } else {
                let flag = self.binary(join, flags[0], flags[1]);
                self.bit(ty, flag)
            };
        }
        let last = self.pool[self.pool.len() - 1];
        self.binary(usual, last, carry)
    }

    fn step(&mut self) -> Traced {
        let ty = *self.random.pick(&[Type::I32, Type::I32, Type::I64]);
        let (a, width) = (self.any(ty), u64::from(ty.bits()));
        let count = (self.random.bits() % width) & *self.random.pick(&[!0, !7, !7]);
        let masks = [0xff, 0xff, 0xffff, 0xff00, 0xff00_ff00, 0x7f, 0xffff_ffff, 10, !0xff];
        match self.random.below(10) {
            0 => self.sum_of_fields(ty),
            1 => self.joined_fields(ty),
            2 => self.chain(ty),
            3 => {
                let b = if self.random.below(2) == 0 { a } else { self.any(ty) };
                let (left, right) = (
                    self.shift(Shl, a, count),
                    self.shift(UnsignedShr, b, (width - count) % width),
                );
                self.binary(Or, left, right)
            }
            4 | 5 => {
                let op = *self.random.pick(&[Shl, Shr, UnsignedShr]);
                self.shift(op, a, count)
            }
            6 => {
                let a = self.resize(a, Type::I32);
                let ops =
                    [Unary::SignExtend8, Unary::SignExtend16, Unary::Neg, Unary::Abs, Unary::Not];
                let op = *self.random.pick(&ops);
                self.unary(op, a)
            }
            7 => {
                let (op, mask) = (
                    *self.random.pick(&[And, And, And, Or, Div, UnsignedRem]),
                    *self.random.pick(&masks[..6]),
                );
                self.binary(op, a, constant(ty, mask))
            }
            _ => {
                let b = if self.random.below(3) == 0 {
                    constant(ty, *self.random.pick(&masks))
                } else {
                    self.any(ty)
                };
                let op = *self.random.pick(&[Add, Sub, Mul, And, Or, Xor, Min, Max, UnsignedMin]);
                self.binary(op, a, b)
            }
        }
    }
}

/// A kernel, and for each sample its parameters and its output.
fn kernel(seed: u64) -> (Function, Vec<([u64; 4], Vec<u32>)>) {
    let mut maker = Maker { build: Build::new(), random: Random(seed), pool: Vec::new() };
    for scalar in maker.build.scalars.clone() {
        let ty = maker.build.type_of(scalar);
        maker.pool.push((scalar, [(); SAMPLES].map(|()| Value::new(ty, word(&mut maker.random)))));
    }
    let mut results = Vec::new();
    for _ in 0..RESULTS {
        for _ in 0..6 {
            let value = maker.step();
            maker.pool.push(value);
        }
        let last = maker.resize(maker.pool[maker.pool.len() - 1], Type::I64);
        let at = maker.build.unchecked(maker.build.y, Value::i64(2 * results.len() as u64));
        maker.build.store(Cell::I64, at, last.0);
        results.push(last);
    }
    let sample = |index: usize| {
        let bits = |traced: &Traced| traced.1[index].bits().unwrap();
        let output = results.iter().map(bits).flat_map(|it| [it as u32, (it >> 32) as u32]);
        (std::array::from_fn(|at| bits(&maker.pool[at])), output.collect())
    };
    let samples = (0..SAMPLES).map(sample).collect();
    (maker.build.finish(), samples)
}

#[test]
fn the_chosen_instructions_give_the_same_bits() {
    let kinds =
        ["dp2a", "dp4a.u", "dp4a.s32.u", "vabsdiff4", "prmt", "shf", "addc.cc", "subc.cc", "sad"];
    let (gpu, mut seen) = (Gpu::auto().unwrap(), BTreeSet::new());
    for seed in seeds(0..200) {
        let (function, samples) = kernel(seed);
        let compiled = Compiled::new(&function, &[]);
        seen.extend(kinds.into_iter().filter(|kind| compiled.text.contains(kind)));
        for (scalars, output) in samples {
            let inputs = Inputs { x: vec![0], y: vec![0; 2 * RESULTS], scalars };
            let found = compiled.run(&gpu, &inputs).unwrap();
            let text = &compiled.text;
            assert_eq!(
                found,
                Outcome::Output(output),
                "{function}\n{text}\nseed {seed}, {scalars:x?}"
            );
        }
    }
    assert_eq!(seen, kinds.into());
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_assembles_the_chosen_instructions() {
    for seed in seeds(0..20) {
        assemble(&Compiled::new(&kernel(seed).0, &[]).text);
    }
}
