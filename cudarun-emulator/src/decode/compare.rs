//! Comparison and selection.

use std::cmp::Ordering;

use super::loops::looped;
use super::modifiers::Type;
use super::{DecodeError, Decoded, Decoder, bits, copy, lane, require};
use crate::float::host::flush;
use crate::float::{Format, Mode};
use crate::lanes::{Lanes, low_bits};
use crate::program::formula::{Formula, Outcome, Rule};
use crate::program::op::{Propagation, Source};
use crate::row::{Row, join};

// A comparison is the set of outcomes for which it holds.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

pub(super) const ANY_TYPE: [(&str, u8); 6] = [
    ("eq", EQUAL),
    ("ne", LESS | GREATER),
    ("lt", LESS),
    ("le", LESS | EQUAL),
    ("gt", GREATER),
    ("ge", GREATER | EQUAL),
];
const UNSIGNED_ONLY: [(&str, u8); 4] =
    [("lo", LESS), ("ls", LESS | EQUAL), ("hi", GREATER), ("hs", GREATER | EQUAL)];
const FLOAT_ONLY: [(&str, u8); 8] = [
    ("equ", UNORDERED | EQUAL),
    ("neu", UNORDERED | LESS | GREATER),
    ("ltu", UNORDERED | LESS),
    ("leu", UNORDERED | LESS | EQUAL),
    ("gtu", UNORDERED | GREATER),
    ("geu", UNORDERED | GREATER | EQUAL),
    ("num", LESS | EQUAL | GREATER),
    ("nan", UNORDERED),
];

/// The lanes in which two rows compare as `outcomes` says, once `$read` has made numbers of their words.
macro_rules! compared {
    ($outcomes:expr, $a:expr, $b:expr, |$row:ident, $lane:ident| $read:expr) => {{
        let less = |a, b| {
            lanes_where!(|$lane| {
                let $row = a;
                $read
            } < {
                let $row = b;
                $read
            })
        };
        let equal = || {
            lanes_where!(|$lane| {
                let $row = $a;
                $read
            } == {
                let $row = $b;
                $read
            })
        };
        Outcome::Truths(combined($outcomes, || less($a, $b), equal, || less($b, $a)))
    }};
}

/// Finds only the sets that `outcomes` needs.
#[inline(always)]
fn combined(
    outcomes: u8,
    less: impl Fn() -> Lanes,
    equal: impl Fn() -> Lanes,
    greater: impl Fn() -> Lanes,
) -> Lanes {
    let is_negated = outcomes & UNORDERED != 0;
    let wanted = if is_negated { !outcomes } else { outcomes };
    let set = if wanted & LESS != 0 { less() } else { Lanes::NONE }
        | if wanted & EQUAL != 0 { equal() } else { Lanes::NONE }
        | if wanted & GREATER != 0 { greater() } else { Lanes::NONE };
    if is_negated { Lanes::ALL - set } else { set }
}

fn comparison(ty: Type, flushes: bool, outcomes: u8) -> Formula {
    let exact = move |[a, b, ..]: [u64; 4]| holds(outcomes, order(ty, flushes, a, b)).into();
    match ty.format() {
        None => integer_comparison(ty, outcomes),
        Some(Format::F32) if !flushes => looped((2, false), exact, move |_, _, from, _| {
            let [a, b, ..] = from.low;
            compared!(outcomes, a, b, |row, lane| f32::from_bits(Row::at(row, lane)))
        }),
        Some(Format::F32) => looped((2, false), exact, move |_, _, from, _| {
            let [a, b, ..] = from.low;
            compared!(outcomes, a, b, |row, lane| f32::from_bits(flush(Row::at(row, lane))))
        }),
        Some(Format::F64) => looped((2, true), exact, move |_, _, from, _| {
            let [a, b, _] = from.pairs();
            compared!(outcomes, a, b, |rows, lane| {
                let (low, high) = rows;
                f64::from_bits(join(Row::at(low, lane), Row::at(high, lane)))
            })
        }),
        Some(_) => lane(exact),
    }
}

fn integer_comparison(ty: Type, outcomes: u8) -> Formula {
    // Integers are never unordered, so two of the other outcomes are the opposite of the third.
    let outcomes = if outcomes.count_ones() == 2 { outcomes | UNORDERED } else { outcomes };
    let (spare, flip) = ty.sort_key();
    let key = move |value: u64| (value << (64 - ty.bits) ^ flip) as i64;
    let exact = move |[a, b, ..]: [u64; 4]| holds(outcomes, Some(key(a).cmp(&key(b)))).into();
    let flip = (flip >> 32) as u32;
    let formula = match ty.bits {
        64 => looped((2, true), exact, move |_, _, from, _| {
            let [a, b, _] = from.pairs();
            let less =
                |(a, c), (b, d)| less(c, d, 0, flip) | equal(c, d, 0) & less(a, b, 0, 1 << 31);
            let equal = || equal(a.0, b.0, 0) & equal(a.1, b.1, 0);
            Outcome::Truths(combined(outcomes, || less(a, b), equal, || less(b, a)))
        }),
        _ => looped((2, false), exact, move |_, _, from, _| {
            let ([a, b, ..], less) = (from.low, |a, b| less(a, b, spare, flip));
            Outcome::Truths(combined(outcomes, || less(a, b), || equal(a, b, spare), || less(b, a)))
        }),
    };
    if ty.bits < 32 {
        formula
    } else {
        formula.by(Rule::Compare { is_signed: ty.is_signed(), outcomes })
    }
}

