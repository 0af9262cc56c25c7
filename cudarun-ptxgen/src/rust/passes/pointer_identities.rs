//! The identities of pointers as numbers. They take offsets out of an address, so that a variable which is only
//! compared with itself needs none.

use super::builder::Builder;
use crate::rust::ir::{Binary, Intrinsic, Op, Param, Storage, Value};

/// An object gets up to this alignment for the asking.
const MAX_ALIGN: u64 = 16;

impl Builder<'_> {
    pub(super) fn simplify_pointers(
        &mut self,
        row: Intrinsic,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let again = |this: &mut Self, operands: &[Value]| this.op(Op::intrinsic(row, operands));
        Some(match (row, self.as_sum(a)) {
            (Intrinsic::Distance, _) if a == b => Value::i64(0),
            (Intrinsic::ToAddress, Some((base, bytes))) => {
                let start = again(self, &[base]);
                self.binary(Binary::Add, start, bytes)
            }
            (Intrinsic::ToAddress, None) => self.as_number(a)?,
            (Intrinsic::IsNull, _) => {
                let address = self.as_number(a)?;
                self.binary(Binary::Eq, address, Value::i64(0))
            }
            (Intrinsic::Distance, Some((base, bytes))) => {
                let rest = again(self, &[base, b]);
                self.binary(Binary::Add, rest, bytes)
            }
            (Intrinsic::Distance, None) => {
                let (base, bytes) = self.as_sum(b)?;
                let rest = again(self, &[a, base]);
                self.binary(Binary::Sub, rest, bytes)
            }
            (Intrinsic::Misalignment, _) if b == Value::i64(0) => b,
            (Intrinsic::Misalignment, Some((base, bytes))) => {
                let start = again(self, &[base, b]);
                let sum = self.binary(Binary::Add, start, bytes);
                self.and(sum, b)
            }
            (Intrinsic::Misalignment, None) => {
                self.align(a, b.bits()?.checked_add(1)?).then_some(Value::i64(0))?
            }
            _ => return None,
        })
    }

    /// A pointer as another one and some bytes.
    fn as_sum(&self, at: Value) -> Option<(Value, Value)> {
        match (at, self.defs.get(at)) {
            (Value::Address(object, bytes), _) if bytes != 0 => {
                Some((Value::Address(object, 0), Value::i64(bytes as u64)))
            }
            (_, Some(Op::Offset(base, bytes))) => Some((base, bytes)),
            _ => None,
        }
    }

    /// The number that a pointer was made from.
    fn as_number(&self, at: Value) -> Option<Value> {
        match self.defs.get(at)? {
            Op::Intrinsic(Intrinsic::FromAddress, [address, ..]) => Some(address),
            _ => None,
        }
    }

    /// Whether the start of an object or a buffer has this alignment, or could be given it.
    fn align(&mut self, start: Value, wanted: u64) -> bool {
        let Value::Address(object, _) = start else {
            let has_it = |param: &Param| matches!(*param, Param::Pointer { reg, align, .. } if Value::Reg(reg) == start && align >= wanted);
            return self.function.params.iter().any(has_it);
        };
        let object = &mut self.function.objects[object.index()];
        let is_ours = !matches!(object.storage, Storage::Argument(_));
        if is_ours && wanted <= MAX_ALIGN && wanted.is_power_of_two() {
            object.align = object.align.max(wanted);
        }
        object.align >= wanted
    }
}
