//! Moves bytes straight from where they come from, with one `prmt` for every two words.
//!
//! ```text
//! before                                after
//! r = (w & 0xff) << 8 | w >> 8 & 0xff   r = permute(w, 0, 0x4401)
//! s = the bytes of a ^ those of b       s = a ^ b
//! ```

use super::builder::Builder;
use super::byte_lanes::Lanes;
use super::replacement::replace;
use crate::rust::analysis::{Defs, KnownBits, Source, Uses};
use crate::rust::ir::Binary::*;
use crate::rust::ir::Value::Const;
use crate::rust::ir::{Function, Intrinsic, Kind, Op, Type, Unary, Value};

/// The sources of a word's bytes. Any byte will do for a `None`.
pub type Bytes = [Option<Source>; 4];

/// An integer, and which of its halves.
type Word = (Value, u32);

const ZEROS: Word = (Const(Type::I32, 0), 0);

pub fn run(function: &mut Function) -> bool {
    let (mut shifts, mut masks) = (false, false);
    function.body.walk(&mut |node| match node.kind {
        Kind::Let(_, Op::Binary(Shl | Shr | UnsignedShr, _, Const(_, count))) => {
            shifts |= count % 8 == 0 && count != 32;
        }
        Kind::Let(to, Op::Binary(And | Or, ..)) => masks |= function.regs[to.index()].is_integer(),
        Kind::Let(_, Op::Unary(Unary::SignExtend8 | Unary::SignExtend16, _)) => masks = true,
        _ => {}
    });
    if !(shifts && masks) {
        return false;
    }
    let defs = Defs::of(function);
    let (known, uses) = (KnownBits::of(function, &defs), Uses::of(function));
    replace(function, defs, &mut |builder, to, op| {
        permute(builder, &known, &uses, Value::Reg(to), op)
    })
}

fn permute(
    builder: &mut Builder,
    known: &KnownBits,
    uses: &Uses,
    to: Value,
    op: Op,
) -> Option<Value> {
    let halves = match (builder.type_of(to), op) {
        (Type::I64, Op::Binary(Or | Xor | Add, ..)) => 2,
        (Type::I32, Op::Binary(Or | Xor | Add | And | Shl | Shr | UnsignedShr, ..))
        | (Type::I32, Op::Unary(Unary::SignExtend8 | Unary::SignExtend16, _)) => 1,
        _ => return None,
    };
    let (mut halves, mut sources) = (vec![[None; 4]; halves], Vec::new());
    for byte in 0..4 * halves.len() {
        let source = known.source(&builder.defs, (to, 8 * byte as u32), 8, 8);
        let from = word_of(source).0;
        if from == to {
            return None;
        }
        sources.push(from);
        halves[byte / 4][byte % 4] = Some(source);
    }
    let lanes = |bytes| Lanes::of(&builder.defs, known, bytes, 0);
    if let Some(words) = halves.iter().map(lanes).collect::<Option<Vec<_>>>()
        && words.iter().any(|word| matches!(word, Lanes::Pair(..)))
    {
        let words: Vec<_> = words.iter().map(|word| word.emit(builder, known)).collect();
        return Some(builder.join(&words));
    }
    let before = 1 + saved(builder, uses, op, &sources);
    let after: usize = halves.iter().map(|bytes| cost(known, bytes)).sum();
    // At the same cost, it may still be the last use of an operand that it passes by.
    let mut passes_by = false;
    op.inputs(&mut |value| {
        passes_by |= builder.defs.get(*value).is_some_and(has_cost) && !sources.contains(value);
    });
    let pays = match op {
        // The assembler takes a shift into a sum, and most such sums are indices.
        Op::Binary(Add, ..) => after + 1 < before,
        Op::Binary(Shl | Shr | UnsignedShr, ..) => after < before,
        _ => after < before || after == 1 && passes_by,
    };
    if !pays {
        return None;
    }
    let words: Vec<_> = halves.iter().map(|bytes| gather(builder, known, bytes)).collect();
    Some(builder.join(&words))
}

