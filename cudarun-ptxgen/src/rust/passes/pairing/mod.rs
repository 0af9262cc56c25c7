//! Computes on narrow floats with the GPU's own instructions, each of which works on both halves of a word.
//!
//! An operation on a half becomes that on its whole word, which is then the same as its neighbour's.
//! Where two results are packed into a word, the operations that are still apart are joined from there upwards.
//!
//! ```text
//! before                                         after
//! a = to_f16(from_f16(x & 0xffff) * 2)           w = mul_f16x2(x, 0x40004000)
//! b = to_f16(from_f16(x >> 16) * 2)
//! w = a | b << 16
//! ```

mod atomics;
mod bytes;
mod carried;
mod formats;
mod lanes;

use std::collections::HashMap;

use self::formats::{BYTES, HALVES};
use self::lanes::{Lane, Side};
use super::builder::{Builder, edit};
use crate::rust::analysis::Defs;
use crate::rust::ir::Binary::{self, And, Or, Shl, UnsignedShr};
use crate::rust::ir::{
    Architecture, End, Function, Intrinsic, Kind, Op, Reg, Region, Type, Unary, Value,
};

struct Pairer<'a, 'f> {
    builder: &'a mut Builder<'f>,
    architecture: &'a Architecture,
    /// The definitions as they were, which are what the patterns match.
    old: Defs,
    /// Whether each old register is sure to fit in 16 bits.
    is_narrow: Vec<bool>,
    /// The registers that are now computed as part of a word.
    lanes: HashMap<Reg, Lane>,
    /// What has been made since a region last ended, and so is sure to be in sight.
    made: HashMap<Op, Value>,
    packed: HashMap<[Lane; 2], Value>,
}

pub fn applies(function: &Function) -> bool {
    function.body.has(|kind| match *kind {
        Kind::Let(_, Op::Intrinsic(row, _)) => formats::converts(row),
        Kind::Call(ref call) => HALVES.iter().any(|half| half.atomic_add == call.intrinsic),
        _ => false,
    })
}

pub fn run(function: &mut Function, architecture: &Architecture) -> bool {
    atomics::join(function, architecture);
    carried::join(function, architecture);
    let (old, is_narrow) = (Defs::of(function), carried::narrow_regs(function));
    edit(function, Defs::default(), |builder, body| {
        let (lanes, made, packed) = Default::default();
        Pairer { builder, architecture, old, is_narrow, lanes, made, packed }.region(body);
    });
    true
}

/// A word of two halves, in the form that [`Pairer::packing`] looks for.
fn pack_plainly(builder: &mut Builder, low: Value, high: Value) -> Value {
    let shifted = builder.binary(Shl, high, Value::i32(16));
    builder.binary(Or, low, shifted)
}

impl Pairer<'_, '_> {
    fn region(&mut self, region: &mut Region) {
        let outer = std::mem::take(&mut self.builder.nodes);
        for mut node in std::mem::take(&mut region.nodes) {
            self.builder.loc = node.loc;
            if let Kind::Let(to, op) = node.kind {
                let op = self.rewrite(to, op).map_or(op, Op::copy);
                self.builder.define(to, op);
            } else {
                node.kind.body_mut().into_iter().for_each(|body| self.region(body));
                self.builder.nodes.push(node);
            }
        }
        if let End::Loop(repeat) = &mut region.end {
            self.region(&mut repeat.body);
        }
        region.nodes = std::mem::replace(&mut self.builder.nodes, outer);
        (self.made, self.packed) = Default::default();
    }

