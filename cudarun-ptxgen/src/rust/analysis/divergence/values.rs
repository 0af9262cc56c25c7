//! Whether a node's results differ between threads.

use super::memory::Span;
use super::sweep::Sweep;
use super::{Breach, Cause, Source, Split};
use crate::rust::ir::intrinsic::Uniform;
use crate::rust::ir::{Call, Footprint, Intrinsic, Kind, Node, Op, Reg, Value};

/// How many operations deep two values are compared. Passes copy a few into each arm of a branch.
const MAX_COMPARED: u32 = 6;

impl Sweep<'_> {
    /// Says whether it is news that the register differs.
    pub fn raise(&mut self, reg: Reg, cause: Option<Cause>) -> bool {
        let known = &mut self.found.causes[reg.index()];
        known.is_none() && {
            *known = cause;
            cause.is_some()
        }
    }

    /// Whether two values that do not differ between threads are computed alike.
    pub fn are_equal(&self, a: Value, b: Value) -> bool {
        self.are_alike(a, b, MAX_COMPARED)
    }

    fn are_alike(&self, a: Value, b: Value, depth: u32) -> bool {
        let original = |mut value: Value| {
            while let Some(copied) = value.reg().and_then(|reg| self.copies[reg.index()]) {
                value = copied;
            }
            value
        };
        let (a, b) = (original(a), original(b));
        let (Some(x), Some(y), true) = (self.defs.get(a), self.defs.get(b), a != b && depth > 0)
        else {
            return a == b;
        };
        let mut others = Vec::new();
        y.inputs(&mut |&value| others.push(value));
        let mut others = others.into_iter();
        y == x.map(|own| {
            others.next().filter(|&other| self.are_alike(own, other, depth - 1)).unwrap_or(own)
        })
    }

    pub fn node(&mut self, Node { kind, loc }: &Node, apart: Option<Split>) {
        let mut operands = None;
        kind.inputs(&mut |&value| operands = operands.or(self.found.cause(value)));
        let (because, is_apart) =
            (|source| Some(Cause { source, loc: *loc }), apart.map(|it| it.cause));
        let cause = match *kind {
            Kind::Let(_, Op::Intrinsic(it, _)) if it.row().uniformity != Uniform::ByOperands => {
                because(Source::Position)
            }
            // What a load gives whose guard is false is never used.
            Kind::Load { at, .. } | Kind::LoadMany { at, .. } => {
                self.found.cause(at).or_else(|| self.memory.read(at, *loc, is_apart))
            }
            Kind::Store { at, .. } | Kind::StoreMany { at, .. } => {
                return self.memory.write(Some(at), operands.or(is_apart), *loc);
            }
            Kind::Asm(ref asm) => {
                if !asm.is_pure {
                    self.memory.write(None, because(Source::Ptx), *loc);
                    self.found.barriers_are_aligned &= apart.is_none();
                }
                because(Source::Ptx)
            }
            Kind::Call(Call {
                intrinsic: Intrinsic::RequireUniform | Intrinsic::RequireSame,
                ..
            }) => {
                let breach = apart.map(Breach::Apart).or(operands.map(Breach::Differs));
                self.found.breach = self.found.breach.or(breach.map(|it| (*loc, it)));
                return;
            }
            Kind::Call(_) if kind.is_barrier() => {
                self.found.barriers_are_aligned &= apart.is_none();
                if apart.is_none() {
                    self.memory.span = Span::default();
                }
                is_apart
            }
            Kind::Call(ref call) => {
                let effects = kind.effects();
                let cause = because(if call.is_atomic() { Source::Atomic } else { Source::Warp });
                if let Footprint::At(at) = effects.writes {
                    self.memory.write(Some(at), cause, *loc);
                }
                let follows = call.intrinsic.row().uniformity == Uniform::ByOperands;
                if follows && effects.reads == Footprint::Nothing { operands } else { cause }
            }
            _ => operands,
        };
        kind.outputs(&mut |&reg| {
            self.raise(reg, cause);
        });
    }
}
