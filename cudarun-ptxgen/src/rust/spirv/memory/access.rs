//! Loads and stores, and cells as words.

use spirv::Op as Code;

use super::Order;
use super::pointers::Place;
use crate::rust::analysis::Space;
use crate::rust::ir::{Cell, Reg, Type, Value};
use crate::rust::spirv::assembler::{Assembler, Id};
use crate::rust::spirv::value::Val;
use crate::rust::spirv::writer::Writer;

/// The cell at `index` in some words. `is_alone` says that they have nothing but zeros above it.
pub fn unpack<'a>(words: &[Val<'a>], cell: Cell, index: usize, is_alone: bool) -> Val<'a> {
    let (start, bits) = (index * cell.size() as usize, 8 * cell.size() as u32);
    let (word, shift) = (words[start / 4], 8 * (start % 4) as u32);
    let unsigned = || if is_alone { word } else { word.field(shift, bits, false) };
    match cell {
        Cell::Bool => unsigned().differs(0),
        Cell::U8 | Cell::U16 => unsigned(),
        Cell::S8 | Cell::S16 => word.field(shift, bits, true),
        Cell::I32 | Cell::F32 => word.bitcast(cell.ty()),
        Cell::I64 | Cell::Ptr => word.joined(words[start / 4 + 1], Type::I64),
        Cell::F64 => word.joined(words[start / 4 + 1], Type::F64),
    }
}

/// A word that is not full may have anything above its cells.
pub fn pack<'a>(values: &[Val<'a>], size: u32) -> Vec<Val<'a>> {
    match size {
        8 => values.iter().flat_map(|value| value.halves()).collect(),
        _ => {
            let word = |cells: &[Val<'a>]| {
                (1..).zip(&cells[1..]).fold(cells[0].bits(), |word, (index, cell)| {
                    word.with_field(word.out.word(8 * size * index), 8 * size, cell.bits())
                })
            };
            values.chunks(4 / size as usize).map(word).collect()
        }
    }
}

impl Val<'_> {
    /// The word, with so many bits from `start` on taken from the low ones of `field`.
    pub fn with_field(self, start: Self, bits: u32, field: Self) -> Self {
        let operands = [self.id, field.id, start.id, self.out.word(bits).id];
        self.out.op(Code::BitFieldInsert, Type::I32, &operands)
    }
}

impl Assembler {
    /// The type that moves so many bytes in one access.
    pub(super) fn unit(&self, bytes: u32) -> Id {
        if bytes <= 4 { self.integer(8 * bytes) } else { self.vector(Type::I32, bytes / 4) }
    }

    pub(super) fn words_of(&self, unit: Id, bytes: u32) -> Vec<Val<'_>> {
        match bytes {
            ..4 => vec![self.op(Code::UConvert, Type::I32, &[unit])],
            4 => vec![self.val(unit, Type::I32)],
            _ => (0..bytes / 4).map(|index| self.component(unit, index)).collect(),
        }
    }

    pub(super) fn unit_of(&self, words: &[Val<'_>], bytes: u32) -> Id {
        let ids: Vec<_> = words.iter().map(|word| word.id).collect();
        match bytes {
            ..4 => self.compute(Code::UConvert, self.unit(bytes), &ids),
            4 => ids[0],
            _ => self.compute(Code::CompositeConstruct, self.unit(bytes), &ids),
        }
    }
}

impl<'a> Writer<'a> {
    /// Fewer than four bytes come with zeros above them.
    pub(super) fn read(&self, place: Place<'a>, bytes: u32, order: Order) -> Vec<Val<'a>> {
        match place.space {
            Space::ReadOnly if order == Order::Plain => {
                self.read_global(place.address(), bytes, Order::Constant)
            }
            Space::Shared | Space::Local => self.read_array(place, bytes, order),
            _ => self.read_global(place.address(), bytes, order),
        }
    }

    pub(super) fn write(&self, place: Place<'a>, bytes: u32, words: &[Val<'a>], order: Order) {
        match place.space {
            Space::Shared | Space::Local => self.write_array(place, bytes, words, order),
            _ => self.write_global(place.address(), bytes, words, order),
        }
    }

    pub fn load(&self, to: &[Reg], cell: Cell, at: Value, guard: Value) {
        let bytes = cell.size() as u32 * to.len() as u32;
        let read = || self.at(at, &|place| self.read(place, bytes, Order::Plain));
        let zeros = || vec![self.out.word(0); bytes.div_ceil(4) as usize];
        let words = match guard {
            Value::TRUE => read(),
            _ => self.out.choose(self.operand(guard), read, zeros),
        };
        for (index, &reg) in to.iter().enumerate() {
            self.define(reg, unpack(&words, cell, index, to.len() == 1));
        }
    }

    pub fn store(&self, cell: Cell, at: Value, values: &[Value], guard: Value) {
        let values: Vec<_> =
            values.iter().map(|&it| self.operand(self.defs.unwrapped(it, cell))).collect();
        let write = || self.write_cells(at, cell.size() as u32, &values, Order::Plain);
        match guard {
            Value::TRUE => write(),
            _ => self.out.when(self.operand(guard), write),
        }
    }

    fn write_cells(&self, at: Value, size: u32, values: &[Val<'a>], order: Order) {
        let words = pack(values, size);
        self.at(at, &|place| {
            self.write(place, size * values.len() as u32, &words, order);
            Vec::new()
        });
    }

    /// A store if it has a second operand, and otherwise a load.
    pub fn volatile(&self, bytes: u32, operands: &[Value]) -> Option<Val<'a>> {
        if let [at, value] = *operands {
            self.write_cells(at, bytes, &[self.operand(value)], Order::Volatile);
            return None;
        }
        let words = self.at(operands[0], &|place| self.read(place, bytes, Order::Volatile));
        Some(if bytes == 8 { words[0].joined(words[1], Type::I64) } else { words[0] })
    }
}
