//! Sorts the terms of a sum into those that one instruction can take, and writes that instruction.

use super::builder::Builder;
use super::byte_permutes::{self, Bytes};
use super::byte_terms::{Field, Format, Partner};
use crate::rust::analysis::{KnownBits, Source};
use crate::rust::ir::Binary::*;
use crate::rust::ir::{Intrinsic, Op, Type, Value};

/// How far back a term looks for a group to join, which keeps a long sum's time linear.
const MAX_OPEN_GROUPS: usize = 32;

/// Terms that one instruction can take. Their first fields are in one word, each at its own byte.
pub struct Group {
    lanes: [Option<(Field, Partner)>; 4],
    first: (Field, Partner),
    pub is_negative: bool,
    /// Their positions in the sum.
    pub terms: Vec<usize>,
}

/// Of two fields, the one in the older register leads, or with `swaps` the other.
pub fn group(
    terms: &[(Value, bool)],
    read: &[Option<(Field, Partner)>],
    ty: Type,
    swaps: bool,
) -> Vec<Group> {
    let mut groups = Vec::<Group>::new();
    for (index, (term, &(_, mut is_negative))) in read.iter().zip(terms).enumerate() {
        let Some((mut field, mut partner)) = *term else { continue };
        match &mut partner {
            // Their sum might not fit 32 bits.
            _ if field.format.is_half && ty == Type::I64 => continue,
            Partner::Factor(_) if field.format.is_half => {}
            Partner::Weight(weight) => {
                *weight = if is_negative { weight.wrapping_neg() } else { *weight };
                is_negative = false;
                if !if ty == Type::I32 { -0x8000..=0xffff } else { -0x80..=0xff }.contains(weight) {
                    continue;
                }
            }
            Partner::Factor(other) | Partner::Distance(other, _) => {
                if ((other.word, other.start) < (field.word, field.start)) != swaps {
                    std::mem::swap(&mut field, other);
                }
            }
        }
        let width = if field.format.is_half { 16 } else { 8 };
        let (term, lane) = ((field, partner), field.start as usize % 32 / width);
        let has_room = |group: &&mut Group| {
            group.lanes[lane].is_none()
                && group.is_negative == is_negative
                && agree(group.first, term)
        };
        if let Some(group) = groups.iter_mut().rev().take(MAX_OPEN_GROUPS).find(has_room) {
            group.lanes[lane] = Some(term);
            group.terms.push(index);
        } else {
            let lanes = std::array::from_fn(|at| (at == lane).then_some(term));
            groups.push(Group { lanes, first: term, is_negative, terms: vec![index] });
        }
    }
    groups
}

fn agree((a, with_a): (Field, Partner), (b, with_b): (Field, Partner)) -> bool {
    (a.word, a.start / 32, a.format) == (b.word, b.start / 32, b.format)
        && match (with_a, with_b) {
            (Partner::Weight(_), Partner::Weight(_)) => true,
            (Partner::Factor(x), Partner::Factor(y)) => x.format == y.format,
            (Partner::Distance(x, p), Partner::Distance(y, q)) => (x.format, p) == (y.format, q),
            _ => false,
        }
}

/// A word of the weights' bytes and whether they are signed, if they all fit one kind.
fn packed(weights: [i64; 4]) -> Option<(Value, bool)> {
    let is_signed = weights.iter().any(|&weight| weight < 0);
    let range = if is_signed { -0x80..=0x7f } else { 0..=0xff };
    let word = Value::i32(u32::from_le_bytes(weights.map(|weight| weight as u8)));
    weights.iter().all(|weight| range.contains(weight)).then_some((word, is_signed))
}

impl Group {
    fn bytes(&self, of_partners: bool) -> Bytes {
        self.lanes.map(|lane| match (lane?, of_partners) {
            ((field, _), false)
            | ((_, Partner::Factor(field) | Partner::Distance(field, _)), _) => {
                Some(Source::Bits(field.word, field.start))
            }
            _ => None,
        })
    }

    fn weights(&self) -> [i64; 4] {
        self.lanes
            .map(|lane| if let Some((_, Partner::Weight(weight))) = lane { weight } else { 0 })
    }

    /// Whether it is quicker than its terms, each of which takes a multiplication and a field out of a word.
    pub fn pays(&self, known: &KnownBits) -> bool {
        let (count, weights) = (self.terms.len(), self.weights());
        count >= 2
            && match self.first.1 {
                Partner::Weight(_) => {
                    packed(weights).is_some()
                        || count >= 3 && packed(weights.map(|weight| weight >> 8)).is_some()
                }
                Partner::Factor(_) if self.first.0.format.is_half => true,
                Partner::Factor(_) | Partner::Distance(..) => {
                    byte_permutes::cost(known, &self.bytes(true)) + usize::from(count < 4) < count
                }
            }
    }

