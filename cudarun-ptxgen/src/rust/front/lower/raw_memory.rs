//! The intrinsics behind `core::ptr` and `core::mem`: fills, untyped copies, volatile accesses and undefined values.

use super::layout::Layout;
use super::place::Place;
use super::reinterpret::words;
use super::{Flow, Lowerer, Values};
use crate::rust::front::ty::{Con, Prim, Ty};
use crate::rust::ir::{Binary, Cell, Intrinsic, Kind, Object, Op, Storage, Value};

impl Lowerer<'_> {
    /// `None` if `name` is not for this file. The library's `intrinsics/raw.rs` says what each does.
    pub(super) fn raw_intrinsic(
        &mut self,
        name: &str,
        types: &[Ty],
        args: &[Values],
    ) -> Flow<Option<Values>> {
        let Some(ty) = types.first() else { return Ok(None) };
        let first = args.first().and_then(|it| it.first()).copied().unwrap_or(Value::FALSE);
        Ok(Some(match name {
            "raw_const" | "raw_mut" | "rewrap" | "raw_slice" => args.concat(),
            "nowhere" => vec![self.op(Op::intrinsic(Intrinsic::FromAddress, &[first]))],
            "thin" => {
                self.has_raw_pointers = true;
                vec![first]
            }
            "raw_len" => vec![args[0][1]],
            "same_metadata" => vec![match (args[0].get(1), args[1].get(1)) {
                (Some(&a), Some(&b)) => self.op2(Binary::Eq, a, b),
                _ => Value::TRUE,
            }],
            "moved" => {
                let at = self.op(Op::Offset(first, args[1][0]));
                [&[at], &args[0][1..]].concat()
            }
            "expose_bytes" => {
                self.function.reinterprets = true;
                self.expose_bytes(ty).map(|()| Vec::new())?
            }
            "stride" => vec![Value::i64(self.layout(ty)?.size)],
            "size_of_val" | "align_of_val" => {
                let element = match ty.con {
                    Con::Slice => ty.args()[0].clone(),
                    Con::Str => Ty::of(Prim::U8),
                    _ => ty.clone(),
                };
                let (size, align) = self.host_size(&element)?;
                vec![match args[0].get(1) {
                    _ if name == "align_of_val" => Value::i64(align),
                    Some(&len) => self.op2(Binary::Mul, len, Value::i64(size)),
                    None => Value::i64(size),
                }]
            }
            "require_no_padding" if self.has_padding(ty)? => {
                return self.fail(format!(
                    "a slice cannot be cast, since `{}` has padding\nhelp: fill the gaps with fields",
                    self.types.show(ty)
                ));
            }
            "require_no_padding" => Vec::new(),
            "recast" => self.reinterpret(ty, &types[1]).map(|_| vec![first])?,
            "anchor" => {
                self.expose_bytes(ty)?;
                let object = Object { storage: Storage::Local, size: 0, align: 1 };
                vec![Value::Address(self.function.new_object(object), 0)]
            }
            "past_anchor" => match first {
                Value::Address(_, offset) => vec![Value::i64(offset as u64)],
                _ => return self.fail("a kernel cannot work out this offset"),
            },
            "transmute" => self.transmute(args[0].clone(), ty, &types[1])?,
            "undefined" => self.undefined(ty)?,
            "zeros" => {
                let at = self.slot(ty)?;
                self.fill(at, ty, Value::i32(0))?;
                self.take(at, ty)?
            }
            "fill_bytes" => {
                let ty = self.with_padding(ty)?;
                self.fill(first, &ty, args[1][0]).map(|()| Vec::new())?
            }
            "copy_bytes" => {
                let ty = self.with_padding(ty)?;
                let values = self.read(Place::Memory(first), &ty)?;
                self.store(args[1][0], &ty, &values).map(|()| Vec::new())?
            }
            "read_unaligned" => self.read(Place::Packed(first, 1), ty)?,
            "write_unaligned" => {
                self.store_aligned((first, 1), ty, &args[1]).map(|()| Vec::new())?
            }
            "read_volatile" => self.read_volatile(first, ty)?,
            "write_volatile" => self.write_volatile(first, ty, &args[1]).map(|()| Vec::new())?,
            _ => return Ok(None),
        }))
    }

    pub(super) fn undefined(&mut self, ty: &Ty) -> Flow<Values> {
        let layout = self.layout(ty)?;
        let values: Values = if layout.is_large() {
            let Layout { size, align, .. } = *layout;
            let storage = Storage::Table(vec![0; size as usize]);
            vec![Value::Address(self.function.new_object(Object { storage, size, align }), 0)]
        } else {
            let zero = |cell: Cell| Op::copy(Value::Const(cell.ty(), 0));
            let each = layout.cells.iter();
            each.map(|&(_, cell)| self.define(cell.ty(), |to| Kind::Let(to, zero(cell)))).collect()
        };
        self.raw.undefined.extend(&values);
        Ok(values)
    }

    pub(super) fn are_undefined(&self, values: &[Value]) -> bool {
        let known = &self.raw.undefined;
        !known.is_empty() && !values.is_empty() && values.iter().all(|it| known.contains(it))
    }

    fn has_padding(&mut self, ty: &Ty) -> Flow<bool> {
        let layout = self.layout(ty)?;
        if ty.con == Con::Array {
            return Ok(layout.size > 0 && self.has_padding(&ty.args()[0])?);
        }
        let Some(fields) = layout.variants.first().filter(|_| !layout.is_union) else {
            return Ok(false);
        };
        let mut covered = 0;
        for field in fields {
            covered += if self.has_padding(&field.ty)? { 0 } else { self.layout(&field.ty)?.size };
        }
        Ok(covered < layout.size)
    }

    /// A type whose scalars cover all the bytes of this one that a program can tell from another's.
    fn with_padding(&mut self, ty: &Ty) -> Flow<Ty> {
        let layout = self.layout(ty)?;
        if !layout.is_fixed || !self.has_padding(ty)? {
            return Ok(ty.clone());
        }
        self.function.reinterprets = true;
        Ok(words(&layout))
    }

    /// Sets each byte of each scalar.
    fn fill(&mut self, at: Value, ty: &Ty, byte: Value) -> Flow<()> {
        let layout = self.layout(ty)?;
        if layout.is_union || layout.is_packed {
            self.function.reinterprets = true;
            return self.fill(at, &words(&layout), byte);
        }
        if ty.con == Con::Array && layout.size > 0 {
            let len = self.length(ty)?;
            let each = |this: &mut Self, index| {
                let at = this.element(at, index, layout.size / len);
                this.fill(at, &ty.args()[0], byte)
            };
            return match layout.is_large() {
                true => self.count(len, each),
                false => (0..len).try_for_each(|index| each(self, Value::i64(index))),
            };
        }
        if layout.tags.is_none() && !layout.variants.is_empty() {
            return layout.variants[0].iter().try_for_each(|field| {
                let at = self.offset(at, field.offset);
                self.fill(at, &field.ty, byte)
            });
        }
        if byte == Value::i32(0) && self.is_none_when_zero(ty) {
            return self.assemble(ty, 0, Vec::new()).and_then(|none| self.store(at, ty, &none));
        }
        if !matches!(ty.con, Con::Pointer(_)) {
            self.expose_bytes(ty)?;
        }
        for &(offset, cell) in &layout.cells {
            let word = Cell::unsigned(cell.size()).ty();
            let byte =
                if cell.size() == 8 { self.convert(Prim::U8, Prim::U64, byte) } else { byte };
            let ones = Value::new(word, (u64::MAX / 0xff) >> (64 - 8 * cell.size()));
            let bits = self.op2(Binary::Mul, byte, ones);
            let (value, at) = (cell.decode(bits, &mut |op| self.op(op)), self.offset(at, offset));
            self.push(Kind::Store { cell, at, value });
        }
        Ok(())
    }

    /// Whether it is one of the `Option`s whose `None` Rust promises to be all zeros.
    fn is_none_when_zero(&self, ty: &Ty) -> bool {
        let is_never_zero = |inner: &Ty| match inner.con {
            Con::Ref(_) => !matches!(inner.args()[0].con, Con::Slice | Con::Str),
            con => {
                con == Con::FunctionPointer
                    || matches!(
                        self.items.known_name(inner).as_deref(),
                        Some("NonNull" | "NonZero")
                    )
            }
        };
        self.items.known_name(ty).as_deref() == Some("Option") && is_never_zero(&ty.args()[0])
    }

    /// Aligned cells that hold all of a value.
    pub(super) fn aligned_cells(&mut self, ty: &Ty) -> Flow<Vec<(u64, Cell)>> {
        let (layout, mut cells) = (self.layout(ty)?, Vec::new());
        let by_words = layout.is_packed || layout.is_large() && !layout.is_fixed;
        self.function.reinterprets |= by_words;
        self.all_cells(&if by_words { words(&layout) } else { ty.clone() }, 0, &mut cells)?;
        Ok(cells)
    }

    fn read_volatile(&mut self, from: Value, ty: &Ty) -> Flow<Values> {
        let copy = self.slot(ty)?;
        for (offset, cell) in self.aligned_cells(ty)? {
            let [from, at] = [from, copy].map(|start| self.offset(start, offset));
            let bits = self.call_row("volatile_load", None, &[from, Value::i64(cell.size())])?[0];
            let value = cell.decode(bits, &mut |op| self.op(op));
            self.push(Kind::Store { cell, at, value });
        }
        self.take(copy, ty)
    }

    fn write_volatile(&mut self, to: Value, ty: &Ty, values: &[Value]) -> Flow<()> {
        let copy = self.slot(ty)?;
        self.store(copy, ty, values)?;
        for (offset, cell) in self.aligned_cells(ty)? {
            let [to, at] = [to, copy].map(|start| self.offset(start, offset));
            let value = self.load_cell(cell, at, cell.size());
            let bits = cell.encode(value, &mut |op| self.op(op));
            self.call_row("volatile_store", None, &[to, bits, Value::i64(cell.size())])?;
        }
        Ok(())
    }
}
