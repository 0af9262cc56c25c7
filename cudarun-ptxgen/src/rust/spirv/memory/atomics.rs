//! Atomics. What a device has no instruction for is a loop around a compare-and-swap.

use spirv::{Capability, GlslStd450Op as Glsl, MemorySemantics as Semantics, Op as Code, Scope};

use super::Order;
use super::access::pack;
use super::arrays::Element;
use super::ordering::ACQUIRE;
use super::pointers::Place;
use crate::rust::analysis::Space;
use crate::rust::ir::intrinsic::Half;
use crate::rust::ir::{Binary, Reg, Type, Value};
use crate::rust::spirv::Profile;
use crate::rust::spirv::assembler::Id;
use crate::rust::spirv::value::Val;
use crate::rust::spirv::writer::Writer;

/// 2^-101. A subnormal is too small to change a number of this size, and no sum with such a number is subnormal.
const LEAST_PLAIN_ADDEND: f32 = f32::MIN_POSITIVE * (1 << 25) as f32;

fn integer(bits: u32) -> Type {
    if bits == 64 { Type::I64 } else { Type::I32 }
}

fn scope(space: Space) -> Scope {
    if space == Space::Shared { Scope::Workgroup } else { Scope::QueueFamily }
}

impl<'a> Writer<'a> {
    /// One atomic instruction. It is volatile, so that a loop that waits for another thread reads anew.
    pub(super) fn modify(
        &self,
        code: Code,
        pointer: Id,
        ty: Type,
        scope: Scope,
        acquires: bool,
        values: &[Val<'a>],
    ) -> Val<'a> {
        let out = self.out;
        if ty == Type::I64 {
            out.require(Capability::Int64Atomics);
        }
        let order = if acquires { ACQUIRE } else { Semantics::RELAXED };
        let order = out.word((order | Semantics::VOLATILE).bits()).id;
        let mut operands = vec![pointer, out.word(scope as u32).id, order];
        operands.extend((code == Code::AtomicCompareExchange).then_some(order));
        operands.extend(values.iter().map(|value| value.id));
        out.op(code, ty, &operands)
    }

