//! The bits of registers that hold no value.

use super::Registers;
use crate::lanes::{Lanes, WARP, low_bits};
use crate::program::op::{Compute, Propagation, Register, Source};
use crate::sanitizer::Undef;

impl Registers {
    #[inline(always)]
    pub fn has_undef(&self) -> bool {
        !self.undefs.is_empty()
    }

    /// The lanes in which `source` has undefined bits.
    #[inline(always)]
    pub fn undef_lanes(&self, source: Source) -> Lanes {
        match source {
            Source::Register(register) if self.has_undef() => self.slot(register).undef,
            _ => Lanes::NONE,
        }
    }

    /// The lowest of `lanes` in which `source` has undefined bits.
    #[inline(always)]
    pub fn first_undef(&self, source: Source, lanes: Lanes) -> Option<(usize, Undef)> {
        let lane = (self.undef_lanes(source) & lanes).lowest()?;
        let Source::Register(register) = source else { return None };
        Some((lane, self.undefs.get(&self.index(register))?[lane]))
    }

    pub fn undef(&self, source: Source, lane: usize) -> Option<Undef> {
        self.first_undef(source, Lanes::only(lane)).map(|found| found.1)
    }

    /// Marks bits of a value that has just been written.
    pub fn mark_undef(&mut self, register: Register, lanes: Lanes, undef: Undef) {
        let (bits, index) = (undef.bits & low_bits(register.bits), self.index(register));
        if bits != 0 {
            self.slots[index].undef |= lanes;
            let undefs = self.undefs.entry(index).or_default();
            lanes.into_iter().for_each(|lane| undefs[lane] = Undef { bits, ..undef });
        }
    }

    #[cold]
    pub(super) fn clear_undef(&mut self, index: usize, lanes: Lanes) {
        self.slots[index].undef -= lanes;
        if self.slots[index].undef.is_empty() {
            self.undefs.remove(&index);
        }
    }

    /// Runs an instruction if its operands have undefined bits, and tells whether they had.
    #[inline(never)]
    pub(super) fn compute_with_undef(&mut self, compute: &Compute, lanes: Lanes) -> bool {
        let spoiled =
            compute.from.iter().fold(Lanes::NONE, |all, &it| all | self.undef_lanes(it)) & lanes;
        if !spoiled.is_empty() {
            self.propagate(compute, lanes, spoiled);
        }
        !spoiled.is_empty()
    }

    #[cold]
    fn propagate(&mut self, compute: &Compute, lanes: Lanes, spoiled: Lanes) {
        let (mut undefs, mut changing) = ([[None; 4]; WARP], [0; WARP]);
        for lane in spoiled {
            undefs[lane] = compute.from.map(|source| self.undef(source, lane));
            let result_with = |fill: fn(u64, u64) -> u64| {
                compute.formula.body.lane(std::array::from_fn(|index| {
                    let value = self.value(compute.from[index], lane);
                    undefs[lane][index].map_or(value, |undef| fill(value, undef.bits))
                }))
            };
            if compute.propagation == Propagation::Bits {
                changing[lane] = result_with(|value, undef| value & !undef)
                    ^ result_with(|value, undef| value | undef);
            }
        }

        self.evaluate(compute, lanes);
        for lane in spoiled {
            let mut present = undefs[lane].iter().flatten();
            let any = present.clone().fold(0, |bits, undef| bits | undef.bits);
            // A copy of padding that is merged with a computed value must not be blamed on it.
            let copied = present.clone().find(|undef| !undef.origin.is_computed);
            let Some(mut origin) = copied.or(present.next()).map(|undef| undef.origin) else {
                continue;
            };
            origin.is_computed |= compute.propagation != Propagation::Bits;
            let bits = match compute.propagation {
                Propagation::Bits => changing[lane],
                Propagation::Upward => any | any.wrapping_neg(),
                Propagation::Halves => {
                    [0xffff, 0xffff_0000].into_iter().filter(|half| any & half != 0).sum()
                }
                Propagation::Whole => u64::MAX,
            };
            self.mark_undef(compute.to, Lanes::only(lane), Undef { bits, origin });
        }
    }
}
