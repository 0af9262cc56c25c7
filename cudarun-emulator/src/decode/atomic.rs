//! `atom` and `red`.

use cudarun_ptx::Operand;

use super::modifiers::Type;
use super::{DecodeError, Decoded, Decoder, require};
use crate::float::host::{is_nan, is_tiny};
use crate::float::{Format, Mode, Operation};
use crate::program::formula::LaneFormula;
use crate::program::op::{Atomic, AtomicElement, AtomicKind, Op, Source};

const OPERATIONS: [&str; 10] =
    ["add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"];

impl Decoder<'_, '_> {
    pub(super) fn atomic(&mut self, opcode: &str) -> Decoded {
        let name = OPERATIONS[self.take_any(&OPERATIONS).ok_or(DecodeError::Form)?];
        let (ty, count) = self.elements()?;
        let (kind, update) = match ty.format() {
            Some(format) => (AtomicKind::Combine, self.float_update(name, ty, format)?),
            // The machine compares both halves of a 128-bit value, before it updates either.
            None if name == "cas" && count == 2 => {
                (AtomicKind::CompareAndSwap, Box::new(|[_, _, new, _]: [u64; 4]| new) as _)
            }
            None => integer_update(name, ty),
        };
        let (to, address, values) = match (opcode, self.operands) {
            ("atom", [to, address, values @ ..]) => (self.destinations(to)?, address, values),
            ("red", [address, values @ ..]) => (Vec::new(), address, values),
            _ => return Err(DecodeError::Form),
        };
        require(values.len() == 1 + usize::from(kind == AtomicKind::CompareAndSwap))?;
        let first = self.parts(&values[0], ty)?;
        let second =
            values.get(1).map_or(Ok(vec![Source::ZERO; count]), |value| self.parts(value, ty))?;
        let is_kept = !matches!(self.operands[0], Operand::Name("_"));
        let to = if is_kept || count == 1 { to } else { Vec::new() };
        require(
            first.len() == count && second.len() == count && (to.is_empty() || to.len() == count),
        )?;
        let element = |(index, first)| AtomicElement {
            to: to.get(index).copied(),
            operands: [first, second[index]],
        };
        let elements = first.into_iter().enumerate().map(element).collect();
        let access = self.access(address, ty, true)?;
        self.emit(Op::Atomic(Box::new(Atomic { access, kind, elements, update })));
        Ok(())
    }

    pub(super) fn float_update(
        &mut self,
        name: &str,
        ty: Type,
        format: Format,
    ) -> Decoded<LaneFormula> {
        require(name == "add" && format.bits() == ty.bits && ty.bits >= 16)?;
        self.take("noftz");
        Ok(Box::new(move |operands @ [old, value, _, is_global]| {
            if format == Format::F32 {
                let [old, value] = [old as u32, value as u32];
                let sum = (f32::from_bits(old) + f32::from_bits(value)).to_bits();
                if !(is_tiny(old) | is_tiny(value) | is_tiny(sum) | is_nan(sum)) {
                    return sum.into();
                }
            }
            // Global memory has an adder of its own, which flushes subnormals and leaves NaNs alone.
            let is_global = is_global == 1;
            let mode = Mode { flushes: format == Format::F32 && is_global, ..Mode::plain(format) };
            match [value, old].into_iter().find(|&operand| format.is_nan(operand)) {
                Some(nan) if format == Format::F64 && is_global => nan,
                _ => ty.each(operands, &|[old, value, ..]| {
                    mode.apply(Operation::Add, [value, old, 0])
                }),
            }
        }))
    }
}

pub(super) fn integer_update(name: &str, ty: Type) -> (AtomicKind, LaneFormula) {
    use AtomicKind::{Combine, CompareAndSwap, Exchange};
    let (kind, update): (_, fn(i128, i128, i128) -> i128) = match name {
        "add" => return (AtomicKind::Sum, Box::new(|[old, value, ..]| old.wrapping_add(value))),
        "min" => (Combine, |old, value, _| old.min(value)),
        "max" => (Combine, |old, value, _| old.max(value)),
        "inc" => (Combine, |old, limit, _| if old >= limit { 0 } else { old + 1 }),
        "dec" => (Combine, |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 }),
        "and" => (Combine, |old, value, _| old & value),
        "or" => (Combine, |old, value, _| old | value),
        "xor" => (Combine, |old, value, _| old ^ value),
        "exch" => (Exchange, |_, value, _| value),
        _ => (CompareAndSwap, |old, expected, new| if old == expected { new } else { old }),
    };
    (kind, Box::new(move |[old, a, b, _]| update(ty.read(old), ty.read(a), ty.read(b)) as u64))
}
