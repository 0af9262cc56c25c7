//! A cell's value as the bytes that memory holds, which are little-endian.
//!
//! *Bits* are a value of [`Cell::unsigned`]. Each function has `emit` make its operations.

use super::{Binary, Cell, Intrinsic, Op, Type, Unary, Value};

type Emit<'a> = &'a mut dyn FnMut(Op) -> Value;

impl Cell {
    /// The unsigned integer of 1, 2, 4 or 8 bytes.
    pub fn unsigned(size: u64) -> Self {
        match size {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::I32,
            _ => Self::I64,
        }
    }

    /// The bits of one of its values.
    pub fn encode(self, value: Value, emit: Emit<'_>) -> Value {
        match self {
            Self::U8 | Self::U16 | Self::I32 | Self::I64 => value,
            Self::S8 | Self::S16 => low_bytes(value, self.size(), emit),
            Self::Bool => emit(Op::Select(value, Value::i32(1), Value::i32(0))),
            Self::F32 => emit(Op::Unary(Unary::Bitcast(Type::I32), value)),
            Self::F64 => emit(Op::Unary(Unary::Bitcast(Type::I64), value)),
            Self::Ptr => emit(Op::intrinsic(Intrinsic::ToAddress, &[value])),
        }
    }

    /// The value that has these bits.
    pub fn decode(self, bits: Value, emit: Emit<'_>) -> Value {
        match self {
            Self::U8 | Self::U16 | Self::I32 | Self::I64 => bits,
            Self::S8 => emit(Op::Unary(Unary::SignExtend8, bits)),
            Self::S16 => emit(Op::Unary(Unary::SignExtend16, bits)),
            Self::Bool => emit(Op::Binary(Binary::Ne, bits, Value::i32(0))),
            Self::F32 | Self::F64 => emit(Op::Unary(Unary::Bitcast(self.ty()), bits)),
            Self::Ptr => emit(Op::intrinsic(Intrinsic::FromAddress, &[bits])),
        }
    }
}

fn low_bytes(word: Value, size: u64, emit: Emit<'_>) -> Value {
    emit(Op::Binary(Binary::And, word, Value::i32((1 << (8 * size)) - 1)))
}

/// `size` bytes from `offset` on, of bits that have `whole` bytes.
pub fn extract(mut bits: Value, whole: u64, offset: u64, size: u64, emit: Emit<'_>) -> Value {
    if offset > 0 {
        bits = emit(Op::Binary(Binary::UnsignedShr, bits, Value::i32(8 * offset as u32)));
    }
    if whole == 8 && size < 8 {
        bits = emit(Op::Unary(Unary::Truncate, bits));
    }
    if size < 4 && offset + size < whole { low_bytes(bits, size, emit) } else { bits }
}

/// The bits whose halves, of `size` bytes each, are these.
pub fn join(mut halves: [Value; 2], size: u64, emit: Emit<'_>) -> Value {
    if size == 4 {
        halves = halves.map(|half| emit(Op::Unary(Unary::ZeroExtend, half)));
    }
    let high = emit(Op::Binary(Binary::Shl, halves[1], Value::i32(8 * size as u32)));
    emit(Op::Binary(Binary::Or, halves[0], high))
}