    /// One on a word, which orders nothing.
    pub fn global_atomic(&self, code: Code, address: Val<'a>, values: &[Val<'a>]) -> Val<'a> {
        let pointer = self.global_pointer(address, self.out.ty(Type::I32), false);
        self.modify(code, pointer, Type::I32, Scope::QueueFamily, false, values)
    }

    /// The smallest integer that has atomics and holds so many bits at `place`.
    fn container(&self, place: Place<'a>, bits: u32) -> Element<'a> {
        if place.space == Space::Shared && !self.has_views(place.space) {
            return self.element(place);
        }
        let (ty, out) = (integer(bits), self.out);
        let (place, shift) = match bits {
            ..32 => {
                let (address, skipped) = (place.address(), place.address() & 3);
                (
                    Place { base: address - skipped, bytes: 0, ..place },
                    skipped.resize(Type::I32) << 3,
                )
            }
            _ => (place, out.word(0)),
        };
        let pointer = match place.space {
            Space::Shared => self.view(place, out.ty(ty), ty.bits() / 8),
            _ => self.global_pointer(place.address(), out.ty(ty), false),
        };
        Element { pointer, ty, shift }
    }

    /// Replaces so many bits by a function of them, and gives the old ones.
    fn update(
        &self,
        place: Place<'a>,
        bits: u32,
        acquires: bool,
        new: &dyn Fn(Val<'a>) -> Val<'a>,
    ) -> Val<'a> {
        let (out, own) = (self.out, integer(bits));
        // Local memory has no atomics, and needs none.
        if place.space == Space::Local {
            let words = self.read(place, bits / 8, Order::Plain);
            let old = if bits == 64 { words[0].joined(words[1], own) } else { words[0] };
            self.write(place, bits / 8, &pack(&[new(old)], bits / 8), Order::Plain);
            return old;
        }
        let (Element { pointer, ty, shift }, scope) =
            (self.container(place, bits), scope(place.space));
        let (mask, is_part) = (out.constant(ty, u64::MAX >> (64 - bits)), bits < ty.bits());
        let part =
            |whole: Val<'a>| if is_part { ((whole >> shift) & mask).resize(own) } else { whole };
        let seen = out.variable(ty);
        seen.set(self.modify(Code::AtomicLoad, pointer, ty, scope, false, &[]));
        self.repeat_while(|| {
            let expected = seen.get();
            let mut next = new(part(expected)).resize(ty);
            if is_part {
                next = (expected & !(mask << shift)) | (next & mask) << shift;
            }
            let found = self.modify(
                Code::AtomicCompareExchange,
                pointer,
                ty,
                scope,
                acquires,
                &[next, expected],
            );
            seen.set(found);
            found.differs(expected)
        });
        self.stop_if_cut();
        part(seen.get())
    }

    /// What an instruction leaves in memory.
    fn combine(&self, code: Code, old: Val<'a>, values: &[Val<'a>]) -> Val<'a> {
        let Some(&value) = values.first() else { return old };
        let glsl = |code| self.out.glsl(code, &[old, value]);
        match code {
            _ if value.ty.is_float() => {
                self.float_binary(Binary::Add, old.bitcast(value.ty), value).bits()
            }
            Code::AtomicIAdd => old + value,
            Code::AtomicSMin => glsl(Glsl::SMin),
            Code::AtomicUMin => glsl(Glsl::UMin),
            Code::AtomicSMax => glsl(Glsl::SMax),
            Code::AtomicUMax => glsl(Glsl::UMax),
            Code::AtomicAnd => old & value,
            Code::AtomicOr => old | value,
            Code::AtomicXor => old ^ value,
            Code::AtomicCompareExchange => old.equals(values[1]).select(value, old),
            _ => value,
        }
    }

    pub fn atomic(&self, to: Reg, code: Code, operands: &[Value]) -> Val<'a> {
        let (ty, acquires) = (self.function.regs[to.index()], self.acquires.has(to));
        let values: Vec<_> = operands[1..].iter().map(|&value| self.operand(value)).collect();
        let in_loop = |place| {
            vec![
                self.update(place, ty.bits(), acquires, &|old| self.combine(code, old, &values))
                    .bitcast(ty),
            ]
        };
        self.at(operands[0], &|place| match place.space {
            Space::Local => in_loop(place),
            Space::Global if ty.is_float() && self.shader.profile == Profile::Native => {
                let add = || vec![self.add_float(place.address(), acquires, values[0])];
                if ty == Type::F64 {
                    return add();
                }
                // The instruction may take subnormals for zero.
                let size = values[0].bits() & u32::MAX >> 1;
                self.out.choose(size.below(LEAST_PLAIN_ADDEND.to_bits()), || in_loop(place), add)
            }
            _ if ty.is_float() => in_loop(place),
            space => match self.container(place, ty.bits()) {
                Element { pointer, ty: own, .. } if own == ty => {
                    vec![self.modify(code, pointer, ty, scope(space), acquires, &values)]
                }
                _ => in_loop(place),
            },
        })[0]
    }

    fn add_float(&self, address: Val<'a>, acquires: bool, value: Val<'a>) -> Val<'a> {
        let capability = match value.ty {
            Type::F32 => Capability::AtomicFloat32AddEXT,
            _ => Capability::AtomicFloat64AddEXT,
        };
        self.out.extend_with("SPV_EXT_shader_atomic_float_add", capability);
        let pointer = self.global_pointer(address, self.out.ty(value.ty), false);
        self.modify(Code::AtomicFAddEXT, pointer, value.ty, Scope::QueueFamily, acquires, &[value])
    }

    pub fn modify_half(&self, code: Code, operands: &[Value]) -> Val<'a> {
        let values: Vec<_> = operands[1..].iter().map(|&value| self.operand(value)).collect();
        let new = |old| self.combine(code, old, &values);
        self.at(operands[0], &|place| vec![self.update(place, 16, false, &new)])[0]
    }

    /// An `f32` has more than twice the digits, so rounding twice loses nothing.
    pub fn add_half(&self, to: Reg, half: Half, operands: &[Value]) -> Val<'a> {
        let (widen, narrow) =
            if half == Half::F16 { ("from_f16", "to_f16") } else { ("from_bf16", "to_bf16") };
        let value = self.call_routine(widen, &[self.operand(operands[1])]);
        let add = |old| {
            let sum = self.float_binary(Binary::Add, self.call_routine(widen, &[old]), value);
            self.call_routine(narrow, &[sum])
        };
        self.at(operands[0], &|place| vec![self.update(place, 16, self.acquires.has(to), &add)])[0]
    }
}
