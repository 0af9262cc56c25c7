//! Computes each address from one nearby where it can: by a constant, which costs nothing, or by a stride.
//! Any other is put together in the order of the loops, so that its fixed part can be hoisted.
//!
//! ```text
//! before                            after
//! load x + 4 * (row * n + k)        p = x + 4 * row * n + 4 * k
//! load x + 4 * (row * n + k + 1)    load p
//!                                   load p + 4
//! ```

use super::builder::{Builder, edit};
use crate::rust::analysis::{
    Defs, Loops, Monomial, PointsTo, Polynomial, Polynomials, Ranges, Space,
};
use crate::rust::ir::{Binary, End, Function, Op, Param, Region, Type, Unary, Value};

/// How many of the latest addresses are tried.
const MAX_TRIES: usize = 48;
/// How many `Offset`s of one address are taken apart.
const MAX_OFFSETS: usize = 8;
/// In a round of more nodes than `LONG_ROUND`, an address is made of no more pointers, one for each loop and one before.
const MAX_POINTERS: usize = 2;
const LONG_ROUND: usize = 48;

/// An address that is at hand. Its sum has no constant.
struct Anchor {
    base: Value,
    bytes: Polynomial,
    address: Value,
}

/// The same for a slice's element at an `i32` index.
struct Element {
    base: Value,
    size: i64,
    index: Polynomial,
    address: Value,
}

struct Addresses {
    loops: Loops,
    points_to: PointsTo,
    sums: Polynomials,
    anchors: Vec<Anchor>,
    elements: Vec<Element>,
    /// The size of the innermost loop around the present node.
    round: usize,
}

pub fn run(function: &mut Function) -> bool {
    let (defs, loops) = (Defs::of(function), Loops::of(function));
    let sums = Polynomials::new(Ranges::of(function, &defs, &loops));
    let mut pass = Addresses {
        loops,
        points_to: PointsTo::of(function),
        sums,
        anchors: Vec::new(),
        elements: Vec::new(),
        round: 0,
    };
    edit(function, defs, |builder, body| pass.region(builder, body))
}

impl Addresses {
    fn region(&mut self, builder: &mut Builder, region: &mut Region) {
        let outer = (self.anchors.len(), self.elements.len());
        builder.refill(region, |builder, nodes, end| {
            for mut node in nodes {
                builder.loc = node.loc;
                if let Some(at) = node.kind.address_mut() {
                    *at = self.address(builder, *at);
                } else if let Some(body) = node.kind.body_mut().filter(|body| !body.is_cold()) {
                    self.region(builder, body);
                }
                builder.nodes.push(node);
            }
            if let End::Loop(repeat) = end {
                let outer = std::mem::replace(&mut self.round, repeat.body.size());
                self.region(builder, &mut repeat.body);
                self.round = outer;
            }
        });
        self.anchors.truncate(outer.0);
        self.elements.truncate(outer.1);
    }

    fn address(&mut self, builder: &mut Builder, at: Value) -> Value {
        let ty = if self.points_to.space(at) == Space::Shared { Type::I32 } else { Type::I64 };
        let (mut base, mut bytes, mut offsets) = (at, Polynomial::constant(ty, 0), Vec::new());
        while let Some(Op::Offset(inner, more)) =
            builder.defs.get(base).filter(|_| offsets.len() < MAX_OFFSETS)
        {
            bytes = bytes.plus(&self.sums.of(ty, more, &builder.defs, &builder.function.regs), 1);
            offsets.push(more);
            base = inner;
        }
        if offsets.is_empty() {
            return at;
        }
        if let Some(address) = self.signed(builder, at, base, &bytes) {
            return address;
        }
        if let Value::Address(object, start) = base {
            bytes.add_term(Monomial::ONE, start);
            base = Value::Address(object, 0);
        }
        let constant = Value::i64(std::mem::take(&mut bytes.constant) as u64);
        let same =
            self.candidates(base).find(|anchor| anchor.bytes == bytes).map(|anchor| anchor.address);
        let address = same.unwrap_or_else(|| {
            let address = match self.nearby(base, &bytes) {
                Some((address, stride)) => offset(builder, address, &stride, &[]),
                None => self.by_depth(builder, base, &bytes, &offsets),
            };
            self.anchors.push(Anchor { base, bytes, address });
            address
        });
        builder.has_changed = true;
        builder.op(Op::Offset(address, constant))
    }

