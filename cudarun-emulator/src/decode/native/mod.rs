//! Loops for the common float instructions, on the host's own floats.
//!
//! Each function takes the formula that is `exact` for its instruction, and returns that if it has no loop.

mod convert;
mod fused;

pub(super) use convert::{conversion, from_integer, to_integer};

use super::loops::{backed, looped};
use super::modifiers::Type;
use crate::float::host::{self, Direction, NAN, SIGN, canonical, is_nan, is_tiny, single};
use crate::float::{Format, Mode, Operation, Rounding};
use crate::program::formula::{Formula, Outcome};
use crate::row::Row;

macro_rules! singles {
    (|$($operand:ident),*| $value:expr) => {
        narrow!(|$($operand),*| {
            $(let $operand = f32::from_bits($operand);)*
            canonical($value)
        })
    };
}

macro_rules! doubles {
    ($exact:expr, |$($operand:ident),*| $value:expr) => {
        wide_guess!($exact, |$($operand),*| {
            $(let $operand = f64::from_bits($operand);)*
            let value: f64 = $value;
            (value.to_bits(), value.is_nan())
        })
    };
}

/// `a * b + c` on 16-bit floats, for each half of a word that is in use. The others are special cases of it.
macro_rules! halves {
    ($ty:expr, $operation:expr, $exact:expr, $one:expr, $widen:path, $round:path) => {{
        const ONES: Row = Row([$one * 0x1_0001; 32]);
        const MINUS_ONES: Row = Row([$one * 0x1_0001 | 0x8000_8000; 32]);
        const MINUS_ZEROS: Row = Row([0x8000_8000; 32]);
        backed(($operation.operands() as u8, false), $exact, move |out, _, from, _| {
            let [a, b, c, _] = from.low;
            let [a, b, c] = match $operation {
                Operation::Add => [b, &ONES, a],
                Operation::Subtract => [b, &MINUS_ONES, a],
                Operation::Multiply => [a, b, &MINUS_ZEROS],
                _ => [a, b, c],
            };
            let mut doubtful = crate::lanes::Lanes::NONE;
            *out = Row::ZERO;
            for shift in (0..$ty.width()).step_by(16) {
                doubtful |= lanes_where!(|lane| {
                    let (a, b, c) = (a.0[lane] >> shift, b.0[lane] >> shift, c.0[lane] >> shift);
                    let (sum, doubt) = host::narrow_multiply_add($widen(a), $widen(b), $widen(c));
                    out.0[lane] |= $round(sum) << shift;
                    doubt
                });
            }
            Outcome::Rows { doubtful }
        })
    }};
}

pub(super) fn arithmetic(ty: Type, mode: Mode, operation: Operation, exact: Formula) -> Formula {
    use Operation::*;
    let is_product = matches!(operation, Add | Subtract | Multiply | MultiplyAdd);
    match mode.format {
        _ if mode.saturates || mode.rectifies => exact,
        Format::F32 if mode.rounding == Rounding::Nearest => {
            flushing(mode, single_arithmetic(operation), exact)
        }
        Format::F32 if operation == MultiplyAdd => {
            let direction = Direction::of(mode.rounding);
            let plain = Mode { flushes: false, ..mode };
            let unflushed = super::lane(move |[a, b, c, _]| plain.apply(MultiplyAdd, [a, b, c]));
            flushing(mode, guess!(unflushed, |a, b, c| direction.multiply_add(a, b, c)), exact)
        }
        _ if mode != Mode::plain(mode.format) => exact,
        Format::F64 => double_arithmetic(operation, exact),
        Format::F16 if is_product => {
            halves!(ty, operation, exact, 0x3C00, host::from_half, host::to_half)
        }
        Format::BF16 if is_product => {
            halves!(ty, operation, exact, 0x3F80, host::from_brain, host::to_brain)
        }
        _ => exact,
    }
}

fn single_arithmetic(operation: Operation) -> Formula {
    match operation {
        Operation::Add => singles!(|a, b| a + b),
        Operation::Subtract => singles!(|a, b| a - b),
        Operation::Multiply => singles!(|a, b| a * b),
        Operation::Divide => singles!(|a, b| a / b),
        Operation::Reciprocal => singles!(|a| 1.0 / a),
        Operation::SquareRoot => singles!(|a| a.sqrt()),
        Operation::MultiplyAdd => fused::single(),
    }
}