/// `spare` and `flip` are from [`Type::sort_key`].
fn less(a: &Row, b: &Row, spare: u32, flip: u32) -> Lanes {
    lanes_where!(|lane| ((a.0[lane] << spare ^ flip) as i32) < (b.0[lane] << spare ^ flip) as i32)
}

fn equal(a: &Row, b: &Row, spare: u32) -> Lanes {
    lanes_where!(|lane| (a.0[lane] ^ b.0[lane]) << spare == 0)
}

pub(super) fn holds(outcomes: u8, order: Option<Ordering>) -> bool {
    let outcome = match order {
        Some(Ordering::Less) => LESS,
        Some(Ordering::Equal) => EQUAL,
        Some(Ordering::Greater) => GREATER,
        None => UNORDERED,
    };
    outcome & outcomes != 0
}

fn order(ty: Type, flushes: bool, a: u64, b: u64) -> Option<Ordering> {
    let Some(format) = ty.format() else { return Some(ty.read(a).cmp(&ty.read(b))) };
    let mode = Mode { flushes, ..Mode::plain(format) };
    format.to_f64(mode.operand(a)).partial_cmp(&format.to_f64(mode.operand(b)))
}

fn choice() -> Formula {
    lane(|[a, b, c, _]| if c & 1 != 0 { a } else { b }).by(Rule::Select)
}

impl Decoder<'_, '_> {
    pub(super) fn compare(&mut self, opcode: &str) -> Decoded {
        let result = if opcode == "set" { Some(self.ty()?) } else { None };
        let ty = self.ty()?;
        let extra = if ty.format().is_some() { &FLOAT_ONLY[..] } else { &UNSIGNED_ONLY[..] };
        let outcomes =
            self.choose(&ANY_TYPE).or_else(|| self.choose(extra)).ok_or(DecodeError::Form)?;
        let flushes = self.take("ftz");
        let logic = ["and", "or", "xor"].into_iter().find(|name| self.take(name));
        let from = self.sources(&[ty, ty, Type::PRED][..2 + usize::from(logic.is_some())])?;
        let compared = [from[0], from[1]];
        let (to, second) = self.destination_pair(&self.operands[0])?;
        if (result, logic, second) == (None, None, None) {
            self.set(to, &compared, Propagation::Whole, comparison(ty, flushes, outcomes));
            return Ok(());
        }

        // The second truth is that of a pair's upper halves, or else the opposite of the first.
        self.pin_guard();
        let mut truth = |shift| {
            let mut compared = compared;
            for source in compared.iter_mut().filter(|_| ty.is_pair) {
                *source = self.element(*source, shift, ty.bits);
            }
            self.derive(1, &compared, Propagation::Whole, comparison(ty, flushes, outcomes))
        };
        let first = truth(0);
        let other = match ty.is_pair {
            true => truth(ty.bits),
            false => self.derive(1, &[first], Propagation::Bits, bits::not(1)),
        };
        let truths = [first, other].map(|truth| {
            let Some(logic) = logic else { return truth };
            self.derive(1, &[truth, from[2]], Propagation::Bits, bits::logic(logic, 1))
        });
        let Some(result) = result else {
            for (to, truth) in [Some(to), second].into_iter().flatten().zip(truths) {
                self.set(to, &[truth], Propagation::Bits, copy());
            }
            return Ok(());
        };
        require(second.is_none())?;
        let yes =
            result.format().map_or(low_bits(result.width() >> u32::from(ty.is_pair)), Format::one);
        let upper = if ty.is_pair { yes << 16 } else { 0 };
        self.set(
            to,
            &truths,
            Propagation::Bits,
            lane(move |[a, b, ..]| ((a & 1) * yes) | ((b & 1) * upper)),
        );
        Ok(())
    }

    pub(super) fn select(&mut self, opcode: &str) -> Decoded {
        let ty = self.ty()?;
        if opcode == "selp" {
            return self.compute(&[ty, ty, Type::PRED], Propagation::Bits, choice());
        }
        let (tested, flushes) = (self.ty()?, self.take("ftz"));
        let mut from = self.sources(&[ty, ty, tested])?;
        let formula = comparison(tested, flushes, GREATER | EQUAL);
        from[2] = self.derive(1, &[from[2], Source::ZERO], Propagation::Whole, formula);
        let to = self.destination(&self.operands[0])?;
        self.set(to, &from, Propagation::Bits, choice());
        Ok(())
    }
}
