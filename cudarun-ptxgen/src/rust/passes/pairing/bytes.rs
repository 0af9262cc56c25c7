//! Converts neighbouring 8-bit floats together.

use super::Pairer;
use super::formats::{BYTES, is_available};
use super::lanes::{Lane, Side};
use crate::rust::ir::Binary::{And, Or, Shl, UnsignedShr};
use crate::rust::ir::{Intrinsic, Op, Value};

impl Pairer<'_, '_> {
    /// The `f16` for a byte, which may be part of a word.
    pub fn widened_byte(&mut self, row: Intrinsic, byte: Value) -> Option<Lane> {
        let pair = BYTES.iter().find(|format| format.widen == row)?.widen_pair;
        let unmasked = match self.old.get(byte) {
            Some(Op::Binary(And, word, Value::Const(_, 0xff))) => word,
            _ => byte,
        };
        let (word, shift) = match self.old.get(unmasked) {
            Some(Op::Binary(UnsignedShr, word, Value::Const(_, shift @ (8 | 16 | 24)))) => {
                (word, shift as u32)
            }
            _ => (unmasked, 0),
        };
        is_available(pair, self.architecture).then(|| {
            let bytes = self.with(UnsignedShr, word, shift & 16);
            let side = if shift & 8 == 0 { Side::Low } else { Side::High };
            Lane { word: self.call(pair, &[bytes]), side }
        })
    }

    /// `a | b`, if that puts two or four rounded floats side by side.
    pub fn packed_bytes(&mut self, a: Value, b: Value) -> Option<Value> {
        let (mut rest, mut parts) = (vec![a, b], [None; 4]);
        for _ in 0..6 {
            let Some(part) = rest.pop() else { break };
            let (byte, shift) = match self.old.get(part)? {
                Op::Binary(Or, a, b) => {
                    rest.extend([a, b]);
                    continue;
                }
                Op::Binary(Shl, byte, Value::Const(_, shift @ (8 | 16 | 24))) => (byte, shift),
                _ => (part, 0),
            };
            let Op::Intrinsic(row, [wide, ..]) = self.old.get(byte)? else { return None };
            let format = BYTES.iter().find(|format| format.round == row)?;
            if parts[shift as usize / 8].replace((format.round_pair, wide)).is_some() {
                return None;
            }
        }
        let mut pair = |low: Option<(Intrinsic, Value)>, high: Option<_>| {
            let ((row, low), (other, high)) = low.zip(high)?;
            (row == other && is_available(row, self.architecture))
                .then(|| self.call(row, &[low, high]))
        };
        match parts {
            _ if !rest.is_empty() => None,
            [a, b, None, None] => pair(a, b).map(|word| self.with(And, word, 0xffff)),
            [a, b, c, d] => {
                let halves = [pair(a, b)?, pair(c, d)?];
                Some(self.call(Intrinsic::JoinLowLow, &halves))
            }
        }
    }
}
