//! Integer arithmetic.

use super::modifiers::Type;
use super::{DecodeError, Decoded, Decoder, copy, lane, require};
use crate::lanes::low_bits;
use crate::program::op::{Formula, Propagation, Register, Source};

/// Which part of a product an instruction keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Low,
    High,
    Wide,
}

const PARTS: [(&str, Part); 3] = [("lo", Part::Low), ("hi", Part::High), ("wide", Part::Wide)];

pub(super) fn sum() -> Formula {
    rows!(|a, b| a.wrapping_add(b))
}

fn product(ty: Type, part: Part, a: u64, b: u64) -> u64 {
    let whole = ty.read(a).wrapping_mul(ty.read(b));
    (if part == Part::High { whole >> ty.bits } else { whole }) as u64
}

impl Decoder<'_, '_> {
    pub(super) fn integer(&mut self, opcode: &str) -> Decoded {
        let ty = self.ty()?;
        require(ty.is_integer() && ty.bits >= 16)?;
        require(!ty.is_pair || matches!(opcode, "add" | "min" | "max"))?;
        if matches!(opcode, "addc" | "subc" | "madc") || self.modifiers.contains(&"cc") {
            return self.with_carry(opcode, ty);
        }
        match opcode {
            "add" | "sub" => self.add(ty, opcode == "sub"),
            "mul" | "mad" => self.multiply(ty, opcode == "mad"),
            "mul24" | "mad24" => self.multiply_24(ty, opcode == "mad24"),
            "min" | "max" => self.extreme(ty, opcode == "max"),
            "dp4a" | "dp2a" => self.dot(ty, opcode == "dp2a"),
            "div" | "rem" => {
                let divide = if opcode == "div" { i128::checked_div } else { i128::checked_rem };
                // Dividing by zero sets every bit.
                let formula =
                    lane(move |[a, b, ..]| divide(ty.read(a), ty.read(b)).unwrap_or(-1) as u64);
                self.compute(&[ty, ty], Propagation::Whole, formula)
            }
            "neg" => self.compute(&[ty], Propagation::Upward, rows!(|a| a.wrapping_neg())),
            "abs" => self.compute(
                &[ty],
                Propagation::Whole,
                lane(move |[a, ..]| ty.read(a).unsigned_abs() as u64),
            ),
            "sad" => {
                let formula = lane(move |[a, b, c, _]| {
                    c.wrapping_add(ty.read(a).abs_diff(ty.read(b)) as u64)
                });
                self.compute(&[ty; 3], Propagation::Whole, formula)
            }
            _ => Err(DecodeError::Form),
        }
    }

    fn add(&mut self, ty: Type, subtracts: bool) -> Decoded {
        let sign = if subtracts { -1 } else { 1 };
        let (propagation, formula) = if ty == Type::S32 && self.take("sat") {
            (
                Propagation::Whole,
                lane(move |[a, b, ..]| ty.saturate(ty.read(a) + sign * ty.read(b))),
            )
        } else if ty.is_pair {
            (Propagation::Upward, lane(move |operands| ty.each(operands, &|[a, b, ..]| a + b)))
        } else if subtracts {
            (Propagation::Upward, rows!(|a, b| a.wrapping_sub(b)))
        } else {
            (Propagation::Upward, sum())
        };
        self.compute(&[ty, ty], propagation, formula)
    }

    fn multiply(&mut self, ty: Type, adds: bool) -> Decoded {
        let part = self.must_choose(&PARTS)?;
        require(part != Part::Wide || ty.bits < 64)?;
        let saturates = adds && part == Part::High && ty == Type::S32 && self.take("sat");
        // `mul` has no third operand, which leaves it zero.
        let formula = match (part, ty) {
            (Part::Low, _) => rows!(|a, b, c| a.wrapping_mul(b).wrapping_add(c)),
            (Part::Wide, Type::U32) => {
                rows!(|a, b, c| (a as u32 as u64 * (b as u32 as u64)).wrapping_add(c))
            }
            (Part::Wide, Type::S32) => {
                rows!(|a, b, c| c.wrapping_add_signed(a as i32 as i64 * (b as i32 as i64)))
            }
            _ if saturates => {
                lane(move |[a, b, c, _]| ty.saturate(ty.read(product(ty, part, a, b)) + ty.read(c)))
            }
            _ => lane(move |[a, b, c, _]| product(ty, part, a, b).wrapping_add(c)),
        };
        let propagation = if part == Part::High { Propagation::Whole } else { Propagation::Upward };
        self.compute(&[ty; 3][..2 + usize::from(adds)], propagation, formula)
    }

