//! Hands values of any shape to other threads, scalar by scalar: by shuffles, or through shared memory.

use super::{Flow, Lowerer, Values};
use crate::rust::front::ty::{Con, Ty};
use crate::rust::ir::{Binary, Cell, Kind, ObjectId, Op, Type, Unary, Value};

/// A block has at most so many warps.
const MAX_WARPS: u64 = 32;

/// How a scalar travels: as a word, unless it is larger.
fn carrier(cell: Cell) -> Cell {
    if cell.size() < 4 || cell == Cell::Bool { Cell::I32 } else { cell }
}

impl Lowerer<'_> {
    pub(super) fn part_width(&self, width: Value) -> Flow<()> {
        match width.bits() {
            Some(1 | 2 | 4 | 8 | 16 | 32) => Ok(()),
            _ => self.fail("a part of a warp has 1, 2, 4, 8, 16 or 32 lanes\nhelp: take the next larger one, and let the spare lanes pass a neutral value"),
        }
    }

    /// The scalars of a type that may go to another thread.
    fn travelling(&mut self, ty: &Ty) -> Flow<Vec<Cell>> {
        let layout = self.layout(ty)?;
        if layout.is_large() {
            return self
                .fail("this value is too large to shuffle\nhelp: go through `shared` memory");
        }
        let cells: Vec<_> = layout.cells.iter().map(|it| it.1).collect();
        if cells.contains(&Cell::Ptr) {
            return self.fail(format!(
                "a reference or a pointer cannot go to another thread, and `{}` has one\nhelp: pass what it points to, or its index",
                self.types.show(ty)
            ));
        }
        Ok(cells)
    }

    fn departing(&mut self, cell: Cell, value: Value) -> Value {
        if cell == Cell::Bool {
            self.op(Op::Select(value, Value::i32(1), Value::i32(0)))
        } else {
            value
        }
    }

    /// A thread that has panicked gives any bits, so this makes a valid value of whatever has come.
    fn arrived(&mut self, ty: &Ty, values: &mut [Value]) -> Flow<()> {
        let layout = self.layout(ty)?;
        if let Some(&[first, ref others @ ..]) = layout.tags.as_deref() {
            let (come, kept_as) = (values[0], layout.cells[0].1.ty());
            values[0] = Value::new(kept_as, first);
            for &tag in others {
                let is_it = self.op2(Binary::Eq, come, Value::new(kept_as, tag));
                values[0] = self.op(Op::Select(is_it, Value::new(kept_as, tag), values[0]));
            }
        }
        match (ty.con, layout.cells.first()) {
            (_, None) => {}
            (Con::Prim(_), Some((_, Cell::Bool))) => {
                values[0] = self.op2(Binary::Ne, values[0], Value::i32(0))
            }
            (Con::Prim(_), Some(&(_, cell))) => values[0] = self.normalised(cell, values[0]),
            _ if layout.is_union => {
                for (value, &(_, cell)) in values.iter_mut().zip(&layout.cells) {
                    *value = self.normalised(cell, *value);
                }
            }
            (Con::Array, _) => {
                for element in values.chunks_mut(values.len() / self.length(ty)? as usize) {
                    self.arrived(&ty.args()[0], element)?;
                }
            }
            _ => {
                for field in layout.variants.iter().flatten() {
                    self.arrived(&field.ty, &mut values[field.scalars.clone()])?;
                }
            }
        }
        Ok(())
    }

    /// `a` is the value's scalars, and then the other arguments of the row.
    pub(super) fn shuffled(&mut self, ty: &Ty, a: &[Value]) -> Flow<Values> {
        let (cells, mut values) = (self.travelling(ty)?, Vec::new());
        let word = |this: &mut Self, value| -> Flow<Value> {
            Ok(this.call_row("shuffle", None, &[&[value], &a[cells.len()..]].concat())?[0])
        };
        let mut scalars = cells.iter().zip(a).peekable();
        while let Some((&cell, &value)) = scalars.next() {
            // Two halves go in one word, and `arrived` clears the rest of the low one.
            if let Some((_, &high)) = scalars.next_if(|next| [cell, *next.0] == [Cell::U16; 2]) {
                let high = self.op2(Binary::Shl, high, Value::i32(16));
                let pair = self.op2(Binary::Or, value, high);
                let pair = word(self, pair)?;
                values.extend([pair, self.op2(Binary::UnsignedShr, pair, Value::i32(16))]);
                continue;
            }
            let value = self.departing(cell, value);
            if carrier(cell).size() == 4 {
                values.push(word(self, value)?);
                continue;
            }
            let is_float = cell.ty().is_float();
            let bits = if is_float { self.op1(Unary::Bitcast(Type::I64), value) } else { value };
            let high = self.op2(Binary::UnsignedShr, bits, Value::i32(32));
            let [low, high] = [bits, high].map(|half| {
                let half = self.op1(Unary::Truncate, half);
                word(self, half).map(|half| self.op1(Unary::ZeroExtend, half))
            });
            let high = self.op2(Binary::Shl, high?, Value::i32(32));
            let bits = self.op2(Binary::Or, high, low?);
            values.push(if is_float { self.op1(Unary::Bitcast(Type::F64), bits) } else { bits });
        }
        self.arrived(ty, &mut values).map(|()| values)
    }

    /// Shared memory that a function of the library needs only while it runs, and whether it is new. One place
    /// in the user's code has one for each `key`, by whatever path it is reached.
    pub(super) fn scratch(&mut self, key: &[Ty], size: u64) -> Flow<(ObjectId, bool)> {
        // The innermost of the user's functions tells which instance the call site is in.
        let caller = self.frames.iter().rfind(|frame| !frame.is_library);
        let key = (self.pos, [caller.map_or(&[][..], |frame| &frame.args), key].concat());
        if let Some(&id) = self.shared.get(&key) {
            return Ok((id, false));
        }
        let id = self.shared_bytes(size, size.clamp(4, 8))?;
        self.shared.insert(key, id);
        Ok((id, true))
    }

    pub(super) fn published_size(&mut self, ty: &Ty) -> Flow<u64> {
        Ok(self.travelling(ty)?.into_iter().map(|cell| carrier(cell).size()).sum())
    }

    /// Room for a value from each warp, and whether an earlier call may have used it. Each scalar has an array.
    pub(super) fn totals(&mut self, ty: &Ty) -> Flow<Values> {
        let size = self.published_size(ty)?;
        let (id, is_new) = self.scratch(&[ty.clone(), Ty::UNIT], size * MAX_WARPS)?;
        self.function.totals.extend(is_new.then_some(id));
        Ok(vec![Value::Address(id, 0), Value::new(Type::Bool, (!is_new || self.loops > 0).into())])
    }

    /// Each scalar of a warp's total, and its address.
    fn slots(&mut self, ty: &Ty, totals: Value, warp: Value) -> Flow<Vec<(Cell, Value)>> {
        let (mut slots, mut offset) = (Vec::new(), 0);
        for cell in self.travelling(ty)? {
            let (array, size) = (self.offset(totals, offset), carrier(cell).size());
            slots.push((cell, self.element(array, warp, size)));
            offset += size * MAX_WARPS;
        }
        Ok(slots)
    }

    /// `a` is the totals, the warp, and the value's scalars.
    pub(super) fn publish(&mut self, ty: &Ty, a: &[Value]) -> Flow<()> {
        for ((cell, at), &value) in self.slots(ty, a[0], a[1])?.into_iter().zip(&a[2..]) {
            let value = self.departing(cell, value);
            self.push(Kind::Store { cell: carrier(cell), at, value });
        }
        Ok(())
    }

    pub(super) fn fetch(&mut self, ty: &Ty, totals: Value, warp: Value) -> Flow<Values> {
        let mut values = Vec::new();
        for (cell, at) in self.slots(ty, totals, warp)? {
            let cell = carrier(cell);
            values.push(self.define(cell.ty(), |to| Kind::Load { to, cell, at }));
        }
        self.arrived(ty, &mut values).map(|()| values)
    }
}
