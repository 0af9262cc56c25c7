//! Atomics.

use super::Writer;
use super::memory::modifier;
use super::operand::{Operand, Register, plain};
use crate::rust::analysis::Space;
use crate::rust::ir::intrinsic::Update;
use crate::rust::ir::{Label, Reg, Type, Value};

/// 2^-101. A subnormal is too small to change a number of this size, and no sum with such a number is subnormal.
const LEAST_PLAIN_ADDEND: f32 = f32::MIN_POSITIVE * (1 << 25) as f32;

impl Writer<'_> {
    pub fn atomic(&mut self, to: Reg, update: Update, operands: &[Value]) {
        let acquires = self.acquires.has(to);
        let (is_needed, to, at) = (self.is_needed[to.index()], self.register(to), operands[0]);
        let mut values: Vec<_> = operands[1..].iter().map(|&value| self.operand(value)).collect();
        if matches!(update, Update::Combine(name) if name.ends_with("16x2")) {
            // A pair of halves has no literal.
            values[0] = Operand::Register(self.in_register(operands[1]));
        }
        let (space, address) = self.address(at);
        let (local, done) = (self.new_label(), self.new_label());
        if space == Space::Generic {
            let (pointer, is_local) = (self.pointer(at, space), self.temporary(Type::Bool));
            put!(self, "isspacep.local {is_local}, {pointer}");
            put!(self, "@{is_local} bra ${local}");
            self.out_of_line(local, |writer| {
                writer.private_update(to, update, "", &address, &values);
                put!(writer, "bra ${done}");
            });
        }
        let (within, bits) = (modifier(space), plain(to.0));
        // Only a user's PTX can reach another block's shared memory.
        let order = match (acquires, space) {
            (false, _) => "",
            (true, Space::Shared) if !self.mentions("cluster") => ".acquire.cta",
            (true, _) => ".acquire.gpu",
        };
        // In global memory the instruction that adds an `f32` takes subnormals for zero.
        let is_plain = |bits| f32::from_bits(bits as u32).abs() >= LEAST_PLAIN_ADDEND;
        let may_flush = to.0 == Type::F32
            && matches!(space, Space::Global | Space::Generic)
            && !operands[1].bits().is_some_and(is_plain);
        if may_flush {
            let modifiers = format!("{order}{within}");
            self.add_tiny(to, operands[1], &modifiers, &address, done);
        }
        match update {
            _ if space == Space::Local => {
                self.private_update(to, update, within, &address, &values)
            }
            Update::Keep if acquires => put!(self, "ld{order}{within}.{bits} {to}, {address}"),
            Update::Keep => put!(self, "ld.relaxed.gpu{within}.{bits} {to}, {address}"),
            Update::AddHalf(half) => {
                let value = self.in_register(operands[1]);
                self.add_half(half, [to, value], order, within, &address);
            }
            Update::Swap => {
                put!(self, "atom{order}{within}.exch.{bits} {to}, {address}, {}", values[0])
            }
            Update::CompareAndSwap => {
                put!(
                    self,
                    "atom{order}{within}.cas.{bits} {to}, {address}, {}, {}",
                    values[1],
                    values[0]
                );
            }
            Update::Combine(name) => match self.expand(name, Some(to.0), &[]) {
                name if is_needed => {
                    put!(self, "atom{order}{within}.{name} {to}, {address}, {}", values[0])
                }
                name => put!(self, "red{within}.{name} {address}, {}", values[0]),
            },
        }
        if space == Space::Generic || may_flush {
            self.place(done);
        }
    }

    /// Takes a detour to `done` if `value` is tiny, and adds it there by compare-and-swap. A zero changes only
    /// a negative zero, so it needs no second try, and the thread need not wait for the first.
    fn add_tiny(&mut self, to: Register, value: Value, modifiers: &str, at: &str, done: Label) {
        let [expected, sum, test] = [Type::F32, Type::F32, Type::Bool].map(|ty| self.temporary(ty));
        let (value, tiny, again) = (self.in_register(value), self.new_label(), self.new_label());
        let limit = Operand::Literal(Type::F32, LEAST_PLAIN_ADDEND.to_bits().into());
        put!(self, "abs.f32 {sum}, {value}");
        put!(self, "setp.lt.f32 {test}, {sum}, {limit}");
        put!(self, "@{test} bra ${tiny}");
        self.out_of_line(tiny, |writer| {
            writer.copy(expected, Operand::Literal(Type::F32, (-0.0f32).to_bits().into()));
            put!(writer, "setp.eq.f32 {test}, {value}, 0f00000000");
            put!(writer, "@{test} atom{modifiers}.cas.b32 {to}, {at}, {expected}, {value}");
            put!(writer, "@{test} bra ${done}");
            writer.place(again);
            put!(writer, "add.rn.f32 {sum}, {expected}, {value}");
            put!(writer, "atom{modifiers}.cas.b32 {to}, {at}, {expected}, {sum}");
            put!(writer, "setp.ne.b32 {test}, {to}, {expected}");
            writer.copy(expected, Operand::Register(to));
            put!(writer, "@{test} bra ${again}");
            put!(writer, "bra ${done}");
        });
    }

    /// Local memory has no atomics, and needs none.
    fn private_update(
        &mut self,
        to: Register,
        update: Update,
        space: &str,
        at: &str,
        values: &[Operand],
    ) {
        let mut new = self.temporary(to.0);
        let bits = if matches!(update, Update::AddHalf(_)) { "u16" } else { plain(to.0) };
        put!(self, "ld{space}.{bits} {to}, {at}");
        match update {
            Update::Keep => return,
            Update::Swap => self.copy(new, values[0]),
            Update::AddHalf(half) => {
                self.copy(new, values[0]);
                new = self.sum_of_halves(half, [to, new]);
            }
            Update::CompareAndSwap => {
                let is_expected = self.temporary(Type::Bool);
                put!(self, "setp.eq.{bits} {is_expected}, {to}, {}", values[1]);
                put!(self, "selp.{bits} {new}, {}, {to}, {is_expected}", values[0]);
            }
            Update::Combine(name) => {
                put!(self, "{} {new}, {to}, {}", self.expand(name, Some(to.0), &[]), values[0]);
            }
        }
        put!(self, "st{space}.{bits} {at}, {new}");
    }
}
