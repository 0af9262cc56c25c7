//! A warp's registers.
//!
//! Each has a low word for each lane and, if it has over 32 bits, a high one. A half that is affine or a mask
//! is kept as just that. Only the others take up a row, and a loop to compute.

mod compute;
mod rules;
mod undef;

use std::collections::BTreeMap;

use super::asynchronous::RunningRegisters;
use super::divergence::Frame;
use crate::lanes::{Lanes, Values, WARP};
use crate::program::op::{Register, Source};
use crate::row::{Affine, Row, Words, join, split};
use crate::sanitizer::Undef;

/// The index of each half of a register.
pub(super) const LOW: usize = 0;
pub(super) const HIGH: usize = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Affine(Affine),
    Mask(Lanes),
    Dense,
}

impl Default for Form {
    fn default() -> Self {
        Self::Affine(Affine::uniform(0))
    }
}

#[derive(Default)]
struct Slot {
    forms: [Form; 2],
    /// The lanes that have bits with no value.
    undef: Lanes,
    /// Each is made when its half is first dense.
    rows: [Option<Box<Row>>; 2],
}

impl Slot {
    #[inline(always)]
    fn words(&self, half: usize) -> Words<'_> {
        match (self.forms[half], &self.rows[half]) {
            (Form::Affine(affine), _) => Words::Affine(affine),
            (Form::Mask(lanes), _) => Words::Mask(lanes),
            (Form::Dense, Some(row)) => Words::Dense(row),
            (Form::Dense, None) => Words::Dense(&Row::ZERO),
        }
    }

    /// Takes the words of `lanes` from `from`, and keeps the others.
    fn blend(&mut self, half: usize, lanes: Lanes, from: &Row) {
        let row = self.rows[half].get_or_insert_default();
        match std::mem::replace(&mut self.forms[half], Form::Dense) {
            Form::Affine(affine) => row.fill(affine),
            Form::Mask(lanes) => Words::Mask(lanes).copy_to(row),
            Form::Dense => {}
        }
        row.blend(lanes, from);
    }
}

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

/// A half of an operand, in the call whose slots start at `base`.
#[inline(always)]
fn words(slots: &[Slot], base: usize, source: Source, half: usize) -> Words<'_> {
    match source {
        Source::Constant(halves) => Words::Affine(Affine::uniform(halves[half])),
        Source::Register(it) if half == HIGH && it.bits <= 32 => Words::Affine(Affine::uniform(0)),
        Source::Register(it) => slots[base + it.row as usize].words(half),
    }
}

impl Registers {
    /// Zeroes them, so that one that is read before it is written repeats from run to run.
    pub fn clear(&mut self) {
        for slot in &mut self.slots {
            (slot.forms, slot.undef) = Default::default();
        }
        if self.has_undef() {
            self.undefs.clear();
        }
        self.running = None;
    }

    pub fn footprint(&self) -> usize {
        let rows = self.slots.iter().flat_map(|slot| &slot.rows).flatten().count();
        size_of_val(&self.slots[..]) + rows * size_of::<Row>()
    }

    /// Makes room for a call of `lanes` whose slots start at `base`.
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

