//! Random work on neighbouring narrow floats, which `pairing` must not change on any architecture.

use cudarun::Gpu;
use cudarun_ptxgen::rust::ir::Binary::*;
use cudarun_ptxgen::rust::ir::Intrinsic::*;
use cudarun_ptxgen::rust::ir::*;
use cudarun_tests::random::Random;
use cudarun_tests::toolkit::assemble;

use crate::build::Build;
use crate::run::{Compiled, Inputs};

const LANES: usize = 4;
const WORDS: usize = 64;

type Lanes = [Value; LANES];

struct Maker {
    build: Build,
    random: Random,
    /// The rows that round to the kernel's type, and that widen it.
    rows: [Intrinsic; 2],
    /// What is in sight.
    made: Vec<Lanes>,
    stored: u64,
}

impl Maker {
    fn call(&mut self, row: Intrinsic, a: Value) -> Value {
        self.build.call(row, &[a])[0]
    }

    fn at(&mut self, base: Value, bytes: u64) -> Value {
        self.build.op(Op::Offset(base, Value::i64(bytes)))
    }

    fn load(&mut self, base: Value) -> Lanes {
        let start = [0, 8, 16, 24, 2, 12][self.random.below(6)];
        let byte = [None, None, None, Some(FromE4m3), Some(FromE5m2)][self.random.below(5)];
        std::array::from_fn(|lane| {
            let cell = if byte.is_some() { Cell::U8 } else { Cell::U16 };
            let at = self.at(base, start + lane as u64 * cell.size());
            let bits = self.build.load(cell, at);
            byte.map_or(bits, |row| self.call(row, bits))
        })
    }

    /// Mostly each lane gets its own, but some get a neighbour's, one for all, or a constant.
    fn operand(&mut self) -> Lanes {
        let (lanes, bits) = (*self.random.pick(&self.made), self.random.bits());
        let how = self.random.below(12);
        std::array::from_fn(|lane| match how {
            0 => lanes[lane ^ 1],
            1 => lanes[bits as usize % LANES],
            2 => lanes[(lane + 1) % LANES],
            3 => Value::i32([0, 0x3c00, 0x3f80, 0x8000, 0xc100][bits as usize % 5]),
            4 => Value::i32(0x3800 + (bits >> (8 * lane)) as u32 % 0x800),
            _ => lanes[lane],
        })
    }

    fn compute(&mut self) -> Lanes {
        let ([a, b, c], [round, widen]) = ([(); 3].map(|()| self.operand()), self.rows);
        let (usual, odd) = (self.random.below(15), self.random.below(4 * LANES));
        std::array::from_fn(|lane| {
            let how = (usual + usize::from(lane == odd)) % 15;
            let (a, b, c) = (a[lane], b[lane], c[lane]);
            let (x, y) = (self.call(widen, a), self.call(widen, b));
            let build = &mut self.build;
            let condition = match how {
                0..=4 => {
                    let wide = build.binary([Add, Sub, Mul, Div, Mul][how], x, y);
                    return self.call(round, wide);
                }
                5 => return build.binary(Xor, a, Value::i32(0x8000)),
                6 => {
                    let size = build.binary(And, a, Value::i32(0x7fff));
                    let sign = build.binary(And, b, Value::i32(0x8000));
                    return build.binary(Or, size, sign);
                }
                7 => {
                    let third = Value::Const(Type::F32, 0.3f32.to_bits().into());
                    let wide = build.binary(Mul, x, third);
                    return self.call(round, wide);
                }
                8..=11 => build.binary([Lt, Le, Eq, Ne][how - 8], x, y),
                12 => {
                    let (is_nan, is_less) = (build.binary(Ne, x, x), build.binary(Lt, x, y));
                    let either = build.binary(Or, is_nan, is_less);
                    build.unary(Unary::Not, either)
                }
                13 => build.binary(UnsignedLt, build.scalars[2], Value::i32(2)),
                _ => build.binary(UnsignedLt, a, b),
            };
            build.op(Op::Select(condition, b, c))
        })
    }

    fn steps(&mut self, base: Value) {
        for _ in 0..1 + self.random.below(5) {
            let lanes = if self.random.below(4) == 0 { self.load(base) } else { self.compute() };
            self.made.push(lanes);
        }
    }

