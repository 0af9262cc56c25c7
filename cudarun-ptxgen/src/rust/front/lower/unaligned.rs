//! Loads and stores at addresses that are less aligned than their cells. A GPU has none, so they go in pieces.

use super::Lowerer;
use crate::rust::ir::{Cell, Kind, Value, bytes};

/// The alignment of what lies `offset` bytes after an address with this one.
pub fn alignment_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

impl Lowerer<'_> {
    /// `at` is a multiple of `align`.
    pub(super) fn load_cell(&mut self, cell: Cell, at: Value, align: u64) -> Value {
        if align >= cell.size() {
            return self.define(cell.ty(), |to| Kind::Load { to, cell, at });
        }
        self.function.reinterprets = true;
        let size = cell.size() / 2;
        let halves = [0, size].map(|start| {
            let at = self.offset(at, start);
            self.load_cell(Cell::unsigned(size), at, align)
        });
        let emit = &mut |op| self.op(op);
        let bits = bytes::join(halves, size, emit);
        cell.decode(bits, emit)
    }

    pub(super) fn store_cell(&mut self, cell: Cell, at: Value, align: u64, value: Value) {
        if align >= cell.size() {
            return self.push(Kind::Store { cell, at, value });
        }
        self.function.reinterprets = true;
        let bits = cell.encode(value, &mut |op| self.op(op));
        for start in (0..cell.size()).step_by(align as usize) {
            let value = bytes::extract(bits, cell.size(), start, align, &mut |op| self.op(op));
            let at = self.offset(at, start);
            self.push(Kind::Store { cell: Cell::unsigned(align), at, value });
        }
    }
}