    fn rewrite(&mut self, to: Reg, op: Op) -> Option<Value> {
        let lane = match op {
            Op::Binary(Or, ..) => return self.packing(op),
            Op::Intrinsic(Intrinsic::FromF16, [half, ..]) => {
                let lane = self.lane(half);
                let low = self.in_low_half(lane);
                return Some(self.call(Intrinsic::FromF16, &[low]));
            }
            Op::Intrinsic(Intrinsic::FromBf16, [half, ..]) => {
                let lane = self.lane(half);
                let bits = match self.source(lane) {
                    Lane { word, side: Side::High } => self.with(And, word, 0xffff_0000),
                    Lane { word, .. } => self.with(Shl, word, 16),
                };
                return Some(self.builder.unary(Unary::Bitcast(Type::F32), bits));
            }
            Op::Intrinsic(row, [byte, ..]) if BYTES.iter().any(|format| format.widen == row) => {
                self.widened_byte(row, byte)?
            }
            Op::Select(which, a, b) if self.is_narrow[to.index()] => self.blend(which, a, b)?,
            _ => {
                let may_fuse = self.builder.function.may_fuse;
                self.on_words(formats::native(op, &self.old, may_fuse, self.architecture)?)
            }
        };
        self.lanes.insert(to, lane);
        let low = self.in_low_half(lane);
        Some(if lane.side == Side::High { low } else { self.with(And, low, 0xffff) })
    }

    fn with(&mut self, op: Binary, a: Value, constant: u32) -> Value {
        self.op(Op::Binary(op, a, Value::i32(constant)))
    }

    fn call(&mut self, row: Intrinsic, operands: &[Value]) -> Value {
        self.op(Op::intrinsic(row, operands))
    }

    fn op(&mut self, op: Op) -> Value {
        *self.made.entry(op).or_insert_with(|| self.builder.op(op))
    }

    /// A selection between halves, if either has a neighbour.
    fn blend(&mut self, which: Value, a: Value, b: Value) -> Option<Lane> {
        let (yes, no) = (self.lane(a), self.lane(b));
        let side = Some(yes.side.or(no.side)).filter(|&side| side != Side::Both)?;
        let Some(mask) = self.mask(which, 3) else {
            // Small integers are better left as they are.
            let is_half = |value: Value| {
                value.reg().is_some_and(|reg| self.lanes.contains_key(&reg))
                    || matches!(
                        self.old.get(value),
                        Some(
                            Op::Binary(And, _, Value::Const(_, 0xffff))
                                | Op::Binary(UnsignedShr, _, Value::Const(_, 16))
                        )
                    )
            };
            return (is_half(a) || is_half(b))
                .then(|| self.combine([yes, no], &|yes, no| Op::Select(which, yes, no)));
        };
        let [mask, yes, no] = [mask, yes, no].map(|lane| self.word(lane, side));
        let opposite = self.op(Op::Unary(Unary::Not, mask));
        let [yes, no] = [(mask, yes), (opposite, no)].map(|(a, b)| self.op(Op::Binary(And, a, b)));
        Some(Lane { word: self.op(Op::Binary(Or, yes, no)), side })
    }

    /// A half that is all ones where the condition holds, and zero elsewhere.
    fn mask(&mut self, condition: Value, depth: u32) -> Option<Lane> {
        let depth = depth.checked_sub(1)?;
        let (lane, is_negated) = match self.old.get(condition)? {
            Op::Unary(Unary::Not, opposite) => (self.mask(opposite, depth)?, true),
            Op::Binary(op @ (And | Or), a, b) => {
                let masks = [self.mask(a, depth)?, self.mask(b, depth)?];
                (self.combine(masks, &|a, b| Op::Binary(op, a, b)), false)
            }
            Op::Binary(op, a, b) if op.is_comparison() => {
                let wanted = if op == Binary::Ne { Binary::Eq } else { op };
                let native = formats::native_comparison(
                    Op::Binary(wanted, a, b),
                    &self.old,
                    self.architecture,
                )?;
                (self.on_words(native), op != wanted)
            }
            _ => return None,
        };
        let word = if is_negated { self.op(Op::Unary(Unary::Not, lane.word)) } else { lane.word };
        Some(Lane { word, ..lane })
    }

    /// A word that is put together from two halves, or from 8-bit floats.
    fn packing(&mut self, op: Op) -> Option<Value> {
        let Op::Binary(Or, a, b) = op else { return None };
        if self.builder.type_of(a) != Type::I32 {
            return None;
        }
        for (low, shifted) in [(a, b), (b, a)] {
            if let Some(Op::Binary(Shl, high, Value::Const(_, 16))) = self.old.get(shifted)
                && self.is_narrow(low)
            {
                let halves = [self.lane(low), self.lane(high)];
                return Some(self.pack(halves, lanes::MAX_DEPTH));
            }
        }
        self.packed_bytes(a, b)
    }
}
