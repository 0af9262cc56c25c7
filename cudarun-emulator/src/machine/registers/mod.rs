//! A warp's registers.
//!
//! A register whose values are affine, or a predicate, is kept as just a few numbers. Only the others take
//! up rows, and a loop to compute: one row for 32 bits, and two for 64.

mod compute;
mod rules;
mod slot;
mod undef;
mod write;

use std::collections::BTreeMap;

use slot::{Form, Slot};

use super::asynchronous::RunningRegisters;
use super::divergence::Frame;
use crate::lanes::{Lanes, Values, WARP};
use crate::program::op::{Register, Source};
use crate::row::{Affine, Row, join};
use crate::sanitizer::Undef;

/// The index of each half of a register.
pub(super) const LOW: usize = 0;
pub(super) const HIGH: usize = 1;

/// Each call has its slots above its caller's. Lanes in different calls can share slots, since each
/// touches only its own column.
#[derive(Default)]
pub(super) struct Registers {
    slots: Vec<Slot>,
    /// The first slot of the call that is running.
    pub base: usize,
    /// The lanes that have not exited. What the others have may be overwritten.
    alive: Lanes,
    /// For each slot in which some lanes have bits with no value, which bits. It is nearly always empty.
    undefs: BTreeMap<usize, Box<[Undef; WARP]>>,
    /// A result is made here, and then changes places with its register's old row.
    result: [Box<Row>; 2],
    /// Where operands that have no row are written out.
    scratch: [[Row; 2]; 4],
    /// It has these from its first `wgmma` instruction on, if values are checked.
    pub running: Option<Box<RunningRegisters>>,
}

impl Registers {
    /// Zeroes them, so that one that is read before it is written repeats from run to run.
    #[inline]
    pub fn clear(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.form = Form::Zero);
        while let Some((index, _)) = self.undefs.pop_first() {
            self.slots[index].undef = Lanes::NONE;
        }
        self.running = None;
    }

    pub fn footprint(&self) -> usize {
        let rows = self.slots.iter().flat_map(|slot| &slot.rows).flatten().count();
        size_of_val(&self.slots[..]) + rows * size_of::<Row>()
    }

    /// Makes room for a call of `lanes` whose slots start at `base`.
    #[inline]
    pub fn enter(&mut self, base: usize, count: usize, lanes: Lanes) {
        if self.slots.len() < base + count {
            self.slots.resize_with(base + count, Slot::default);
        }
        if !self.has_undef() {
            return;
        }
        let stale: Vec<usize> = self.undefs.range(base..).map(|(&index, _)| index).collect();
        stale.into_iter().for_each(|index| self.clear_undef(index, lanes));
    }

    /// Turns to the registers of a call.
    #[inline(always)]
    pub fn select(&mut self, frame: &Frame, alive: Lanes) {
        (self.base, self.alive) = (frame.first_row as usize, alive);
    }

    #[inline(always)]
    fn index(&self, register: Register) -> usize {
        self.base + register.row as usize
    }

    #[inline(always)]
    fn slot(&self, register: Register) -> &Slot {
        &self.slots[self.index(register)]
    }

    /// An operand's values, if they are kept as affine. Readers ignore the bits above their own type.
    #[inline(always)]
    pub fn affine(&self, source: &Source) -> Option<Affine> {
        match *source {
            Source::Constant([low, high]) => Some(Affine::uniform(join(low, high))),
            Source::Register(register) => match self.slot(register) {
                &Slot { form: Form::Affine, affine, .. } => Some(affine),
                _ => None,
            },
        }
    }

    /// The value of all lanes, if its form shows that they have the same.
    #[inline(always)]
    pub fn uniform(&self, source: &Source) -> Option<u64> {
        match self.affine(source) {
            Some(Affine { base, stride: 0 }) => Some(base),
            _ => None,
        }
    }

    /// The lanes in which a predicate is true.
    #[inline(always)]
    pub fn truths(&self, source: &Source) -> Lanes {
        match *source {
            Source::Constant([low, _]) => Lanes((low & 1).wrapping_neg()),
            Source::Register(register) => self.slot(register).truths(),
        }
    }

    /// The rows of some halves of operands.
    #[inline(always)]
    pub fn rows<const N: usize>(&mut self, halves: [(Source, usize); N]) -> [&Row; N] {
        let (mut rows, scratch) = ([&Row::ZERO; N], self.scratch.as_flattened_mut());
        let (mut scratch, mut index) = (scratch.iter_mut(), 0);
        while let (true, Some(scratch)) = (index < N, scratch.next()) {
            let (source, half) = &halves[index];
            rows[index] = row(&self.slots, self.base, source, *half, scratch);
            index += 1;
        }
        rows
    }

    #[inline]
    pub fn value(&self, source: Source, lane: usize) -> u64 {
        match source {
            Source::Constant([low, high]) => join(low, high),
            Source::Register(register) => self.slot(register).value(lane) & source.mask(),
        }
    }

    pub fn read(&self, source: Source) -> Values {
        let ([low, high], mut values) = (&mut [Row::ZERO; 2], [0; WARP]);
        let low = row(&self.slots, self.base, &source, LOW, low);
        let high = row(&self.slots, self.base, &source, HIGH, high);
        each_lane!(|lane| values[lane] = join(low.0[lane], high.0[lane]));
        values
    }
}

/// A half of an operand, in the call whose slots start at `base`. If it has no row, it is written in `scratch`.
#[inline(always)]
fn row<'r>(
    slots: &'r [Slot],
    base: usize,
    source: &Source,
    half: usize,
    scratch: &'r mut Row,
) -> &'r Row {
    match *source {
        Source::Register(register) if half == HIGH && register.bits <= 32 => &Row::ZERO,
        Source::Register(register) => slots[base + register.row as usize].row(half, scratch),
        Source::Constant(words) if words[half] == 0 => &Row::ZERO,
        Source::Constant(words) => {
            scratch.0 = [words[half]; WARP];
            scratch
        }
    }
}

/// Both halves of an operand, in the call that has these slots.
#[inline(always)]
fn pair<'r>(slots: &'r [Slot], source: &Source, [low, high]: &'r mut [Row; 2]) -> [&'r Row; 2] {
    if let Source::Register(Register { row, bits: 33.., .. }) = *source
        && let Slot { form: Form::Dense, rows: [Some(low), Some(high)], .. } = &slots[row as usize]
    {
        return [low, high];
    }
    [row(slots, 0, source, LOW, low), row(slots, 0, source, HIGH, high)]
}
