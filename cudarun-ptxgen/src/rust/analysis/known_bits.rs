//! Which bits of each integer are zeros or copies of its sign, and where the others were moved from.

use super::interval::signed_max;
use super::{Defs, Loops, Range, Ranges};
use crate::rust::ir::Binary::{self, *};
use crate::rust::ir::Value::Const;
use crate::rust::ir::{Cell, Function, Intrinsic, Kind, Op, Param, Reg, Type, Unary, Value, eval};

/// How many operations [`KnownBits::source`] looks through. Joining eight bytes takes a third of it.
const MAX_STEPS: usize = 32;

#[derive(Clone, Copy)]
pub struct Bits {
    /// Those that may be set.
    pub ones: u64,
    /// Its bounds as a signed number.
    pub least: i64,
    pub most: i64,
}

/// What a run of bits holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Zeros,
    /// The bits of this value, from this position up.
    Bits(Value, u32),
    /// Copies of the top bit of the byte at this position.
    Sign(Value, u32),
}

pub struct KnownBits {
    regs: Vec<(Type, Bits)>,
}

pub fn low_ones(count: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - count)
}

impl Bits {
    fn any(ty: Type) -> Self {
        Self::signed(ty, ty.bits())
    }

    fn signed(ty: Type, width: u32) -> Self {
        let most = low_ones(width - 1) as i64;
        Self { ones: ty.mask(), least: !most, most }
    }

    fn of_cell(cell: Cell) -> Self {
        match cell {
            Cell::S8 | Cell::S16 => Self::signed(Type::I32, 8 * cell.size() as u32),
            _ => Self::any(cell.ty()),
        }
    }

    /// The same, and within the range, with each of its two views as tight as the other shows.
    fn within(mut self, ty: Type, range: Range) -> Self {
        let smeared = |high: u64| low_ones(64 - high.leading_zeros());
        self.ones &= ty.mask() & smeared(range.high) & !low_ones(range.zeros.min(64));
        if self.ones <= signed_max(ty) {
            self.least = self.least.max(0);
            self.most = self.most.min(self.ones.min(range.high) as i64).max(self.least);
        }
        if self.least >= 0 {
            self.ones &= smeared(self.most as u64);
        }
        self
    }

    /// How many bits it takes as a signed number.
    pub fn signed_width(self) -> u32 {
        65 - (self.most.max(0) | !self.least.min(-1)).leading_zeros()
    }

    /// How many it takes without a sign if it is never negative, and otherwise with one.
    pub fn width(self) -> u32 {
        self.signed_width() - u32::from(self.least >= 0)
    }
}

impl KnownBits {
    pub fn of(function: &Function, defs: &Defs) -> Self {
        let ranges = Ranges::of(function, defs, &Loops::of(function));
        let mut known =
            Self { regs: function.regs.iter().map(|&ty| (ty, Bits::any(ty))).collect() };
        let define = |known: &mut Self, reg: Reg, bits: Option<Bits>| {
            let (ty, any) = known.regs[reg.index()];
            known.regs[reg.index()].1 = bits.unwrap_or(any).within(ty, ranges.known(reg).range);
        };
        for index in 0..function.regs.len() {
            define(&mut known, Reg(index as u32), None);
        }
        for param in &function.params {
            if let Param::Scalar { reg, cell } = *param {
                define(&mut known, reg, Some(Bits::of_cell(cell)));
            }
        }
        function.body.walk(&mut |node| match node.kind {
            Kind::Let(to, op) if function.regs[to.index()].is_integer() => {
                let bits = known.of_op(function.regs[to.index()], op);
                define(&mut known, to, bits);
            }
            Kind::Load { cell, .. } | Kind::LoadMany { cell, .. } => {
                node.kind.outputs(&mut |&to| define(&mut known, to, Some(Bits::of_cell(cell))));
            }
            _ => {}
        });
        known
    }

    /// Of an integer that the function had when it was analysed.
    pub fn get(&self, value: Value) -> Bits {
        match value {
            Value::Reg(reg) => self.regs[reg.index()].1,
            Const(ty, ones) => {
                Bits { ones, least: eval::signed(ty, ones), most: eval::signed(ty, ones) }
            }
            Value::Address(..) => Bits::any(Type::I64),
        }
    }

    fn of_op(&self, ty: Type, op: Op) -> Option<Bits> {
        let any = Bits::any(ty);
        Some(match op {
            Op::Unary(op, a) => {
                let a = self.get(a);
                match op {
                    Unary::SignExtend8 => Bits {
                        ones: a.ones as i8 as u64,
                        ..Bits::signed(ty, a.signed_width().min(8))
                    },
                    Unary::SignExtend16 => Bits {
                        ones: a.ones as i16 as u64,
                        ..Bits::signed(ty, a.signed_width().min(16))
                    },
                    Unary::SignExtend => Bits { ones: a.ones as i32 as u64, ..a },
                    Unary::Truncate if a.signed_width() <= 32 => a,
                    Unary::ZeroExtend | Unary::Truncate => Bits { ones: a.ones, ..any },
                    Unary::Abs if a.least > any.least => {
                        Bits { least: 0, most: a.most.max(-a.least), ..any }
                    }
                    Unary::Neg if a.least > any.least => {
                        Bits { least: -a.most, most: -a.least, ..any }
                    }
                    _ => return None,
                }
            }
            Op::Binary(op, a, b) => binary(op, ty, self.get(a), self.get(b))?,
            Op::Select(_, a, b) => {
                let (a, b) = (self.get(a), self.get(b));
                Bits {
                    ones: a.ones | b.ones,
                    least: a.least.min(b.least),
                    most: a.most.max(b.most),
                }
            }
            Op::Intrinsic(Intrinsic::ToI8, _) => Bits::signed(ty, 8),
            Op::Intrinsic(Intrinsic::ToI16, _) => Bits::signed(ty, 16),
            Op::Intrinsic(which @ (Intrinsic::AbsDiff | Intrinsic::UnsignedAbsDiff), [a, b, _]) => {
                let (a, b) = (self.get(a), self.get(b));
                let most = (a.most - b.least).max(b.most - a.least);
                let is_signed = which == Intrinsic::AbsDiff || a.least.min(b.least) >= 0;
                (is_signed && most <= any.most).then_some(Bits { least: 0, most, ..any })?
            }
            _ => return None,
        })
    }

