//! Runs of numbers that the library moves with one instruction, or packs into words.

use super::{Flow, Lowerer, Values};
use crate::rust::front::ty::Ty;
use crate::rust::ir::{Binary, Cell, Kind, Op, Type, Unary, Value};

/// What an instruction moves in place of `count` such cells, and how many of those.
fn carrier(cell: Cell, count: u64) -> (Cell, u64) {
    match cell.size() * count {
        _ if cell.size() >= 4 || count == 1 => (cell, count),
        2 => (Cell::U16, 1),
        bytes => (Cell::I32, bytes / 4),
    }
}

impl Lowerer<'_> {
    fn only_cell(&mut self, ty: &Ty) -> Flow<Cell> {
        Ok(self.layout(ty)?.cells[0].1)
    }

    /// Some narrow numbers side by side, the first in the low bits.
    fn joined(&mut self, cell: Cell, values: &[Value]) -> Value {
        let (bits, mut word) = (8 * cell.size() as u32, None);
        for (index, &value) in values.iter().enumerate() {
            let mut part = match cell {
                Cell::S8 | Cell::S16 => self.op2(Binary::And, value, Value::i32((1 << bits) - 1)),
                _ => value,
            };
            if let Some(low) = word {
                part = self.op2(Binary::Shl, part, Value::i32(bits * index as u32));
                part = self.op2(Binary::Or, low, part);
            }
            word = Some(part);
        }
        word.unwrap_or(Value::i32(0))
    }

    pub(super) fn word_of(&mut self, ty: &Ty, room: Value, index: u32) -> Flow<Value> {
        let (cell, first) = (self.only_cell(ty)?, 4 * u64::from(index));
        let mut values = Vec::new();
        for byte in (first..first + 4).step_by(cell.size() as usize) {
            let at = self.offset(room, byte - byte % cell.size());
            values.push(self.define(cell.ty(), |to| Kind::Load { to, cell, at }));
        }
        let bits = match cell.ty() {
            Type::F32 => self.op1(Unary::Bitcast(Type::I32), values[0]),
            Type::F64 => self.op1(Unary::Bitcast(Type::I64), values[0]),
            _ => values[0],
        };
        Ok(match cell.size() {
            4 => bits,
            8 => {
                let half = self.op2(Binary::UnsignedShr, bits, Value::i32(index % 2 * 32));
                self.op1(Unary::Truncate, half)
            }
            _ => self.joined(cell, &values),
        })
    }

    pub(super) fn load_run(&mut self, ty: &Ty, at: Value, count: u32, guard: Value) -> Flow<Value> {
        let (own, room) = (self.only_cell(ty)?, self.room(ty, count)?);
        let (cell, len) = carrier(own, count.into());
        let to: Vec<_> = (0..len).map(|_| self.function.new_reg(cell.ty())).collect();
        self.push(Kind::LoadMany { to: to.clone(), cell, at, guard });
        let zero = Value::new(cell.ty(), 0);
        let loaded: Values =
            to.iter().map(|&reg| self.op(Op::Select(guard, Value::Reg(reg), zero))).collect();
        for byte in (0..u64::from(count)).map(|index| index * own.size()) {
            let mut value = loaded[(byte / cell.size()) as usize];
            if cell != own {
                value = self.op2(
                    Binary::UnsignedShr,
                    value,
                    Value::i32(8 * (byte % cell.size()) as u32),
                );
                value = self.normalised(own, value);
            }
            let at = self.offset(room, byte);
            self.push(Kind::Store { cell: own, at, value });
        }
        Ok(room)
    }

    pub(super) fn store_run(
        &mut self,
        ty: &Ty,
        at: Value,
        values: &[Value],
        guard: Value,
    ) -> Flow<()> {
        let own = self.only_cell(ty)?;
        let (cell, len) = carrier(own, values.len() as u64);
        let values = match cell == own {
            true => values.to_vec(),
            false => values
                .chunks(values.len() / len as usize)
                .map(|part| self.joined(own, part))
                .collect(),
        };
        self.push(Kind::StoreMany { cell, at, values, guard });
        Ok(())
    }
}