fn double_arithmetic(operation: Operation, exact: Formula) -> Formula {
    match operation {
        Operation::Add => doubles!(exact, |a, b| a + b),
        Operation::Subtract => doubles!(exact, |a, b| a - b),
        Operation::Multiply => doubles!(exact, |a, b| a * b),
        Operation::Divide => doubles!(exact, |a, b| a / b),
        Operation::Reciprocal => doubles!(exact, |a| 1.0 / a),
        Operation::SquareRoot => doubles!(exact, |a| a.sqrt()),
        Operation::MultiplyAdd => fused::double(),
    }
}

/// `plain` is an `f32` instruction with no `.ftz`, which matters only where an operand or the result is tiny.
fn flushing(mode: Mode, plain: Formula, exact: Formula) -> Formula {
    if !mode.flushes {
        return plain;
    }
    backed((plain.arity, false), exact, move |low, high, from, lanes| {
        let outcome = plain.body.warp(low, high, from, lanes);
        let Outcome::Rows { mut doubtful } = outcome else { return outcome };
        for row in from.low[..plain.arity.into()].iter().chain([&&*low]) {
            doubtful |= lanes_where!(|lane| is_tiny(row.0[lane]));
        }
        Outcome::Rows { doubtful }
    })
}

/// `function` is the true one, if the instruction has one operand.
pub(super) fn approximate(
    opcode: &str,
    mode: Mode,
    function: fn(f64) -> f64,
    exact: Formula,
) -> Formula {
    let plain = match opcode {
        _ if mode.format != Format::F32 => return exact,
        "div" => {
            let plain = Mode::plain(Format::F32);
            let unflushed =
                super::lane(move |[a, b, ..]| crate::float::approx::divide(plain, a, b));
            guess!(unflushed, |a, b| {
                let (a, b) = (f32::from_bits(a), f32::from_bits(b));
                (canonical(a / b), b.abs() > 1.0 / f32::MIN_POSITIVE)
            })
        }
        "rcp" => single_arithmetic(Operation::Reciprocal),
        "sqrt" => single_arithmetic(Operation::SquareRoot),
        "rsqrt" => {
            let unflushed =
                super::lane(|[a, ..]| canonical((1.0 / single(a as u32).sqrt()) as f32).into());
            guess!(unflushed, |a| host::reciprocal_root(a))
        }
        _ => {
            let one = move |a| canonical(function(single(a)) as f32);
            let lane = move |[a, ..]: [u64; 4]| one(a as u32).into();
            looped((1, false), lane, move |out, _, from, lanes| {
                lanes.into_iter().for_each(|lane| out.0[lane] = one(from.low[0].0[lane]));
                Outcome::DONE
            })
        }
    };
    flushing(mode, plain, exact)
}

/// `neg` or `abs`
pub(super) fn change_sign(mode: Mode, negates: bool, exact: Formula) -> Formula {
    let (kept, flipped) = if negates { (!0, SIGN) } else { (!SIGN, 0) };
    match mode.format {
        Format::F32 => {
            flushing(mode, narrow!(|a| if is_nan(a) { NAN } else { a & kept ^ flipped }), exact)
        }
        Format::F64 => backed((1, true), exact, move |low, high, from, _| {
            *low = *from.low[0];
            let doubtful = lanes_where!(|lane| {
                high.0[lane] = from.high[0].0[lane] & kept ^ flipped;
                high.0[lane] & 0x7FF0_0000 == 0x7FF0_0000
            });
            Outcome::Rows { doubtful }
        }),
        _ => exact,
    }
}

/// `min` or `max`
pub(super) fn extreme(mode: Mode, is_max: bool, exact: Formula) -> Formula {
    // The greatest is the least of the negated operands, negated. Of equal ones, -0 is the least.
    let flip = if is_max { SIGN } else { 0 };
    let (flushes, wide_flip) = (mode.flushes, u64::from(flip) << 32);
    match mode.format {
        Format::F32 => guess!(exact, |a, b| {
            let (x, y) = (f32::from_bits(a ^ flip), f32::from_bits(b ^ flip));
            let least = if x < y { x } else { y }.to_bits() | if y < x { y } else { x }.to_bits();
            (least ^ flip, x.is_nan() | y.is_nan() | flushes & is_tiny(least ^ flip))
        }),
        Format::F64 => wide_guess!(exact, |a, b| {
            let (x, y) = (f64::from_bits(a ^ wide_flip), f64::from_bits(b ^ wide_flip));
            let least = if x < y { x } else { y }.to_bits() | if y < x { y } else { x }.to_bits();
            (least ^ wide_flip, x.is_nan() | y.is_nan())
        }),
        _ => exact,
    }
}