    /// Follows `width` bits of a value, from `start` up, back through masks, extensions, sums of parts that do
    /// not overlap, and shifts by multiples of `grain`. Only whole bytes are ever found to be a sign.
    pub fn source(
        &self,
        defs: &Defs,
        (value, start): (Value, u32),
        width: u32,
        grain: u32,
    ) -> Source {
        let (mut value, mut start, mut is_sign) = (value, start, false);
        for _ in 0..MAX_STEPS {
            let bits = self.get(value);
            if bits.ones >> start & low_ones(width) == 0 {
                return Source::Zeros;
            }
            let Value::Reg(reg) = value else { break };
            if grain == 8 && start >= bits.signed_width() {
                (start, is_sign) = ((bits.signed_width() - 1) / 8 * 8, true);
            }
            let (run, end) = (low_ones(width) << start, start + width);
            let is_step = |count: u64| count.is_multiple_of(grain.into());
            (value, start) = match defs.get(value) {
                Some(Op::Binary(Shr | UnsignedShr, a, Const(_, count)))
                    if is_step(count)
                        && u64::from(end) + count <= self.regs[reg.index()].0.bits().into() =>
                {
                    (a, start + count as u32)
                }
                Some(Op::Binary(Shl, a, Const(_, count)))
                    if is_step(count) && count <= start.into() =>
                {
                    (a, start - count as u32)
                }
                Some(Op::Binary(And, a, Const(_, mask))) if mask & run == run => (a, start),
                Some(Op::Binary(op @ (Or | Xor | Add), a, b)) => {
                    let (x, y) = (self.get(a).ones, self.get(b).ones);
                    match (op != Add || x & y == 0, x & run, y & run) {
                        (true, _, 0) => (a, start),
                        (true, 0, _) => (b, start),
                        _ => break,
                    }
                }
                Some(Op::Unary(Unary::SignExtend8, a)) if end <= 8 => (a, start),
                Some(Op::Unary(Unary::SignExtend16, a)) if end <= 16 => (a, start),
                Some(Op::Unary(Unary::ZeroExtend | Unary::SignExtend | Unary::Truncate, a))
                    if end <= 32 =>
                {
                    (a, start)
                }
                _ => break,
            };
        }
        if is_sign { Source::Sign(value, start) } else { Source::Bits(value, start) }
    }
}

fn binary(op: Binary, ty: Type, a: Bits, b: Bits) -> Option<Bits> {
    let any = Bits::any(ty);
    let [a_least, a_most, b_least, b_most] = [a.least, a.most, b.least, b.most].map(i128::from);
    let is_shift = b.least == b.most && (0..ty.bits().into()).contains(&b.least);
    let width = a.signed_width().max(b.signed_width());
    let (ones, least, most) = match op {
        And => return Some(Bits { ones: a.ones & b.ones, ..Bits::signed(ty, width) }),
        Or | Xor => return Some(Bits { ones: a.ones | b.ones, ..Bits::signed(ty, width) }),
        Add if a.ones & b.ones == 0 => (a.ones | b.ones, a_least + b_least, a_most + b_most),
        Add => (any.ones, a_least + b_least, a_most + b_most),
        Sub => (any.ones, a_least - b_most, a_most - b_least),
        Mul => {
            let [p, q, r, s] =
                [a_least * b_least, a_least * b_most, a_most * b_least, a_most * b_most];
            (any.ones, p.min(q).min(r).min(s), p.max(q).max(r).max(s))
        }
        Div if b.least > 0 => (any.ones, (a_least / b_least).min(0), (a_most / b_least).max(0)),
        Min => (any.ones, a_least.min(b_least), a_most.min(b_most)),
        Max => (any.ones, a_least.max(b_least), a_most.max(b_most)),
        Shl if is_shift => (a.ones << b.least, a_least << b.least, a_most << b.least),
        Shr if is_shift => {
            let ones = (eval::signed(ty, a.ones) >> b.least) as u64;
            (ones, a_least >> b.least, a_most >> b.least)
        }
        UnsignedShr if is_shift => return Some(Bits { ones: a.ones >> b.least, ..any }),
        _ => return None,
    };
    Some(match least >= any.least.into() && most <= any.most.into() {
        true => Bits { ones, least: least as i64, most: most as i64 },
        false => Bits { ones, ..any },
    })
}