    fn multiply_24(&mut self, ty: Type, adds: bool) -> Decoded {
        let shift = self.must_choose(&[("lo", 0), ("hi", 16)])?;
        let saturates = adds && shift == 16 && ty == Type::S32 && self.take("sat");
        let narrow = Type { bits: 24, ..ty };
        let formula = lane(move |[a, b, c, _]| {
            let total = ty.read(((narrow.read(a) * narrow.read(b)) >> shift) as u64) + ty.read(c);
            if saturates { ty.saturate(total) } else { total as u64 }
        });
        self.compute(&[ty; 3][..2 + usize::from(adds)], Propagation::Whole, formula)
    }

    fn extreme(&mut self, ty: Type, is_max: bool) -> Decoded {
        let floor = if ty.is_signed() && self.take("relu") { 0 } else { i128::MIN };
        let pick = move |[a, b, ..]: [u64; 4]| {
            let (a, b) = (ty.read(a), ty.read(b));
            (if is_max { a.max(b) } else { a.min(b) }).max(floor) as u64
        };
        let formula =
            if ty.is_pair { lane(move |operands| ty.each(operands, &pick)) } else { lane(pick) };
        self.compute(&[ty, ty], Propagation::Whole, formula)
    }

    /// `dp4a` pairs four bytes with four. `dp2a` pairs two halves with two of the bytes.
    fn dot(&mut self, a_type: Type, has_halves: bool) -> Decoded {
        let b_type = Type { bits: 8, ..self.ty()? };
        let (bits, skipped) =
            if has_halves { (16, self.must_choose(&[("lo", 0), ("hi", 16)])?) } else { (8, 0) };
        let a_type = Type { bits, ..a_type };
        let formula = lane(move |[a, b, c, _]| {
            let term =
                |index| a_type.read(a >> (index * bits)) * b_type.read(b >> (skipped + index * 8));
            c.wrapping_add((0..32 / bits).map(term).sum::<i128>() as u64)
        });
        let mut from = self.sources(&[Type::U32; 3])?;
        // A byte that is left out or multiplied by zero may have no value, as a pixel's padding has none.
        for (own, other) in [(0, 1), (1, 0)].into_iter().filter(|_| !has_halves) {
            let used = lane(|[a, b, ..]| {
                a & u64::from_le_bytes(b.to_le_bytes().map(|byte| if byte == 0 { 0 } else { 0xFF }))
            });
            from[own] = self.derive(32, &[from[own], from[other]], Propagation::Bits, used);
        }
        if has_halves {
            let used = lane(move |[b, ..]| b & 0xFFFF << skipped);
            from[1] = self.derive(32, &from[1..2], Propagation::Bits, used);
        }
        let to = self.destination(&self.operands[0])?;
        self.set(to, &from, Propagation::Whole, formula);
        Ok(())
    }

    /// The extended-precision forms, which keep a carry flag in a register of its own.
    fn with_carry(&mut self, opcode: &str, ty: Type) -> Decoded {
        let (family, reads_carry) =
            opcode.strip_suffix('c').map_or((opcode, false), |base| (base, true));
        require(matches!(family, "add" | "sub" | "mad"))?;
        let carry = self.carry.unwrap_or_else(|| Register { row: self.new_rows(1), bits: 1 });
        self.carry = Some(carry);

        let mut from = self.sources(&[ty; 3][..2 + usize::from(family == "mad")])?;
        if family == "mad" {
            let part = self.must_choose(&PARTS[..2])?;
            let formula = lane(move |[a, b, ..]| product(ty, part, a, b));
            from = vec![self.derive(ty.bits, &from[..2], Propagation::Whole, formula), from[2]];
        }
        // Subtracting adds the complement, so its flag is set when there is no borrow.
        let subtracts = family == "sub";
        from.push(if reads_carry {
            Source::Register(carry)
        } else {
            self.constant(subtracts.into())
        });
        let total = move |[a, b, carry, _]: [u64; 4]| {
            let [a, b] = [a, if subtracts { !b } else { b }].map(|value| value & low_bits(ty.bits));
            u128::from(a) + u128::from(b) + u128::from(carry & 1)
        };
        let value = self.derive(
            ty.bits,
            &from,
            Propagation::Upward,
            lane(move |operands| total(operands) as u64),
        );
        if self.take("cc") {
            self.set(
                carry,
                &from,
                Propagation::Whole,
                lane(move |operands| (total(operands) >> ty.bits) as u64),
            );
        }
        let to = self.destination(&self.operands[0])?;
        self.set(to, &[value], Propagation::Bits, copy());
        Ok(())
    }
}