    #[inline(always)]
    pub fn words(&self, source: Source, half: usize) -> Words<'_> {
        words(&self.slots, self.base, source, half)
    }

    /// The rows of some halves of operands.
    #[inline(always)]
    pub fn rows<const N: usize>(&mut self, halves: [(Source, usize); N]) -> [&Row; N] {
        let (mut rows, scratch) = ([&Row::ZERO; N], self.scratch.as_flattened_mut());
        for ((row, (source, half)), scratch) in rows.iter_mut().zip(halves).zip(scratch) {
            *row = words(&self.slots, self.base, source, half).row(scratch);
        }
        rows
    }

    pub fn value(&self, source: Source, lane: usize) -> u64 {
        join(self.words(source, LOW).at(lane), self.words(source, HIGH).at(lane))
    }

    pub fn read(&self, source: Source) -> Values {
        let ([low, high], mut values) = (&mut [Row::ZERO; 2], [0; WARP]);
        let (low, high) = (self.words(source, LOW).row(low), self.words(source, HIGH).row(high));
        each_lane!(|lane| values[lane] = join(low.0[lane], high.0[lane]));
        values
    }

    pub fn write(&mut self, register: Register, lanes: Lanes, values: &Values) {
        let [low, high] = self.result();
        each_lane!(|lane| [low.0[lane], high.0[lane]] = split(values[lane]));
        self.commit(register, lanes, true);
    }

    /// Gives all of `lanes` one value.
    #[inline]
    pub fn splat(&mut self, register: Register, lanes: Lanes, value: u64) {
        let [low, high] = split(value);
        self.set_affine(register, lanes, Affine::uniform(low), high);
    }

    #[inline(always)]
    pub fn set_affine(&mut self, register: Register, lanes: Lanes, low: Affine, high: u32) {
        if register.bits == 1 {
            return self.set_truths(register, lanes, Words::Affine(low).truths());
        }
        self.set(register, LOW, lanes, Form::Affine(low));
        if register.bits > 32 {
            self.set(register, HIGH, lanes, Form::Affine(Affine::uniform(high)));
        }
    }

    /// Sets a predicate.
    #[inline(always)]
    pub fn set_truths(&mut self, register: Register, lanes: Lanes, truths: Lanes) {
        let kept = match self.slot(register).forms[LOW] {
            Form::Mask(old) => old - lanes,
            old if old == Form::default() => Lanes::NONE,
            // Other lanes may be in a call that has a number here.
            _ => return self.set(register, LOW, lanes, Form::Mask(truths)),
        };
        let index = self.open(register, lanes);
        self.slots[index].forms[LOW] = Form::Mask(kept | truths & lanes);
    }

    /// The rows for the caller to make a result in, and then to [`commit`](Self::commit).
    #[inline(always)]
    pub fn result(&mut self) -> [&mut Row; 2] {
        let [low, high] = &mut self.result;
        [low, high]
    }

    /// Gives `lanes` the result. Unless that `is_wide`, it has only a low row.
    #[inline(always)]
    pub fn commit(&mut self, register: Register, lanes: Lanes, is_wide: bool) {
        if register.bits == 1 {
            return self.set_truths(register, lanes, self.result[LOW].differing(0, 1));
        }
        self.set(register, LOW, lanes, Form::Dense);
        if register.bits > 32 {
            self.set(register, HIGH, lanes, if is_wide { Form::Dense } else { Form::default() });
        }
    }

    /// The index of a slot in which `lanes` are about to get whole values.
    #[inline(always)]
    fn open(&mut self, register: Register, lanes: Lanes) -> usize {
        let index = self.index(register);
        if !self.slots[index].undef.is_empty() {
            self.clear_undef(index, lanes);
        }
        index
    }

    /// Sets a half. If the form is dense, its words are the result's.
    #[inline(always)]
    fn set(&mut self, register: Register, half: usize, lanes: Lanes, form: Form) {
        let index = self.open(register, lanes);
        if lanes != self.alive && !register.is_local {
            return self.merge(index, half, lanes, form);
        }
        let slot = &mut self.slots[index];
        slot.forms[half] = form;
        if let Form::Dense = form {
            std::mem::swap(slot.rows[half].get_or_insert_default(), &mut self.result[half]);
        }
    }

    #[inline(never)]
    fn merge(&mut self, index: usize, half: usize, lanes: Lanes, form: Form) {
        let (slot, result) = (&mut self.slots[index], &mut *self.result[half]);
        match form {
            Form::Dense => {}
            _ if form == slot.forms[half] => return,
            Form::Affine(affine) => result.fill(affine),
            Form::Mask(lanes) => Words::Mask(lanes).copy_to(result),
        }
        slot.blend(half, lanes, result);
    }
}
