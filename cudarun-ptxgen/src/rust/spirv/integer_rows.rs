//! The rows of intrinsics on integers.

use spirv::{Capability, GlslStd450Op as Glsl, Op as Code, PackedVectorFormat};

use super::Profile;
use super::integers::high_product;
use super::value::Val;
use super::writer::Writer;
use crate::rust::ir::intrinsic::spirv::Integer;
use crate::rust::ir::{Type, Value};

const DOT_PRODUCTS: &str = "SPV_KHR_integer_dot_product";
/// The lowest and the highest bit of each byte.
const LOW_BITS: u32 = 0x0101_0101;
const HIGH_BITS: u32 = 0x8080_8080;

impl<'a> Writer<'a> {
    pub fn integer_row(&self, row: Integer, operands: &[Value]) -> Val<'a> {
        let (out, known) = (self.out, operands.last().and_then(|it| it.bits()).map(|it| it as u32));
        let operands: Vec<_> = operands.iter().map(|&it| self.operand(it)).collect();
        match (row, &operands[..]) {
            (_, &[a]) => of_bits(row, a),
            (Integer::BitSelect, &[a, b, mask]) => (a & !mask) | (b & mask),
            (Integer::Dot(bits, are_signed), &[a, b, sum]) => {
                sum + self.dot(bits, are_signed, a, b)
            }
            (Integer::Permute, &[a, b, digits]) => permute([a, b], digits, known),
            (Integer::SignedMulHigh, &[a, b]) => {
                high_product(a, b) - a.is_negative().select(b, 0) - b.is_negative().select(a, 0)
            }
            // NVIDIA's compiler makes one instruction of a wide shift, and three of two narrow ones.
            (Integer::FunnelLeft, &[low, high, count]) => {
                (low.joined(high, Type::I64) << (count & 31)).halves()[1]
            }
            (Integer::FunnelRight, &[low, high, count]) => {
                (low.joined(high, Type::I64) >> (count & 31)).halves()[0]
            }
            (Integer::AbsoluteDifference(true), pair) => {
                out.glsl(Glsl::SMax, pair) - out.glsl(Glsl::SMin, pair)
            }
            (Integer::AbsoluteDifference(false), pair) => {
                out.glsl(Glsl::UMax, pair) - out.glsl(Glsl::UMin, pair)
            }
            (Integer::ByteDistances, &[a, b]) => byte_distances(a, b),
            (Integer::SumOfByteDistances, &[a, b, sum]) => {
                sum + self.dot(8, [false; 2], byte_distances(a, b), out.word(LOW_BITS))
            }
            _ => unreachable!("the verifier has counted the operands"),
        }
    }

    /// The sum of the products of `a`'s fields of so many bits with `b`'s bytes.
    fn dot(&self, bits: u32, are_signed: [bool; 2], a: Val<'a>, b: Val<'a>) -> Val<'a> {
        let out = self.out;
        if bits != 8 || self.shader.profile == Profile::Portable {
            let term =
                |at| a.field(at * bits, bits, are_signed[0]) * b.field(at * 8, 8, are_signed[1]);
            return (1..32 / bits).fold(term(0), |sum, at| sum + term(at));
        }
        out.extend_with(DOT_PRODUCTS, Capability::DotProduct);
        out.require(Capability::DotProductInput4x8BitPacked);
        let (code, a, b) = match are_signed {
            [false, false] => (Code::UDot, a, b),
            [true, true] => (Code::SDot, a, b),
            [true, false] => (Code::SUDot, a, b),
            [false, true] => (Code::SUDot, b, a),
        };
        out.op(code, Type::I32, &[a.id, b.id, PackedVectorFormat::PackedVectorFormat4x8Bit as u32])
    }
}

/// Vulkan has its instructions on bits only for words.
fn of_bits(row: Integer, a: Val<'_>) -> Val<'_> {
    if a.ty == Type::I64 {
        let halves = a.halves();
        let [low, high] = halves.map(|half| of_bits(row, half));
        return match row {
            Integer::CountOnes => low + high,
            Integer::LeadingZeros => halves[1].equals(0).select(low + 32, high),
            _ => high.joined(low, Type::I64),
        };
    }
    match row {
        Integer::CountOnes => a.unary(Code::BitCount, Type::I32),
        Integer::LeadingZeros => a.out.word(31) - a.out.glsl(Glsl::FindUMsb, &[a]),
        _ => a.unary(Code::BitReverse, Type::I32),
    }
}

/// `known` has the digits, if they are constant.
fn permute<'a>(words: [Val<'a>; 2], digits: Val<'a>, known: Option<u32>) -> Val<'a> {
    let ([a, b], out) = (words, digits.out);
    let Some(digits) = known.filter(|digits| digits & 0x8888 == 0) else {
        return (0..4).fold(out.word(0), |word, index| {
            let digit = digits >> (4 * index);
            let byte = (digit & 4).equals(0).select(a, b).field((digit & 3) << 3, 8, true);
            word | ((digit & 8).equals(0).select(byte, byte >> 8) & 0xff) << (8 * index)
        });
    };
    // Bytes that follow the first one in its word come along with it.
    let from = |digit: u32| words[digit as usize / 4] >> (8 * (digit % 4));
    let digit = |index: u32| digits >> (4 * index) & 7;
    let strays = (1..4).filter(|&it| digit(it) != digit(0) + it || digit(it) / 4 != digit(0) / 4);
    strays.fold(from(digit(0)), |word, it| word.with_field(out.word(8 * it), 8, from(digit(it))))
}

/// All four at once. With its top bit set, no byte borrows from the next.
fn byte_distances<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let (lows, same) = ((a | HIGH_BITS) - (b & !HIGH_BITS), !(a ^ b));
    let differences = lows ^ (same & HIGH_BITS);
    let borrows = (((!a & b) | (same & !lows)) >> 7) & LOW_BITS;
    (differences ^ (borrows * 0xff)) + borrows
}
