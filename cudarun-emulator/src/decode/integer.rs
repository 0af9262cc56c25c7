//! Integer arithmetic.

use super::modifiers::Type;
use super::{DecodeError, Decoded, Decoder, lane, require};
use crate::lanes::{low_bits, sign_extend};
use crate::program::formula::{Formula, Rule};
use crate::program::op::Propagation;

/// Which part of a product an instruction keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Low,
    High,
    Wide,
}

pub(super) const PARTS: [(&str, Part); 3] =
    [("lo", Part::Low), ("hi", Part::High), ("wide", Part::Wide)];

pub(super) fn sum(bits: u32) -> Formula {
    sized!(bits, |a, b| a.wrapping_add(b)).by(Rule::Add)
}

/// Dividing by zero sets every bit.
fn division(ty: Type, gives_rest: bool) -> Formula {
    let (bits, mask) = (ty.bits, low_bits(ty.bits));
    if ty.is_signed() {
        return costly!(|a, b| match (sign_extend(a, bits), sign_extend(b, bits)) {
            (_, 0) => u64::MAX,
            (a, b) => (if gives_rest { a.wrapping_rem(b) } else { a.wrapping_div(b) }) as u64,
        });
    }
    costly!(|a, b| match (a & mask, b & mask) {
        (_, 0) => u64::MAX,
        (a, b) if gives_rest => a % b,
        (a, b) => a / b,
    })
}

/// `min` or `max` of a type that is no pair.
fn extreme(ty: Type, is_max: bool) -> Formula {
    let (spare, flip) = ty.sort_key();
    // With all their bits flipped, values sort the other way.
    let flip = if is_max { !flip } else { flip };
    if ty.bits == 64 {
        return wide!(|a, b| if ((a ^ flip) as i64) < (b ^ flip) as i64 { a } else { b });
    }
    let flip = (flip >> 32) as u32;
    narrow!(|a, b| if ((a << spare ^ flip) as i32) < (b << spare ^ flip) as i32 { a } else { b })
}

/// The integer in the bits of `mask`, whose sign is the bit of `sign` if it has one.
#[inline(always)]
fn extended(word: u32, mask: u32, sign: u32) -> u32 {
    (word & mask ^ sign).wrapping_sub(sign)
}

pub(super) fn product(ty: Type, part: Part, a: u64, b: u64) -> u64 {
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
                self.compute(&[ty, ty], Propagation::Whole, division(ty, opcode == "rem"))
            }
            "neg" => {
                self.compute(&[ty], Propagation::Upward, sized!(ty.bits, |a| a.wrapping_neg()))
            }
            "abs" if ty == Type::S32 => {
                self.compute(&[ty], Propagation::Whole, narrow!(|a| (a as i32).unsigned_abs()))
            }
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
            (Propagation::Upward, sized!(ty.bits, |a, b| a.wrapping_sub(b)).by(Rule::Subtract))
        } else {
            (Propagation::Upward, sum(ty.bits))
        };
        self.compute(&[ty, ty], propagation, formula)
    }

    fn multiply(&mut self, ty: Type, adds: bool) -> Decoded {
        let part = self.must_choose(&PARTS)?;
        require(part != Part::Wide || ty.bits < 64)?;
        let saturates = adds && part == Part::High && ty == Type::S32 && self.take("sat");
        // `mul` has no third operand, which leaves it zero.
        let formula =
            match (part, ty) {
                (Part::Low, _) => sized!(ty.bits, |a, b, c| a.wrapping_mul(b).wrapping_add(c))
                    .by(Rule::MultiplyAdd),
                (Part::Wide, Type::U32) => {
                    wide!(|a, b, c| (a as u32 as u64 * (b as u32 as u64)).wrapping_add(c))
                        .by(Rule::WideMultiplyAdd { is_signed: false })
                }
                (Part::Wide, Type::S32) => {
                    wide!(|a, b, c| c.wrapping_add_signed(a as i32 as i64 * (b as i32 as i64)))
                        .by(Rule::WideMultiplyAdd { is_signed: true })
                }
                (Part::Wide, _) => {
                    let sign = if ty.is_signed() { 0x8000 } else { 0 };
                    narrow!(|a, b, c| extended(a, 0xFFFF, sign)
                        .wrapping_mul(extended(b, 0xFFFF, sign))
                        .wrapping_add(c))
                }
                (Part::High, Type::U32) => {
                    narrow!(|a, b, c| c.wrapping_add(((a as u64 * b as u64) >> 32) as u32))
                }
                (Part::High, Type::S32) if !saturates => {
                    narrow!(|a, b, c| c
                        .wrapping_add(((a as i32 as i64 * (b as i32 as i64)) >> 32) as u32))
                }
                (Part::High, Type::U64) => {
                    costly!(|a, b, c| c.wrapping_add(((a as u128 * b as u128) >> 64) as u64))
                }
                _ if saturates => lane(move |[a, b, c, _]| {
                    ty.saturate(ty.read(product(ty, part, a, b)) + ty.read(c))
                }),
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
        let formula = match ty.is_pair || floor == 0 {
            true => lane(move |operands| ty.each(operands, &pick)),
            false => extreme(ty, is_max),
        };
        self.compute(&[ty, ty], Propagation::Whole, formula)
    }

    /// `dp4a` pairs four bytes with four. `dp2a` pairs two halves with two of the bytes.
    fn dot(&mut self, a_type: Type, has_halves: bool) -> Decoded {
        let b_type = Type { bits: 8, ..self.ty()? };
        let (bits, skipped) =
            if has_halves { (16, self.must_choose(&[("lo", 0), ("hi", 16)])?) } else { (8, 0) };
        let a_type = Type { bits, ..a_type };
        let [a_sign, b_sign] =
            [a_type, b_type].map(|ty| u32::from(ty.is_signed()) << (ty.bits - 1));
        let formula = match has_halves {
            false => narrow!(|a, b, c| {
                let term = |shift| {
                    extended(a >> shift, 0xFF, a_sign).wrapping_mul(extended(
                        b >> shift,
                        0xFF,
                        b_sign,
                    ))
                };
                c.wrapping_add(term(0u32))
                    .wrapping_add(term(8))
                    .wrapping_add(term(16))
                    .wrapping_add(term(24))
            }),
            true => lane(move |[a, b, c, _]| {
                let term = |index| {
                    a_type.read(a >> (index * 16)) * b_type.read(b >> (skipped + index * 8))
                };
                c.wrapping_add((term(0) + term(1)) as u64)
            }),
        };
        let mut from = self.sources(&[Type::U32; 3])?;
        // A byte that is left out or multiplied by zero may have no value, as a pixel's padding has none.
        for (own, other) in [(0, 1), (1, 0)].into_iter().filter(|_| !has_halves) {
            let used = narrow!(|a, b| {
                // The top bit of each byte of `b` that is not zero.
                let tops = (((b & 0x7F7F_7F7F) + 0x7F7F_7F7F) | b) & 0x8080_8080;
                a & (tops | (tops - (tops >> 7)))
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
}
