//! Logic, shifts and bit fields.

use cudarun_ptx::{Constant, Operand};

use super::loops::looped;
use super::modifiers::Type;
use super::{DecodeError, Decoded, Decoder, lane, require};
use crate::lanes::{low_bits, sign_extend};
use crate::program::formula::{Formula, Outcome, Rule};
use crate::program::op::Propagation;
use crate::row::Row;

const U32: Type = Type::U32;

/// For each of `prmt`'s modes, the selector that each value of its low two bits stands for.
const PERMUTATIONS: [(&str, [u16; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

impl Decoder<'_, '_> {
    pub(super) fn bits(&mut self, opcode: &str) -> Decoded {
        let ty = self.ty()?;
        require(ty.format().is_none() && !ty.is_pair)?;
        let (bits, mask) = (ty.bits, low_bits(ty.bits));
        let last = self.operands.len().saturating_sub(1);
        let known_field = (self.immediate(last.saturating_sub(1)).zip(self.immediate(last)))
            .filter(|&(start, len)| start < 32 && (1..=32 - start).contains(&len));
        let (types, formula): (&[Type], _) = match opcode {
            "and" | "or" | "xor" => (&[ty, ty], logic(opcode, bits)),
            "not" => (&[ty], not(bits)),
            "cnot" => (&[ty], lane(move |[a, ..]| (a & mask == 0).into())),
            "lop3" => return self.look_up_logic(),
            "shl" => (&[ty, U32], shift_left(bits, self.immediate(2))),
            "shr" => (&[ty, U32], shift_right(ty, self.immediate(2))),
            "shf" => (&[ty, ty, U32], self.funnel_shift()?),
            "popc" if bits == 32 => (&[ty], narrow!(|a| a.count_ones())),
            "popc" => (&[ty], lane(move |[a, ..]| (a & mask).count_ones().into())),
            "clz" => {
                (&[ty], lane(move |[a, ..]| (a << (64 - bits)).leading_zeros().min(bits).into()))
            }
            "brev" => (&[ty], lane(move |[a, ..]| a.reverse_bits() >> (64 - bits))),
            "bfind" => (&[ty], find_highest(ty, self.take("shiftamt"))),
            "fns" => {
                (&[U32; 3], lane(|[a, b, c, _]| find_nth(a as u32, b as u32, c as i32).into()))
            }
            "bfe" if bits == 32 && known_field.is_some() => {
                let (start, len) = known_field.unwrap_or_default();
                let (mask, sign) = (low_bits(len) as u32, u32::from(ty.is_signed()) << (len - 1));
                (&[ty, U32, U32], narrow!(|a| (a >> start & mask ^ sign).wrapping_sub(sign)))
            }
            "bfe" => (
                &[ty, U32, U32],
                lane(move |[a, b, c, _]| extract(ty, a, field(ty, b), field(ty, c))),
            ),
            "bfi" if bits == 32 && known_field.is_some() => {
                let (start, len) = known_field.unwrap_or_default();
                let mask = (low_bits(len) as u32) << start;
                (&[ty, ty, U32, U32], narrow!(|a, b| b & !mask | a << start & mask))
            }
            "bfi" => {
                let formula = lane(move |[a, b, start, len]| {
                    let [inserted, mask] = [a, u64::MAX].map(|value| {
                        (value & low_bits(field(ty, len))).unbounded_shl(field(ty, start))
                    });
                    b & !mask | inserted
                });
                (&[ty, ty, U32, U32], formula)
            }
            "bmsk" => {
                let limit = self.amount()?;
                (&[U32; 2], lane(move |[start, len, ..]| low_bits(limit(len)) << limit(start)))
            }
            "szext" => {
                let limit = self.amount()?;
                (&[U32; 2], lane(move |[a, len, ..]| extract(ty, a, 0, limit(len))))
            }
            "prmt" => {
                let table = self.choose(&PERMUTATIONS);
                let selector = move |c: u64| table.map_or(c as u16, |table| table[c as usize % 4]);
                let formula = match self.immediate(3) {
                    Some(c) => known_permutation(selector(c.into())),
                    None => lane(move |[a, b, c, _]| permute(join(a, b), selector(c))),
                };
                (&[U32; 3], formula)
            }
            _ => return Err(DecodeError::Form),
        };
        self.compute(types, Propagation::Bits, formula)
    }

    /// How a count of bits is kept within 32.
    fn amount(&mut self) -> Decoded<fn(u64) -> u32> {
        let clamp: fn(u64) -> u32 = |count| (count as u32).min(32);
        self.must_choose(&[("clamp", clamp), ("wrap", |count| count as u32 % 32)])
    }

    fn funnel_shift(&mut self) -> Decoded<Formula> {
        let is_left = self.must_choose(&[("l", true), ("r", false)])?;
        let limit = self.amount()?;
        let dropped = move |count| if is_left { 32 - limit(count) } else { limit(count) };
        Ok(match self.immediate(3).map(|count| dropped(count.into())) {
            Some(count @ 1..32) => narrow!(|a, b| a >> count | b << (32 - count)),
            _ => costly!(|a, b, c| join(a, b) >> dropped(c)),
        })
    }

    fn look_up_logic(&mut self) -> Decoded {
        let [.., Operand::Constant(Constant::Int(table))] = *self.operands else {
            return Err(DecodeError::Form);
        };
        let rows: [u32; 8] = std::array::from_fn(|row| if table >> row & 1 != 0 { !0 } else { 0 });
        let formula = narrow!(|a, b, c| {
            let low = choose(b, choose(c, rows[3], rows[2]), choose(c, rows[1], rows[0]));
            choose(a, choose(b, choose(c, rows[7], rows[6]), choose(c, rows[5], rows[4])), low)
        });
        self.compute(&[U32; 4], Propagation::Bits, formula)
    }
}

fn join(low: u64, high: u64) -> u64 {
    low & 0xFFFF_FFFF | high << 32
}

/// The bits of `set` where `by` has a 1, and elsewhere those of `clear`.
#[inline(always)]
fn choose(by: u32, set: u32, clear: u32) -> u32 {
    clear ^ by & (set ^ clear)
}

/// `and`, `or` or `xor`
pub(super) fn logic(name: &str, bits: u32) -> Formula {
    match name {
        "and" => sized!(bits, |a, b| a & b).by(Rule::And),
        "or" => sized!(bits, |a, b| a | b).by(Rule::Or),
        _ => sized!(bits, |a, b| a ^ b).by(Rule::Xor),
    }
}

pub(super) fn not(bits: u32) -> Formula {
    sized!(bits, |a| !a).by(Rule::Not)
}

fn shift_left(bits: u32, known: Option<u32>) -> Formula {
    match bits {
        64 => shift!(wide, known, |a; count| if count < 64 { a << count } else { 0 }),
        _ => shift!(narrow, known, |a; count| if count < 32 { a << count } else { 0 }),
    }
    .by(Rule::ShiftLeft)
}

fn shift_right(ty: Type, known: Option<u32>) -> Formula {
    let (is_signed, mask) = (ty.is_signed(), low_bits(ty.bits) as u32);
    let spare = 32u32.saturating_sub(ty.bits);
    let formula = match (is_signed, ty.bits) {
        (false, 64) => shift!(wide, known, |a; count| if count < 64 { a >> count } else { 0 }),
        (true, 64) => shift!(wide, known, |a; count| (a as i64 >> count.min(63)) as u64),
        (false, _) => {
            shift!(narrow, known, |a; count| if count < 32 { (a & mask) >> count } else { 0 })
        }
        (true, _) => {
            shift!(narrow, known, |a; count| ((a << spare) as i32 >> spare >> count.min(31)) as u32)
        }
    };
    if ty.bits >= 32 { formula.by(Rule::ShiftRight { is_signed }) } else { formula }
}

/// A bit field's start or length. The manual takes only its low byte, but a GPU does so only at 32 bits.
fn field(ty: Type, operand: u64) -> u32 {
    if ty.bits == 64 { operand as u32 } else { operand as u32 & 0xFF }
}

fn extract(ty: Type, value: u64, start: u32, len: u32) -> u64 {
    let shifted = (ty.read(value) >> start.min(64)) as u64;
    match len.min(64) {
        len @ 1.. if ty.is_signed() => sign_extend(shifted, len) as u64,
        len => shifted & low_bits(len),
    }
}

/// The highest bit that differs from the sign, or how far it is from the top.
fn find_highest(ty: Type, counts_from_top: bool) -> Formula {
    lane(move |[a, ..]| {
        let value = ty.read(a);
        let bit = (if value < 0 { !value } else { value }).checked_ilog2();
        bit.map_or(u32::MAX, |bit| if counts_from_top { ty.bits - 1 - bit } else { bit }).into()
    })
}

/// The position of the `offset`th set bit, going up or down from `base`.
fn find_nth(mask: u32, base: u32, offset: i32) -> u32 {
    let is_set = |&bit: &u32| mask.unbounded_shr(bit) & 1 != 0;
    let skipped = offset.unsigned_abs().saturating_sub(1) as usize;
    let found = match offset {
        0 => Some(base).filter(is_set),
        1.. => (base..32).filter(is_set).nth(skipped),
        _ => (0..=base.min(31)).rev().filter(is_set).nth(skipped),
    };
    found.unwrap_or(u32::MAX)
}

/// Each digit of `selector` picks a byte, and with its top bit that byte's sign.
fn permute(bytes: u64, selector: u16) -> u64 {
    let pick = |place: u32| {
        let digit = selector >> (place * 4);
        let byte = (bytes >> (digit % 8 * 8)) as u8;
        if digit & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
    };
    u32::from_le_bytes([pick(0), pick(1), pick(2), pick(3)]).into()
}

/// [`permute`], a byte of the result at a time.
fn known_permutation(selector: u16) -> Formula {
    let exact = move |[a, b, ..]: [u64; 4]| permute(join(a, b), selector);
    looped((2, false), exact, move |out, _, from, _| {
        *out = Row::ZERO;
        for place in 0..4 {
            let digit = u32::from(selector >> (place * 4));
            let (source, above) = (from.low[digit as usize / 4 % 2], 24 - digit % 4 * 8);
            let dropped = if digit & 8 == 0 { 24 } else { 31 };
            each_lane!(|lane| {
                let byte = ((source.0[lane] << above) as i32 >> dropped) as u32 & 0xFF;
                out.0[lane] |= byte << (place * 8);
            });
        }
        Outcome::DONE
    })
}
