//! The barrier over a whole grid. Thread 0 speaks for its block, even after it has returned or panicked.
//!
//! One word counts the blocks that have arrived and those that have ended. The block that completes the sum clears the
//! arrivals and flips the top bit, which the others wait for.

use super::code::Code;
use crate::rust::ir::{Binary, Function, Intrinsic, Op, Param, Type, Value};

/// No device holds so many blocks at once.
const COUNT_BITS: u32 = 15;
const COUNT_MASK: u32 = (1 << COUNT_BITS) - 1;
const ARRIVAL: u32 = 1;
const DEPARTURE: u32 = 1 << COUNT_BITS;
const PHASE: u32 = 1 << 31;

/// The address of the word.
#[derive(Clone, Copy)]
pub struct Grid(Value);

impl Grid {
    /// Gives the function a last parameter for it.
    pub fn new(function: &mut Function) -> Self {
        let reg = function.new_reg(Type::Ptr);
        function.params.push(Param::Pointer { reg, size: 4, align: 4, is_mutable: true });
        Self(Value::Reg(reg))
    }

    /// It must follow a barrier.
    pub fn wait(self, code: &mut Code) {
        self.speak(code, ARRIVAL, |code, counted| {
            code.until(|code| {
                let seen = code.ask(Intrinsic::RelaxedLoad, &[self.0]);
                let changed = code.binary(Binary::Xor, seen, counted);
                code.with(Binary::Lt, changed, 0)
            });
            code.tell(Intrinsic::Fence, &[]);
        });
        code.tell(Intrinsic::Barrier, &[]);
    }

    /// The block's last step.
    pub fn leave(self, code: &mut Code) {
        code.tell(Intrinsic::Barrier, &[]);
        self.speak(code, DEPARTURE, |_, _| {});
    }

    /// Adds `step` to the word, and opens the barrier if no block is missing now. `then` gets the word after the step.
    fn speak(self, code: &mut Code, step: u32, then: impl FnOnce(&mut Code, Value)) {
        let rank = code.rank;
        let is_first = code.with(Binary::Eq, rank, 0);
        code.when(is_first, |code| {
            code.tell(Intrinsic::Fence, &[]);
            let before = code.ask(Intrinsic::AtomicAdd, &[self.0, Value::i32(step)]);
            let word = code.with(Binary::Add, before, step);
            let ended = code.with(Binary::UnsignedShr, word, COUNT_BITS);
            let [arrived, ended] = [word, ended].map(|it| code.with(Binary::And, it, COUNT_MASK));
            let counted = code.binary(Binary::Add, arrived, ended);
            let axes = [Intrinsic::GridDimX, Intrinsic::GridDimY, Intrinsic::GridDimZ];
            let blocks = axes.into_iter().fold(Value::i32(1), |blocks, axis| {
                let size = code.op(Op::intrinsic(axis, &[]));
                code.binary(Binary::Mul, blocks, size)
            });
            let is_last = code.binary(Binary::Eq, counted, blocks);
            code.when(is_last, |code| {
                let opening = code.binary(Binary::Sub, Value::i32(PHASE), arrived);
                code.ask(Intrinsic::AtomicAdd, &[self.0, opening]);
            });
            then(code, word);
        });
    }
}
