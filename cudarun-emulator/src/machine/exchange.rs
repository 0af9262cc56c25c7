//! What each lane gets from a shuffle, a vote or the like.

use super::registers::{LOW, Registers};
use crate::lanes::{Lanes, WARP, low_bits};
use crate::program::collective::{Collective, CollectiveKind as Kind, Reduction, Shuffle};
use crate::row::{Row, split};

#[derive(Default)]
pub(super) struct Outcome {
    /// The value of all lanes. If there is none, each has its own.
    uniform: Option<u32>,
    values: Row,
    /// The lanes whose predicate result is true.
    holds: Lanes,
    /// For a shuffle, the lane that each value came from.
    pub sources: Row,
}

impl Outcome {
    /// The operands are the two halves of the first, and then the second and the third.
    #[inline]
    pub fn find(&mut self, kind: Kind, [a, a_high, b, c]: [&Row; 4], present: Lanes) {
        let votes = || present & a.differing(0, 1);
        let equals = |lane: usize, bits| {
            let [low, high] = split(low_bits(bits));
            present - a.differing(a.0[lane], low) - a_high.differing(a_high.0[lane], high)
        };
        let leader = present.lowest().unwrap_or(0);
        self.uniform = Some(match kind {
            Kind::Shuffle(shuffle) => {
                self.holds = shuffle_sources(shuffle, b, c, &mut self.sources);
                return each_lane!(
                    |lane| self.values.0[lane] = a.0[self.sources.0[lane] as usize % WARP]
                );
            }
            Kind::MatchAny { bits } => {
                return present
                    .into_iter()
                    .for_each(|lane| self.values.0[lane] = equals(lane, bits).0);
            }
            Kind::All => (votes() == present).into(),
            Kind::Any => (!votes().is_empty()).into(),
            Kind::Uniform => [present, Lanes::NONE].contains(&votes()).into(),
            Kind::Ballot => votes().0,
            Kind::MatchAll { bits } => {
                self.holds = if equals(leader, bits) == present { present } else { Lanes::NONE };
                self.holds.0
            }
            Kind::Reduce(reduction) => {
                let values = present.into_iter().map(|lane| a.0[lane]);
                values.reduce(|a, b| combine(reduction, a, b)).unwrap_or(0)
            }
            Kind::Elect | Kind::Sync => {
                self.holds = Lanes::only(leader);
                leader as u32
            }
        });
    }

    #[inline]
    pub fn write(&self, registers: &mut Registers, collective: &Collective, lanes: Lanes) {
        if let Some(to) = collective.predicate {
            registers.set_truths(to, lanes, self.holds);
        }
        match (collective.to, self.uniform) {
            (None, _) => {}
            (Some(to), Some(value)) => registers.splat(to, lanes, value.into()),
            (Some(to), None) => {
                *registers.result()[LOW] = self.values;
                registers.commit(to, lanes, false);
            }
        }
    }
}

impl Registers {
    /// Makes a whole warp's shuffle, if it has one segment and one amount. Tells whether it was such.
    pub(super) fn shuffle_evenly(&mut self, collective: &Collective) -> bool {
        let Collective { kind: Kind::Shuffle(shuffle), from: [a, b, c], to: Some(to), .. } =
            collective
        else {
            return false;
        };
        let last = if *shuffle == Shuffle::Up { 0 } else { WARP as u64 - 1 };
        let (Some(amount), Some(packed)) = (self.uniform(b), self.uniform(c)) else { return false };
        if packed & 0x1F1F != last {
            return false;
        }
        let (amount, (from, row)) = (amount as usize % WARP, self.row_and_result(a));
        let holds = match shuffle {
            Shuffle::Butterfly => {
                row.butterfly(from, amount);
                Lanes::ALL
            }
            Shuffle::Index => {
                row.0 = [from.0[amount]; WARP];
                Lanes::ALL
            }
            Shuffle::Down => {
                *row = *from;
                row.0[..WARP - amount].copy_from_slice(&from.0[amount..]);
                Lanes(u32::MAX >> amount)
            }
            Shuffle::Up => {
                *row = *from;
                row.0[amount..].copy_from_slice(&from.0[..WARP - amount]);
                Lanes(u32::MAX << amount)
            }
        };
        let first = row.0[0];
        match shuffle {
            Shuffle::Index => self.splat(*to, Lanes::ALL, first.into()),
            _ => self.commit(*to, Lanes::ALL, false),
        }
        if let Some(to) = collective.predicate {
            self.set_truths(to, Lanes::ALL, holds);
        }
        true
    }
}

/// Finds the lane that each reads, and returns those for which that is in range. The others read their own.
/// `packed` has the last lane of a segment in bits 0 to 4, and the bits that pick the segment in 8 to 12.
fn shuffle_sources(shuffle: Shuffle, amounts: &Row, packed: &Row, sources: &mut Row) -> Lanes {
    macro_rules! find {
        (|$lane:ident, $amount:ident, $segment:ident| $source:expr, $in_range:tt) => {
            lanes_where!(|index| {
                let ($lane, $amount) = (index as i32, amounts.0[index] as i32 & 31);
                let (clamp, $segment) = (packed.0[index] as i32 & 31, packed.0[index] as i32 >> 8 & 31);
                let source = $source;
                let holds = source $in_range ($lane & $segment | clamp & !$segment);
                sources.0[index] = if holds { source } else { $lane } as u32;
                holds
            })
        };
    }
    match shuffle {
        Shuffle::Up => find!(|lane, amount, segment| lane - amount, >=),
        Shuffle::Down => find!(|lane, amount, segment| lane + amount, <=),
        Shuffle::Butterfly => find!(|lane, amount, segment| lane ^ amount, <=),
        Shuffle::Index => find!(|lane, amount, segment| lane & segment | amount & !segment, <=),
    }
}

fn combine(reduction: Reduction, a: u32, b: u32) -> u32 {
    // Flipping the sign bits makes signed numbers sort as unsigned ones.
    let flip = |is_signed| u32::from(is_signed) << 31;
    match reduction {
        Reduction::Add => a.wrapping_add(b),
        Reduction::Min { is_signed } => {
            (a ^ flip(is_signed)).min(b ^ flip(is_signed)) ^ flip(is_signed)
        }
        Reduction::Max { is_signed } => {
            (a ^ flip(is_signed)).max(b ^ flip(is_signed)) ^ flip(is_signed)
        }
        Reduction::And => a & b,
        Reduction::Or => a | b,
        Reduction::Xor => a ^ b,
    }
}
