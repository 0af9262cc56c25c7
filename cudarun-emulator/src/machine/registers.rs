//! A warp's registers, and computing with them.

use std::collections::BTreeMap;

use super::asynchronous::RunningRegisters;
use crate::lanes::{Lanes, Row, WARP, low_bits};
use crate::program::op::{Compute, Formula, Propagation, Register, Source};
use crate::sanitizer::Undef;

/// Each call has its rows above its caller's. Lanes in different calls can share rows, since each
/// touches only its own column.
#[derive(Default)]
pub(super) struct Registers {
    rows: Vec<Row>,
    /// The first row of the call that is running.
    pub base: usize,
    /// The rows in which some lanes have bits with no value. It is nearly always empty.
    undefs: BTreeMap<usize, Box<(Lanes, [Undef; WARP])>>,
    result: Row,
    /// It has these from its first `wgmma` instruction on, if values are checked.
    pub running: Option<Box<RunningRegisters>>,
}

impl Registers {
    /// Zeroes the rows, so that one that is read before it is written repeats from run to run.
    pub fn clear(&mut self) {
        self.rows.as_flattened_mut().fill(0);
        self.undefs.clear();
        self.running = None;
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.rows[..])
    }

    /// Makes room for a call of `lanes` whose rows start at `base`.
    pub fn enter(&mut self, base: usize, count: usize, lanes: Lanes) {
        if self.rows.len() < base + count {
            self.rows.resize(base + count, [0; WARP]);
        }
        if !self.has_undef() {
            return;
        }
        let stale: Vec<usize> = self.undefs.range(base..).map(|(&row, _)| row).collect();
        stale.into_iter().for_each(|row| self.clear_undef(row, lanes));
    }

    #[inline(always)]
    pub fn read<'r>(&'r self, source: Source, constants: &'r [Row]) -> &'r Row {
        match source {
            Source::Register(register) => &self.rows[self.base + register.row as usize],
            Source::Constant(index) => &constants[index as usize],
        }
    }

    /// The row, for the caller to give `lanes` whole values in.
    #[inline(always)]
    pub fn overwrite(&mut self, register: Register, lanes: Lanes) -> &mut Row {
        let row = self.base + register.row as usize;
        if self.has_undef() {
            self.clear_undef(row, lanes);
        }
        &mut self.rows[row]
    }

    #[inline(always)]
    pub fn write(&mut self, register: Register, lanes: Lanes, values: &Row) {
        blend(self.overwrite(register, lanes), lanes, values);
    }

    /// Gives all of `lanes` one value.
    #[inline]
    pub fn splat(&mut self, register: Register, lanes: Lanes, value: u64) {
        let row = self.overwrite(register, lanes);
        if lanes == Lanes::ALL {
            row.fill(value);
        } else {
            lanes.into_iter().for_each(|lane| row[lane] = value);
        }
    }

    #[inline(always)]
    pub fn has_undef(&self) -> bool {
        !self.undefs.is_empty()
    }

    fn clear_undef(&mut self, row: usize, lanes: Lanes) {
        if let Some(undefs) = self.undefs.get_mut(&row) {
            undefs.0 -= lanes;
            if undefs.0.is_empty() {
                self.undefs.remove(&row);
            }
        }
    }

    /// The lowest of `lanes` in which `source` has undefined bits.
    #[inline(always)]
    pub fn first_undef(&self, source: Source, lanes: Lanes) -> Option<(usize, Undef)> {
        let Source::Register(register) = source else { return None };
        if !self.has_undef() {
            return None;
        }
        let undefs = self.undefs.get(&(self.base + register.row as usize))?;
        (undefs.0 & lanes).lowest().map(|lane| (lane, undefs.1[lane]))
    }

    #[inline(always)]
    pub fn undef(&self, source: Source, lane: usize) -> Option<Undef> {
        self.first_undef(source, Lanes::only(lane)).map(|found| found.1)
    }

    /// Marks bits of a value that has just been written.
    pub fn mark_undef(&mut self, register: Register, lanes: Lanes, undef: Undef) {
        let bits = undef.bits & low_bits(register.bits);
        if bits != 0 {
            let undefs = self.undefs.entry(self.base + register.row as usize).or_default();
            undefs.0 |= lanes;
            lanes.into_iter().for_each(|lane| undefs.1[lane] = Undef { bits, ..undef });
        }
    }

    #[inline(always)]
    pub fn compute(&mut self, compute: &Compute, lanes: Lanes, constants: &[Row]) {
        if self.has_undef()
            && compute.from.iter().any(|&from| self.first_undef(from, lanes).is_some())
        {
            return self.compute_with_undef(compute, lanes, constants);
        }
        let (base, target) = (self.base, self.base + compute.to.row as usize);
        if self.has_undef() {
            self.clear_undef(target, lanes);
        }
        // The result goes straight to its row, unless that is an operand or some lanes must keep it.
        let (below, rest) = self.rows.split_at_mut(target);
        let Some((row, above)) = rest.split_first_mut() else { return };
        let other = |source| match source {
            Source::Constant(index) => Some(&constants[index as usize]),
            Source::Register(register) => match base + register.row as usize {
                index if index < target => Some(&below[index]),
                index => above.get(index.wrapping_sub(target + 1)),
            },
        };
        let [a, b, c, d] = compute.from;
        match (other(a), other(b), other(c), other(d)) {
            (Some(a), Some(b), Some(c), Some(d)) if lanes == Lanes::ALL => {
                evaluate(&compute.formula, [a, b, c, d], lanes, row);
            }
            (a, b, c, d) => {
                let operands =
                    [a.unwrap_or(row), b.unwrap_or(row), c.unwrap_or(row), d.unwrap_or(row)];
                evaluate(&compute.formula, operands, lanes, &mut self.result);
                blend(row, lanes, &self.result);
            }
        }
    }

    #[cold]
    fn compute_with_undef(&mut self, compute: &Compute, lanes: Lanes, constants: &[Row]) {
        let undefs: [[Option<Undef>; 4]; WARP] =
            std::array::from_fn(|lane| compute.from.map(|source| self.undef(source, lane)));
        let result_with = |fill: fn(u64, u64) -> u64| {
            let operands: [Row; 4] = std::array::from_fn(|index| {
                let row = self.read(compute.from[index], constants);
                std::array::from_fn(|lane| {
                    undefs[lane][index].map_or(row[lane], |undef| fill(row[lane], undef.bits))
                })
            });
            let mut result = [0; WARP];
            evaluate(&compute.formula, operands.each_ref(), lanes, &mut result);
            result
        };
        let actual = result_with(|value, _| value);
        let low = result_with(|value, undef| value & !undef);
        let high = result_with(|value, undef| value | undef);

        self.write(compute.to, lanes, &actual);
        for lane in lanes {
            let mut present = undefs[lane].iter().flatten();
            let any = present.clone().fold(0, |bits, undef| bits | undef.bits);
            // A copy of padding that is merged with a computed value must not be blamed on it.
            let copied = present.clone().find(|undef| !undef.origin.is_computed);
            let Some(mut origin) = copied.or(present.next()).map(|undef| undef.origin) else {
                continue;
            };
            origin.is_computed |= compute.propagation != Propagation::Bits;
            let bits = match compute.propagation {
                Propagation::Bits => low[lane] ^ high[lane],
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

#[inline(always)]
fn evaluate(formula: &Formula, [a, b, c, d]: [&Row; 4], lanes: Lanes, result: &mut Row) {
    match formula {
        Formula::Rows(formula) => formula(result, a, b, c),
        Formula::Lane(formula) => {
            for lane in lanes {
                result[lane] = formula([a[lane], b[lane], c[lane], d[lane]]);
            }
        }
    }
}

#[inline(always)]
fn blend(row: &mut Row, lanes: Lanes, values: &Row) {
    if lanes == Lanes::ALL {
        *row = *values;
    } else {
        lanes.into_iter().for_each(|lane| row[lane] = values[lane]);
    }
}