/// How many operations between `op` and the sources go with it.
fn saved(builder: &Builder, uses: &Uses, op: Op, sources: &[Value]) -> usize {
    let (mut count, mut pending) = (0, vec![op]);
    // More than this pays for any permutation.
    while let Some(op) = pending.pop().filter(|_| count < 16) {
        op.inputs(&mut |&value| {
            if uses.only(value).is_some() && !sources.contains(&value) {
                let inner = builder.defs.get(value);
                count += usize::from(inner.is_some_and(has_cost));
                pending.extend(inner);
            }
        });
    }
    count
}

/// Naming one half of a pair of registers has none.
fn has_cost(op: Op) -> bool {
    !matches!(
        op,
        Op::Unary(Unary::Truncate | Unary::ZeroExtend, _)
            | Op::Binary(Shl | UnsignedShr, _, Const(_, 32))
    )
}

fn word_of(source: Source) -> Word {
    match source {
        Source::Zeros => ZEROS,
        Source::Bits(value, start) | Source::Sign(value, start) => (value, start / 32),
    }
}

/// The words that the bytes come from, and for each byte the index of its word and its digit in a selector.
fn plan(known: &KnownBits, bytes: &Bytes) -> (Vec<Word>, [Option<(usize, u32)>; 4]) {
    let (mut words, mut places) = (Vec::<Word>::new(), [None; 4]);
    // Zeros come last, since a word that is needed anyway may have one.
    for takes_zeros in [false, true] {
        for (lane, source) in bytes.iter().enumerate() {
            let (word, digit) = match (*source, takes_zeros) {
                (Some(it @ Source::Bits(_, start)), false) => (word_of(it), start / 8 % 4),
                (Some(it @ Source::Sign(_, start)), false) => (word_of(it), start / 8 % 4 + 8),
                (Some(Source::Zeros), true) => {
                    let spare = words.iter().find_map(|&(value, half)| {
                        let ones = (known.get(value).ones >> (32 * half)).to_le_bytes();
                        let at = [lane, 0, 1, 2, 3].into_iter().find(|&at| ones[at] == 0)?;
                        Some(((value, half), at as u32))
                    });
                    spare.unwrap_or((ZEROS, lane as u32))
                }
                _ => continue,
            };
            let index = words.iter().position(|&known| known == word).unwrap_or(words.len());
            if index == words.len() {
                words.push(word);
            }
            places[lane] = Some((index, digit));
        }
    }
    (words, places)
}

fn is_in_place(places: &[Option<(usize, u32)>; 4]) -> bool {
    places.iter().zip(0..).all(|(place, lane)| place.is_none_or(|(_, digit)| digit == lane))
}

/// How many instructions [`gather`] takes.
pub fn cost(known: &KnownBits, bytes: &Bytes) -> usize {
    let (words, places) = plan(known, bytes);
    (words.len() - 1).max(usize::from(!is_in_place(&places)))
}

/// Makes a word of these bytes, of which at least one is given.
pub fn gather(builder: &mut Builder, known: &KnownBits, bytes: &Bytes) -> Value {
    let (words, places) = plan(known, bytes);
    let mut all = builder.word(words[0].0, words[0].1);
    if is_in_place(&places) && words[1..].iter().all(|&word| word == ZEROS) {
        let kept = places.map(|place| if matches!(place, Some((1, _))) { 0 } else { 0xff });
        return builder.and(all, Value::i32(u32::from_le_bytes(kept)));
    }
    for step in 1..words.len().max(2) {
        let (value, half) = *words.get(step).unwrap_or(&ZEROS);
        let digits = places.iter().zip(0..).map(|(place, lane): (_, u32)| {
            let digit = match *place {
                Some((index, digit)) if index == step => digit + 4,
                Some((0, digit)) if step == 1 => digit,
                _ => lane,
            };
            digit << (4 * lane)
        });
        let operands = [all, builder.word(value, half), Value::i32(digits.sum())];
        all = builder.op(Op::Intrinsic(Intrinsic::Permute, operands));
    }
    all
}
