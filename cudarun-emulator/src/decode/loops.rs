//! Ways to write a [`Formula`] as what one lane computes. The macros put that in a plain loop, which
//! an optimised build vectorises and which needs no calls in a debug build.

use crate::lanes::Lanes;
use crate::program::formula::{ByLane, Formula, Looped, Operands, Outcome, Rule};
use crate::row::Row;

/// How many of `a`, `b` and `c` are named.
macro_rules! arity {
    ($($operand:ident)*) => { [$(stringify!($operand)),*].len() as u8 };
}

/// A formula on `u32`s.
macro_rules! narrow {
    (|$($operand:ident),*| $value:expr) => {
        crate::decode::loops::looped(
            (arity!($($operand)*), false),
            move |[$($operand,)* ..]| {
                $(let $operand = $operand as u32;)*
                let value: u32 = $value;
                value as u64
            },
            move |out, _, from, _| {
                let [$($operand,)* ..] = from.low;
                each_lane!(|lane| {
                    $(let $operand = $operand.0[lane];)*
                    out.0[lane] = $value;
                });
                crate::program::formula::Outcome::DONE
            },
        )
    };
}

/// A formula on `u64`s.
macro_rules! wide {
    (|$($operand:ident),*| $value:expr) => {
        crate::decode::loops::looped(
            (arity!($($operand)*), true),
            move |[$($operand,)* ..]| $value,
            move |low, high, from, _| {
                let [$($operand,)* ..] = from.pairs();
                each_lane!(|lane| {
                    $(let $operand = crate::row::join($operand.0.0[lane], $operand.1.0[lane]);)*
                    let value: u64 = $value;
                    (low.0[lane], high.0[lane]) = (value as u32, (value >> 32) as u32);
                });
                crate::program::formula::Outcome::DONE
            },
        )
    };
}

/// The same for one that does not vectorise, so that its loop passes over the lanes that are not running.
macro_rules! costly {
    (|$($operand:ident),*| $value:expr) => {
        crate::program::formula::Formula {
            arity: arity!($($operand)*),
            ..crate::decode::loops::lane(move |[$($operand,)* ..]| $value)
        }
    };
}

/// A formula that is spelt the same for 32 bits and for 64.
macro_rules! sized {
    ($bits:expr, $($formula:tt)*) => {
        if $bits <= 32 { narrow!($($formula)*) } else { wide!($($formula)*) }
    };
}

/// The formula `$exact`, with a loop on `u32`s that gives a value and whether it may be wrong.
macro_rules! guess {
    ($exact:expr, |$($operand:ident),*| $guess:expr) => {{
        let lane = crate::decode::loops::guessing($exact, move |[$($operand,)* ..]| {
            $(let $operand = $operand as u32;)*
            let (value, is_doubtful): (u32, bool) = $guess;
            (value.into(), is_doubtful)
        });
        crate::decode::loops::looped((arity!($($operand)*), false), lane, move |out, _, from, _| {
            let [$($operand,)* ..] = from.low;
            let doubtful = lanes_where!(|lane| {
                $(let $operand = $operand.0[lane];)*
                let is_doubtful: bool;
                (out.0[lane], is_doubtful) = $guess;
                is_doubtful
            });
            crate::program::formula::Outcome::Rows { doubtful }
        })
    }};
}

/// The same on `u64`s.
macro_rules! wide_guess {
    ($exact:expr, |$($operand:ident),*| $guess:expr) => {{
        let lane = crate::decode::loops::guessing($exact, move |[$($operand,)* ..]| $guess);
        crate::decode::loops::looped((arity!($($operand)*), true), lane, move |low, high, from, _| {
            let [$($operand,)* ..] = from.pairs();
            let doubtful = lanes_where!(|lane| {
                $(let $operand = crate::row::join($operand.0.0[lane], $operand.1.0[lane]);)*
                let (value, is_doubtful): (u64, bool) = $guess;
                (low.0[lane], high.0[lane]) = (value as u32, (value >> 32) as u32);
                is_doubtful
            });
            crate::program::formula::Outcome::Rows { doubtful }
        })
    }};
}

/// A formula whose last operand is a count of bits. Vectors shift quickly only by one count for all lanes,
/// so a `$known` count has a loop of its own.
macro_rules! shift {
    ($width:ident, $known:expr, |$($operand:ident),*; $count:ident| $value:expr) => {
        match $known {
            Some($count) => $width!(|$($operand),*| $value),
            None => $width!(|$($operand,)* $count| {
                let $count: u32 = $count as _;
                $value
            }),
        }
    };
}

pub(super) fn looped(
    (arity, is_wide): (u8, bool),
    lane: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static,
    warp: impl Fn(&mut Row, &mut Row, &Operands<'_>, Lanes) -> Outcome + Send + Sync + 'static,
) -> Formula {
    Formula { body: Box::new(Looped(lane, warp)), arity, is_wide, rule: Rule::None }
}

/// The formula `exact`, with another loop.
pub(super) fn backed(
    shape: (u8, bool),
    exact: Formula,
    warp: impl Fn(&mut Row, &mut Row, &Operands<'_>, Lanes) -> Outcome + Send + Sync + 'static,
) -> Formula {
    looped(shape, move |operands| exact.body.lane(operands), warp)
}

/// One lane's `guess`, or what `exact` gives where that is in doubt.
pub(super) fn guessing(
    exact: Formula,
    guess: impl Fn([u64; 4]) -> (u64, bool) + Send + Sync + 'static,
) -> impl Fn([u64; 4]) -> u64 + Send + Sync + 'static {
    move |operands| match guess(operands) {
        (value, false) => value,
        (_, true) => exact.body.lane(operands),
    }
}

/// A formula on four `u64`s, which takes one lane after another.
pub(super) fn lane(formula: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static) -> Formula {
    Formula { body: Box::new(ByLane(formula)), arity: 4, is_wide: true, rule: Rule::None }
}

pub(super) fn copy() -> Formula {
    lane(|[a, ..]| a).by(Rule::Copy)
}
