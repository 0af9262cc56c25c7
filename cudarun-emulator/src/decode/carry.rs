//! Extended-precision integer arithmetic.

use super::integer::{PARTS, Part, product};
use super::modifiers::Type;
use super::{Decoded, Decoder, copy, lane, require};
use crate::program::op::{Propagation, Register, Source};

impl Decoder<'_, '_> {
    /// These forms keep a carry flag in a register of its own.
    pub(super) fn with_carry(&mut self, opcode: &str, ty: Type) -> Decoded {
        let (family, reads_carry) =
            opcode.strip_suffix('c').map_or((opcode, false), |base| (base, true));
        require(matches!(family, "add" | "sub" | "mad"))?;
        let carry = self.carry.unwrap_or_else(|| Register::new(self.new_rows(1), 1));
        self.carry = Some(carry);

        let mut from = self.sources(&[ty; 3][..2 + usize::from(family == "mad")])?;
        if family == "mad" {
            let part = self.must_choose(&PARTS[..2])?;
            let formula = match (part, ty) {
                (Part::Low, _) => sized!(ty.bits, |a, b| a.wrapping_mul(b)),
                (_, Type::U32) => narrow!(|a, b| ((a as u64 * b as u64) >> 32) as u32),
                _ => lane(move |[a, b, ..]| product(ty, part, a, b)),
            };
            from = vec![self.derive(ty.bits, &from[..2], Propagation::Whole, formula), from[2]];
        }
        // Subtracting adds the complement, so its flag is set when there is no borrow.
        let subtracts = family == "sub";
        from.push(if reads_carry {
            Source::Register(carry)
        } else {
            Source::constant(subtracts.into())
        });
        let top = ty.bits - 1;
        let total = sized!(ty.bits, |a, b, c| a
            .wrapping_add(if subtracts { !b } else { b })
            .wrapping_add(c & 1));
        let value = self.derive(ty.bits, &from, Propagation::Upward, total);
        if self.take("cc") {
            let overflow = sized!(ty.bits, |a, b, c| {
                let b = if subtracts { !b } else { b };
                (a & b | (a | b) & !a.wrapping_add(b).wrapping_add(c & 1)) >> top & 1
            });
            self.set(carry, &from, Propagation::Whole, overflow);
        }
        let to = self.destination(&self.operands[0])?;
        self.set(to, &[value], Propagation::Bits, copy());
        Ok(())
    }
}