    /// A loop that carries one set of lanes, and loads from a place that moves.
    fn repeat(&mut self) {
        let variables = self.operand().map(|first| self.build.variable(Cell::U16, first));
        let (counter, known) = (self.build.variable(Cell::I64, Value::i64(0)), self.made.len());
        let (label, done, outer) = (self.build.label(), self.build.label(), self.build.open());
        let round = self.build.load(Cell::I64, counter);
        let is_done = self.build.binary(UnsignedLe, self.build.scalars[0], round);
        self.build.leave_if(is_done, End::Jump(done, Vec::new()));
        let next = self.build.binary(Add, round, Value::i64(1));
        self.build.store(Cell::I64, counter, next);
        let bytes = self.build.binary(Mul, round, Value::i64(16));
        let base = self.build.op(Op::Offset(self.build.x.at, bytes));
        self.made.push(variables.map(|at| self.build.load(Cell::U16, at)));
        self.steps(base);
        for (at, value) in variables.into_iter().zip(self.compute()) {
            self.build.store(Cell::U16, at, value);
        }
        self.build.close_loop(outer, label, done);
        self.made.truncate(known);
        self.made.push(variables.map(|at| self.build.load(Cell::U16, at)));
    }

    fn store(&mut self, lanes: Lanes) {
        let (how, start) =
            (self.random.below(8), self.stored + 2 * (self.random.below(4) as u64 / 3));
        self.stored += 16;
        for (lane, value) in (0..).zip(lanes) {
            let cell = if how < 2 { Cell::U8 } else { Cell::U16 };
            let at = self.at(self.build.y.at, start + lane * cell.size());
            let wide = self.call(self.rows[1], value);
            let value = if how < 2 { self.call([ToE4m3, ToE5m2][how], wide) } else { value };
            match (how, self.rows[0]) {
                (2, ToF16) => _ = self.build.call(AtomicAddF16, &[at, value]),
                (2, _) => _ = self.build.call(AtomicAddBf16, &[at, value]),
                _ => self.build.store(cell, at, value),
            }
        }
    }
}

fn kernel(seed: u64) -> Function {
    let rows = if seed.is_multiple_of(2) { [ToF16, FromF16] } else { [ToBf16, FromBf16] };
    let mut maker =
        Maker { build: Build::new(), random: Random(seed), rows, made: Vec::new(), stored: 0 };
    let x = maker.build.x.at;
    maker.made = vec![maker.load(x), maker.load(x)];
    for _ in 0..3 {
        if maker.random.below(2) == 0 {
            maker.repeat()
        } else {
            maker.steps(x)
        }
        maker.store(maker.made[maker.made.len() - 1]);
    }
    maker.build.finish()
}

#[test]
fn pairing_keeps_the_bits() {
    // A GPU's assembler may keep the payload of a NaN in one form and not in the other.
    let (gpu, mut paired) = (Gpu::emulated().unwrap(), 0);
    for seed in 0..150 {
        let (function, mut random) = (kernel(seed), Random(seed));
        // Most are near 1 in either type, so that sums round and comparisons go both ways.
        let word = |index| {
            random.bits() as u32 & if index % 5 == 0 { !0 } else { 0x83ff_83ff } | 0x3c00_3c00
        };
        let x = (0..WORDS).map(word).collect();
        let inputs = Inputs { x, y: vec![0x3c01_3f81; WORDS], scalars: [seed % 7, 0, seed % 3, 0] };
        let expected = Compiled::new(&function, &["pairing"]).run(&gpu, &inputs).unwrap();
        for sm in [70, 80, 90] {
            let compiled = Compiled::for_sm(sm, &function, &[]);
            let outcome = compiled.run(&gpu, &inputs).unwrap();
            assert!(
                outcome == expected,
                "seed {seed}, sm_{sm}: {outcome:x?} for {expected:x?}\n{}",
                compiled.text
            );
            paired += usize::from(sm == 70 && compiled.text.contains("f16x2"));
        }
    }
    assert!(paired > 50, "{paired}");
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_assembles_pairs() {
    for seed in 0..24 {
        assemble(&Compiled::for_sm([70, 80, 90][seed as usize % 3], &kernel(seed), &[]).text);
    }
}