    /// Adds the terms to `sum`, whatever their sign.
    pub fn add_to(&self, builder: &mut Builder, known: &KnownBits, sum: Value) -> Value {
        let word = |builder: &mut Builder, of_partners, format: Format| {
            let bytes = byte_permutes::gather(builder, known, &self.bytes(of_partners));
            (numbers(builder, bytes, format), format.is_signed)
        };
        if let (
            Field { word: halves, start, format: Format { is_half: true, is_signed, .. } },
            partner,
        ) = self.first
        {
            let (bytes, are_signed) = match partner {
                Partner::Factor(other) => word(builder, true, other.format),
                _ => packed(self.weights()).expect("the group pays"),
            };
            let rows = [
                [Intrinsic::Dp2aU32, Intrinsic::Dp2aSignedBytes],
                [Intrinsic::Dp2aSignedHalves, Intrinsic::Dp2aI32],
            ];
            let operands = [builder.word(halves, start / 32), bytes, sum];
            return builder.op(Op::Intrinsic(
                rows[usize::from(is_signed)][usize::from(are_signed)],
                operands,
            ));
        }
        let used = self.lanes.map(|lane| if lane.is_some() { 0xff } else { 0 });
        let (own, used) = (word(builder, false, self.first.0.format), u32::from_le_bytes(used));
        match self.first.1 {
            Partner::Weight(_) => {
                let weights = self.weights();
                if let Some(weights) = packed(weights) {
                    return dp4a(builder, own, weights, sum);
                }
                let [low, high] = [weights.map(|it| it & 0xff), weights.map(|it| it >> 8)]
                    .map(|bytes| packed(bytes).expect("the group pays"));
                let (low, high) =
                    (dp4a(builder, own, low, sum), dp4a(builder, own, high, Value::i32(0)));
                let high = builder.binary(Shl, high, Value::i32(8));
                builder.binary(Add, high, low)
            }
            Partner::Factor(other) => {
                let (other, is_signed) = word(builder, true, other.format);
                let other = builder.and(other, Value::i32(used));
                dp4a(builder, own, (other, is_signed), sum)
            }
            Partner::Distance(other, is_squared) => {
                // The GPU has the instruction only for unsigned bytes, and an offset keeps distances.
                let [a, b] = [own, word(builder, true, other.format)].map(|(word, is_signed)| {
                    let word = builder.binary(Xor, word, splat(u8::from(is_signed) << 7));
                    builder.and(word, Value::i32(used))
                });
                if !is_squared {
                    return builder.op(Op::Intrinsic(Intrinsic::SumOfByteDistances, [a, b, sum]));
                }
                let distances = builder.op(Op::intrinsic(Intrinsic::ByteDistances, &[a, b]));
                dp4a(builder, (distances, false), (distances, false), sum)
            }
        }
    }
}

fn splat(byte: u8) -> Value {
    Value::i32(u32::from_le_bytes([byte; 4]))
}

/// Reads all four bytes at once.
fn numbers(builder: &mut Builder, word: Value, format: Format) -> Value {
    let shifted = builder.binary(UnsignedShr, word, Value::i32(format.shift));
    let masked = builder.and(shifted, splat(format.mask));
    let stored = builder.binary(Xor, masked, splat(format.flip));
    if format.bias == 0 {
        return stored;
    }
    // With 128 more, no byte borrows from the next.
    let raised = builder.binary(Add, stored, splat(format.bias as u8 ^ 0x80));
    builder.binary(Xor, raised, splat(0x80))
}

/// Each word comes with whether its bytes are signed.
fn dp4a(builder: &mut Builder, a: (Value, bool), b: (Value, bool), sum: Value) -> Value {
    builder.op(match (a.1, b.1) {
        (false, false) => Op::Intrinsic(Intrinsic::Dp4aU32, [a.0, b.0, sum]),
        (true, true) => Op::Intrinsic(Intrinsic::Dp4aI32, [a.0, b.0, sum]),
        (true, false) => Op::Intrinsic(Intrinsic::Dp4aMixed, [a.0, b.0, sum]),
        (false, true) => Op::Intrinsic(Intrinsic::Dp4aMixed, [b.0, a.0, sum]),
    })
}