    /// An `i32` index may wrap, so it cannot be taken apart. But one that is used is not negative, and so
    /// nothing wraps between it and one that is a little less.
    fn signed(
        &mut self,
        builder: &mut Builder,
        at: Value,
        base: Value,
        bytes: &Polynomial,
    ) -> Option<Value> {
        let is_slice =
            |param: &Param| matches!(*param, Param::Pointer { reg, .. } if Value::Reg(reg) == base);
        let (&[(_, size @ 1..)], &[wide]) =
            (&bytes.terms[..], &bytes.factors().collect::<Vec<_>>()[..])
        else {
            return None;
        };
        let Op::Unary(Unary::SignExtend, index) = builder.defs.get(Value::Reg(wide))? else {
            return None;
        };
        // A field's offset is less than an element's size.
        (builder.function.params.iter().any(is_slice) && (0..size).contains(&bytes.constant))
            .then_some(())?;
        let index = self.sums.of(Type::I32, index, &builder.defs, &builder.function.regs);
        let latest = self
            .elements
            .iter()
            .rev()
            .take(MAX_TRIES)
            .filter(|other| (other.base, other.size) == (base, size));
        let near = latest.filter(|other| other.index.terms == index.terms).find_map(|other| {
            let ahead = Some(index.constant - other.index.constant)
                .filter(|ahead| (0..1 << 20).contains(ahead))?;
            Some((other.address, ahead.wrapping_mul(size)))
        });
        let (address, distance) = near.unwrap_or_else(|| {
            let address = builder.op(Op::Offset(at, Value::i64(-bytes.constant as u64)));
            self.elements.push(Element { base, size, index, address });
            (address, 0)
        });
        Some(
            builder
                .op(Op::Offset(address, Value::i64(distance.wrapping_add(bytes.constant) as u64))),
        )
    }

    fn candidates(&self, base: Value) -> impl Iterator<Item = &Anchor> {
        self.anchors.iter().rev().take(MAX_TRIES).filter(move |anchor| anchor.base == base)
    }

    fn depth(&self, product: Monomial) -> u32 {
        product.factors().map(|reg| self.loops.depth(Value::Reg(reg))).max().unwrap_or(0)
    }

    /// The anchor that is the least stride away. A stride is one term, which some loop around does not change.
    fn nearby(&self, base: Value, bytes: &Polynomial) -> Option<(Value, Polynomial)> {
        let deepest = |sum: &Polynomial| sum.terms.iter().map(|term| self.depth(term.0)).max();
        let is_alike = |anchor: &&Anchor| {
            anchor.bytes.ty == bytes.ty && deepest(&anchor.bytes) == deepest(bytes)
        };
        let strides = self
            .candidates(base)
            .filter(is_alike)
            .map(|anchor| (anchor.address, bytes.minus(&anchor.bytes)));
        strides
            .filter(|(_, stride)| bytes.terms.len() > 1 && stride.terms.len() == 1)
            .filter(|(_, stride)| deepest(stride) < deepest(bytes) || deepest(bytes) == Some(0))
            .min_by_key(|(_, stride)| (stride.terms[0].1.unsigned_abs(), stride.terms[0].1 < 0))
    }

    fn by_depth(
        &mut self,
        builder: &mut Builder,
        base: Value,
        bytes: &Polynomial,
        offsets: &[Value],
    ) -> Value {
        let parts = offsets
            .iter()
            .map(|&more| self.sums.parts(bytes.ty, more, &builder.defs, &builder.function.regs));
        let parts: Vec<_> = parts.flatten().collect();
        // What is no deeper than the base goes in one sum.
        let depth = |term: &(Monomial, i64)| self.depth(term.0).max(self.loops.depth(base));
        let mut terms = bytes.terms.clone();
        terms.sort_by_key(depth);
        let sum = |terms: &[_]| Polynomial { ty: bytes.ty, constant: 0, terms: terms.to_vec() };
        let levels: Vec<_> = terms.chunk_by(|a, b| depth(a) == depth(b)).map(sum).collect();
        // A parameter takes no register, and a pointer for each slice and loop would take two. A long round can afford
        // to add it last.
        let is_param = bytes.ty == Type::I64
            && builder.defs.get(base).is_none()
            && self.loops.depth(base) == 0;
        if is_param && levels.len() > MAX_POINTERS && self.round > LONG_ROUND {
            let all = levels.iter().fold(Value::i64(0), |outer, level| {
                let own = builder.sum(level, &parts);
                builder.binary(Binary::Add, outer, own)
            });
            return builder.op(Op::Offset(base, all));
        }
        levels.iter().fold(base, |address, level| offset(builder, address, level, &parts))
    }
}

fn offset(
    builder: &mut Builder,
    address: Value,
    bytes: &Polynomial,
    parts: &[(Polynomial, Value)],
) -> Value {
    let bytes = builder.sum(bytes, parts);
    let bytes = builder.resize(bytes, Type::I64);
    builder.op(Op::Offset(address, bytes))
}
