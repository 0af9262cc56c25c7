//! Reads a term of a sum as an operation on bytes, on narrower fields of words, or on a half and a byte.

use crate::rust::analysis::{Defs, KnownBits, Source, low_ones};
use crate::rust::ir::Binary::*;
use crate::rust::ir::Value::Const;
use crate::rust::ir::{Intrinsic, Op, Unary, Value, eval};

/// How a byte of a word is read as a number: `(byte >> shift & mask ^ flip) + bias`.
#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub shift: u32,
    pub mask: u8,
    pub flip: u8,
    pub bias: i8,
    /// Whether the number fits an `i8`, and not a `u8`.
    pub is_signed: bool,
    /// Whether it is two whole bytes instead.
    pub is_half: bool,
}

const BYTE: Format =
    Format { shift: 0, mask: 0xff, flip: 0, bias: 0, is_signed: false, is_half: false };

#[derive(Clone, Copy)]
pub struct Field {
    pub word: Value,
    /// The position of its byte's lowest bit.
    pub start: u32,
    pub format: Format,
}

#[derive(Clone, Copy)]
pub enum Partner {
    Weight(i64),
    Factor(Field),
    /// The term is the distance between the two, or with `true` its square.
    Distance(Field, bool),
}

pub struct Reader<'a> {
    pub defs: &'a Defs,
    pub known: &'a KnownBits,
}

impl Reader<'_> {
    pub fn term(&self, mut value: Value) -> Option<(Field, Partner)> {
        match self.defs.get(value) {
            Some(Op::Unary(Unary::SignExtend, inner)) => value = inner,
            Some(Op::Unary(Unary::ZeroExtend, inner)) if self.known.get(inner).least >= 0 => {
                value = inner;
            }
            _ => {}
        }
        let weighed =
            |a, weight| Some((self.field(a).or_else(|| self.half(a))?, Partner::Weight(weight)));
        let apart = |a, b, is_squared| {
            let (a, b) = (self.field(a)?, self.field(b)?);
            (a.format.is_signed == b.format.is_signed)
                .then_some((a, Partner::Distance(b, is_squared)))
        };
        let found = match self.defs.get(value) {
            Some(Op::Binary(Mul, a, Const(ty, bits))) => weighed(a, eval::signed(ty, bits)),
            Some(Op::Binary(Shl, a, Const(_, count @ ..16))) => weighed(a, 1 << count),
            Some(Op::Binary(Mul, a, b)) => {
                let squared = self.difference(a).filter(|_| a == b);
                squared.and_then(|(a, b)| apart(a, b, true)).or_else(|| {
                    match (self.field(a), self.field(b)) {
                        (Some(a), Some(b)) => Some((a, Partner::Factor(b))),
                        (Some(byte), None) => Some((self.half(b)?, Partner::Factor(byte))),
                        (None, byte) => Some((self.half(a)?, Partner::Factor(byte?))),
                    }
                })
            }
            Some(Op::Intrinsic(..)) => self.difference(value).and_then(|(a, b)| apart(a, b, false)),
            _ => None,
        };
        found.or_else(|| weighed(value, 1))
    }

    /// The two numbers whose difference it is, but perhaps for its sign.
    fn difference(&self, value: Value) -> Option<(Value, Value)> {
        match self.defs.get(value)? {
            Op::Binary(Sub, a, b) | Op::Intrinsic(Intrinsic::AbsDiff, [a, b, _]) => Some((a, b)),
            Op::Intrinsic(Intrinsic::UnsignedAbsDiff, [a, b, _])
                if self.known.get(a).least.min(self.known.get(b).least) >= 0 =>
            {
                Some((a, b))
            }
            _ => None,
        }
    }

    fn field(&self, value: Value) -> Option<Field> {
        let plain = self.unbiased(value)?;
        // Quantised numbers are stored with a constant added.
        if let Some(Op::Binary(Add, stored, Const(ty, bits))) = self.defs.get(value)
            && let Some(mut field) = self.unbiased(stored).filter(|field| !field.format.is_signed)
            && let Ok(bias @ ..0) = i8::try_from(eval::signed(ty, bits))
            && i16::from(field.format.mask) + i16::from(bias) <= i8::MAX.into()
        {
            (field.format.bias, field.format.is_signed) = (bias, true);
            return Some(field);
        }
        Some(plain)
    }

    fn half(&self, value: Value) -> Option<Field> {
        let bits = self.known.get(value);
        let Source::Bits(word, start) = self.known.source(self.defs, (value, 0), 16, 16) else {
            return None;
        };
        let format = Format { is_signed: bits.least < 0, is_half: true, ..BYTE };
        (bits.width() <= 16 && word != value).then_some(Field { word, start, format })
    }

    fn unbiased(&self, value: Value) -> Option<Field> {
        let bits = self.known.get(value);
        let (width, is_signed) = (bits.width(), bits.least < 0);
        if !(2..=8).contains(&width) || value.reg().is_none() {
            return None;
        }
        let whole = Format { is_signed, ..BYTE };
        let (word, start, format) = match self.known.source(self.defs, (value, 0), 8, 8) {
            Source::Bits(word, start) if word != value && self.is_whole(word, start, width) => {
                (word, start, whole)
            }
            _ => match self.known.source(self.defs, (value, 0), width, 1) {
                Source::Bits(word, start) if word != value && start % 8 + width <= 8 => {
                    // A short signed field is an unsigned one with its top bit flipped, less that bit's weight.
                    let flip = if is_signed && width < 8 { 1u8 << (width - 1) } else { 0 };
                    let (shift, mask, bias) = (start % 8, low_ones(width) as u8, -(flip as i8));
                    (word, start - shift, Format { shift, mask, flip, bias, ..whole })
                }
                _ => (value, 0, whole),
            },
        };
        Some(Field { word, start, format })
    }

    /// Whether the byte is the word's own, and not just a mask or a shift of a field that lies further back.
    fn is_whole(&self, word: Value, start: u32, width: u32) -> bool {
        self.known.source(self.defs, (word, start), width, 1) == Source::Bits(word, start)
    }
}
