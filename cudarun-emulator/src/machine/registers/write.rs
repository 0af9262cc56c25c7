//! Gives some lanes of a register new values.

use super::slot::{self, Form};
use super::{HIGH, LOW, Registers, row};
use crate::lanes::{Lanes, Values};
use crate::program::op::{Register, Source};
use crate::row::{Affine, Row, split};

impl Registers {
    pub fn write(&mut self, register: Register, lanes: Lanes, values: &Values) {
        let [low, high] = self.result();
        each_lane!(|lane| [low.0[lane], high.0[lane]] = split(values[lane]));
        self.commit(register, lanes, true);
    }

    /// Gives all of `lanes` one value.
    #[inline(always)]
    pub fn splat(&mut self, register: Register, lanes: Lanes, value: u64) {
        self.set_affine(register, lanes, Affine::uniform(value));
    }

    #[inline(always)]
    pub fn set_affine(&mut self, register: Register, lanes: Lanes, values: Affine) {
        let slot = &mut self.slots[self.base + register.row as usize];
        if slot.undef.0 == 0 && (register.is_local || lanes.0 == self.alive.0) {
            (slot.form, slot.affine) = (Form::Affine, values);
        } else {
            self.merge_affine(register.row, register.bits, lanes, values);
        }
    }

    #[inline(never)]
    fn merge_affine(&mut self, row: u32, bits: u32, lanes: Lanes, values: Affine) {
        let (index, is_whole) = self.open(Register::new(row, bits), lanes);
        let (slot, [low, high]) = (&mut self.slots[index], &mut self.result);
        if is_whole {
            (slot.form, slot.affine) = (Form::Affine, values);
            return;
        }
        if bits == 1 {
            return slot.merge_truths(lanes, slot::odd_lanes(values), low);
        }
        if (slot.form, slot.affine) != (Form::Affine, values) {
            low.fill(values);
            if bits > 32 {
                high.fill_high(values);
            }
            slot.merge(lanes, low, (bits > 32).then_some(high));
        }
    }

    /// Sets a predicate.
    #[inline(always)]
    pub fn set_truths(&mut self, register: Register, lanes: Lanes, truths: Lanes) {
        let (index, is_whole) = self.open(register, lanes);
        let slot = &mut self.slots[index];
        if !is_whole {
            return slot.merge_truths(lanes, truths, &mut self.result[LOW]);
        }
        (slot.form, slot.affine.base) = (Form::Mask, truths.0.into());
    }

    /// The rows for the caller to make a result in, and then to [`commit`](Self::commit).
    #[inline(always)]
    pub fn result(&mut self) -> [&mut Row; 2] {
        let [low, high] = &mut self.result;
        [low, high]
    }

    /// An operand's low row, and that of the result.
    #[inline(always)]
    pub fn row_and_result(&mut self, source: &Source) -> (&Row, &mut Row) {
        (row(&self.slots, self.base, source, LOW, &mut self.scratch[0][LOW]), &mut self.result[LOW])
    }

    /// Gives `lanes` the result. Unless that `is_wide`, it has only a low row.
    #[inline(always)]
    pub fn commit(&mut self, register: Register, lanes: Lanes, is_wide: bool) {
        if register.bits == 1 {
            return self.set_truths(register, lanes, self.result[LOW].differing(0, 1));
        }
        let ((index, is_whole), has_high) = (self.open(register, lanes), register.bits > 32);
        let (slot, [low, high]) = (&mut self.slots[index], &mut self.result);
        if has_high && !is_wide {
            **high = Row::ZERO;
        }
        if !is_whole {
            return slot.merge(lanes, low, has_high.then_some(high));
        }
        slot.form = Form::Dense;
        std::mem::swap(slot.own_row(LOW), low);
        if has_high {
            std::mem::swap(slot.own_row(HIGH), high);
        }
    }

    /// The index of a slot in which `lanes` are about to get whole values, and whether the other lanes' may go.
    #[inline(always)]
    fn open(&mut self, register: Register, lanes: Lanes) -> (usize, bool) {
        let index = self.index(register);
        if self.slots[index].undef.0 != 0 {
            self.clear_undef(index, lanes);
        }
        (index, lanes.0 == self.alive.0 || register.is_local)
    }
}
