//! What an instruction computes from the values of one lane, and the quick ways to do so for a warp.

use crate::lanes::Lanes;
use crate::row::{Row, join, split};

pub type LaneFormula = Box<dyn Fn([u64; 4]) -> u64 + Send + Sync>;

pub struct Formula {
    pub body: Box<dyn Evaluate>,
    /// How many operands it reads.
    pub arity: u8,
    /// Whether it reads and writes high words. If not, its result is extended with zeros.
    pub is_wide: bool,
    pub rule: Rule,
}

impl Formula {
    pub fn by(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }
}

/// What a formula is, if it can be applied to affine operands or to masks as they are.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Rule {
    None,
    Copy,
    /// The first operand where the third is true, and elsewhere the second.
    Select,
    Add,
    Subtract,
    MultiplyAdd,
    /// Of two 32-bit factors, to a 64-bit sum.
    WideMultiplyAdd {
        is_signed: bool,
    },
    /// From 32 bits to 64.
    Extend {
        is_signed: bool,
    },
    ShiftLeft,
    /// Of a value of 32 bits or, if the formula is wide, of 64.
    ShiftRight {
        is_signed: bool,
    },
    And,
    Or,
    Xor,
    Not,
    /// Of integers of 32 bits or, if the formula is wide, of 64.
    Compare {
        is_signed: bool,
        /// Bits 0, 1 and 2 tell whether it holds of a first operand that is less, equal and greater.
        outcomes: u8,
    },
}

/// The rows of up to four operands.
pub struct Operands<'r> {
    pub low: [&'r Row; 4],
    pub high: [&'r Row; 4],
}

impl Operands<'_> {
    /// The low and high rows of the first three.
    #[inline(always)]
    pub fn pairs(&self) -> [(&Row, &Row); 3] {
        [(self.low[0], self.high[0]), (self.low[1], self.high[1]), (self.low[2], self.high[2])]
    }

    #[inline(always)]
    pub fn at(&self, lane: usize) -> [u64; 4] {
        let ([a, b, c, d], [e, f, g, h]) = (self.low, self.high);
        [
            join(a.0[lane], e.0[lane]),
            join(b.0[lane], f.0[lane]),
            join(c.0[lane], g.0[lane]),
            join(d.0[lane], h.0[lane]),
        ]
    }
}

/// What a loop over a warp gives.
pub enum Outcome {
    /// It has written the result's rows, but these lanes are rare cases that it leaves to
    /// [`Evaluate::lane`].
    Rows { doubtful: Lanes },
    /// The result is 1 in these lanes, and 0 in the others.
    Truths(Lanes),
}

impl Outcome {
    pub const DONE: Self = Self::Rows { doubtful: Lanes::NONE };
}

pub trait Evaluate: Send + Sync {
    fn lane(&self, operands: [u64; 4]) -> u64;

    /// Computes at least `lanes`.
    fn warp(&self, low: &mut Row, high: &mut Row, from: &Operands<'_>, lanes: Lanes) -> Outcome;
}

/// A formula that takes one lane after another.
pub struct ByLane<L>(pub L);

impl<L: Fn([u64; 4]) -> u64 + Send + Sync> Evaluate for ByLane<L> {
    fn lane(&self, operands: [u64; 4]) -> u64 {
        self.0(operands)
    }

    fn warp(&self, low: &mut Row, high: &mut Row, from: &Operands<'_>, lanes: Lanes) -> Outcome {
        for lane in lanes {
            [low.0[lane], high.0[lane]] = split(self.0(from.at(lane)));
        }
        Outcome::DONE
    }
}

/// A formula with a loop for the whole warp. Each costs build time, so only common forms have one.
pub struct Looped<L, W>(pub L, pub W);

impl<L, W> Evaluate for Looped<L, W>
where
    L: Fn([u64; 4]) -> u64 + Send + Sync,
    W: Fn(&mut Row, &mut Row, &Operands<'_>, Lanes) -> Outcome + Send + Sync,
{
    fn lane(&self, operands: [u64; 4]) -> u64 {
        self.0(operands)
    }

    fn warp(&self, low: &mut Row, high: &mut Row, from: &Operands<'_>, lanes: Lanes) -> Outcome {
        self.1(low, high, from, lanes)
    }
}

impl dyn Evaluate {
    /// Computes `lanes` one by one.
    #[inline(never)]
    pub fn each(&self, low: &mut Row, high: &mut Row, from: &Operands<'_>, lanes: Lanes) {
        for lane in lanes {
            [low.0[lane], high.0[lane]] = split(self.lane(from.at(lane)));
        }
    }
}
