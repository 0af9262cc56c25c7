//! The operands of [`Intrinsic::WarpgroupProduct`].

use super::{Call, Intrinsic, Kind, Value};

/// A run of `wgmma` instructions that add to the same sums.
pub struct GroupProduct<'a> {
    /// The factors' type, by its number in the device library.
    pub format: u32,
    /// The high word of each side's descriptors, and whether it is transposed. The left one's is 0 if it is in registers.
    pub sides: [(u32, bool); 2],
    /// For each step, the low word of the left descriptor or four words of factors, and the low word of the right one.
    pub factors: &'a [Value],
    /// One for each result.
    pub sums: &'a [Value],
}

/// How many constants come before the factors.
const HEADER: usize = 5;

impl<'a> GroupProduct<'a> {
    pub fn of(call: &'a Call) -> Self {
        let word = |index: usize| call.operands[index].bits().unwrap_or_default() as u32;
        let (factors, sums) =
            call.operands[HEADER..].split_at(call.operands.len() - HEADER - call.results.len());
        Self {
            format: word(0),
            sides: [1, 3].map(|at| (word(at), word(at + 1) != 0)),
            factors,
            sums,
        }
    }

    pub fn is_left_in_registers(&self) -> bool {
        self.sides[0].0 == 0
    }

    /// Each step's left side, and its right descriptor.
    pub fn steps(&self) -> impl Iterator<Item = (&'a [Value], Value)> + use<'a> {
        let left = if self.is_left_in_registers() { 4 } else { 1 };
        self.factors.chunks(left + 1).map(move |step| (&step[..left], step[left]))
    }
}

impl Kind {
    /// The call, if it is one of this intrinsic.
    pub fn call_of(&self, intrinsic: Intrinsic) -> Option<&Call> {
        match self {
            Self::Call(call) if call.intrinsic == intrinsic => Some(call),
            _ => None,
        }
    }
}
