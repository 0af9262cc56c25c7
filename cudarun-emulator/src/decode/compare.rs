//! Comparison and selection.

use std::cmp::Ordering;

use super::modifiers::{Class, Type};
use super::{DecodeError, Decoded, Decoder, copy, lane, require};
use crate::float::{Format, Mode};
use crate::lanes::low_bits;
use crate::program::op::{Formula, Propagation, Source};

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

/// A loop for one type, which takes the outcomes as its third operand.
macro_rules! comparison {
    ($read:expr) => {
        rows!(|a, b, outcomes| {
            let read = $read;
            let (a, b) = (read(a), read(b));
            let (less, equal, greater) = ((a < b) as u8, (a == b) as u8, (a > b) as u8);
            let unordered = 1 ^ (less | equal | greater);
            let outcome = less * LESS + equal * EQUAL + greater * GREATER + unordered * UNORDERED;
            (outcome & outcomes as u8 != 0) as u64
        })
    };
}

fn comparison(ty: Type, flushes: bool) -> Formula {
    match (ty.class, ty.bits) {
        (Class::Signed, 32) => comparison!(|bits| bits as i32),
        (Class::Unsigned | Class::Bits, 32) => comparison!(|bits| bits as u32),
        (Class::Unsigned | Class::Bits, 64) => comparison!(|bits| bits),
        (Class::Float(Format::F32), _) if !flushes => {
            comparison!(|bits| f32::from_bits(bits as u32))
        }
        (Class::Float(Format::F64), _) => comparison!(f64::from_bits),
        _ => {
            lane(move |[a, b, outcomes, _]| holds(outcomes as u8, order(ty, flushes, a, b)).into())
        }
    }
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
    rows!(|a, b, c| if c & 1 != 0 { a } else { b })
}

impl Decoder<'_, '_> {
    pub(super) fn compare(&mut self, opcode: &str) -> Decoded {
        let result = if opcode == "set" { Some(self.ty()?) } else { None };
        let ty = self.ty()?;
        let extra = if ty.format().is_some() { &FLOAT_ONLY[..] } else { &UNSIGNED_ONLY[..] };
        let outcomes =
            self.choose(&ANY_TYPE).or_else(|| self.choose(extra)).ok_or(DecodeError::Form)?;
        let flushes = self.take("ftz");
        let logic = self.take_any(&["and", "or", "xor"]);
        let from = self.sources(&[ty, ty, Type::PRED][..2 + usize::from(logic.is_some())])?;
        let compared = [from[0], from[1], self.constant(outcomes.into())];
        let (to, second) = self.destination_pair(&self.operands[0])?;
        if (result, logic, second) == (None, None, None) {
            self.set(to, &compared, Propagation::Whole, comparison(ty, flushes));
            return Ok(());
        }

        // The second truth is that of a pair's upper halves, or else the opposite of the first.
        self.pin_guard();
        let mut truth = |shift| {
            let mut compared = compared;
            for source in compared[..2].iter_mut().filter(|_| ty.is_pair) {
                *source = self.element(*source, shift, ty.bits);
            }
            self.derive(1, &compared, Propagation::Whole, comparison(ty, flushes))
        };
        let first = truth(0);
        let other = match ty.is_pair {
            true => truth(ty.bits),
            false => self.derive(1, &[first], Propagation::Bits, lane(|[a, ..]| !a)),
        };
        let truths = [first, other].map(|truth| {
            let Some(logic) = logic else { return truth };
            let combine = lane(move |[a, c, ..]| [a & c, a | c, a ^ c][logic]);
            self.derive(1, &[truth, from[2]], Propagation::Bits, combine)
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
        let compared = [from[2], Source::ZERO, self.constant((GREATER | EQUAL).into())];
        from[2] = self.derive(1, &compared, Propagation::Whole, comparison(tested, flushes));
        let to = self.destination(&self.operands[0])?;
        self.set(to, &from, Propagation::Bits, choice());
        Ok(())
    }
}
