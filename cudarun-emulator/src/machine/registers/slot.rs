//! One register of each lane.

use super::{HIGH, LOW};
use crate::lanes::{Lanes, WARP};
use crate::row::{Affine, Row, join, split};

/// Where a slot has its values.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Form {
    /// Nothing has been written yet.
    #[default]
    Zero,
    Affine,
    /// Each lane's value is its bit of the affine base.
    Mask,
    Dense,
}

#[derive(Default)]
pub(super) struct Slot {
    pub form: Form,
    pub affine: Affine,
    /// The low words and the high ones. Each row is made when it is first needed.
    pub rows: [Option<Box<Row>>; 2],
    /// The lanes that have bits with no value.
    pub undef: Lanes,
}

#[inline(always)]
pub(super) fn odd_lanes(Affine { base, stride }: Affine) -> Lanes {
    Lanes((base as u32 & 1).wrapping_neg() ^ (stride as u32 & 1).wrapping_neg() & 0xAAAA_AAAA)
}

impl Slot {
    #[inline(always)]
    fn dense(&self, half: usize) -> &Row {
        if let Some(row) = &self.rows[half] { row } else { &Row::ZERO }
    }

    #[inline(always)]
    pub fn own_row(&mut self, half: usize) -> &mut Box<Row> {
        self.rows[half].get_or_insert_with(new_row)
    }

    #[inline(always)]
    pub fn value(&self, lane: usize) -> u64 {
        match self.form {
            Form::Zero => 0,
            Form::Affine => self.affine.at(lane),
            Form::Mask => self.affine.base >> lane & 1,
            Form::Dense => join(self.dense(LOW).0[lane], self.dense(HIGH).0[lane]),
        }
    }

    /// The lanes whose lowest bit is set, which is all that a predicate has.
    #[inline(always)]
    pub fn truths(&self) -> Lanes {
        if let Form::Mask = self.form { Lanes(self.affine.base as u32) } else { self.odd_lanes() }
    }

    #[inline(never)]
    fn odd_lanes(&self) -> Lanes {
        match self.form {
            Form::Affine => odd_lanes(self.affine),
            _ => self.row(LOW, &mut Row::default()).differing(0, 1),
        }
    }

    /// A half's words. If it has no row, they are written in `scratch`.
    #[inline(always)]
    pub fn row<'r>(&'r self, half: usize, scratch: &'r mut Row) -> &'r Row {
        if let Form::Dense = self.form {
            return self.dense(half);
        }
        if let (Form::Affine, Affine { base, stride: 0 }) = (self.form, self.affine) {
            scratch.0 = [split(base)[half]; WARP];
        } else {
            write_out(self.form, self.affine, half, scratch);
        }
        scratch
    }

    /// Takes the words of `lanes` from these rows, and keeps the others.
    #[inline(never)]
    pub fn merge(&mut self, lanes: Lanes, low: &Row, high: Option<&Row>) {
        let (form, affine) = (std::mem::replace(&mut self.form, Form::Dense), self.affine);
        if form != Form::Dense {
            write_out(form, affine, LOW, self.own_row(LOW));
            // Other lanes may be in a call that has 64 bits here.
            let has_high = form == Form::Affine && (affine.base | affine.last()) >> 32 != 0;
            if has_high || !affine.is_gentle() || self.rows[HIGH].is_some() || high.is_some() {
                write_out(form, affine, HIGH, self.own_row(HIGH));
            }
        }
        self.own_row(LOW).blend(lanes, low);
        if let Some(high) = high {
            self.own_row(HIGH).blend(lanes, high);
        }
    }

    /// The same for a predicate.
    #[inline]
    pub fn merge_truths(&mut self, lanes: Lanes, truths: Lanes, scratch: &mut Row) {
        let kept = match self.form {
            Form::Zero => Lanes::NONE,
            Form::Mask => self.truths(),
            Form::Affine if self.affine.stride == 0 && self.affine.base < 2 => self.truths(),
            // Other lanes may be in a call that has a number here.
            _ => {
                scratch.mark(truths);
                return self.merge(lanes, scratch, None);
            }
        };
        (self.form, self.affine.base) = (Form::Mask, ((kept - lanes) | truths & lanes).0.into());
    }
}

#[cold]
fn new_row() -> Box<Row> {
    Box::default()
}

#[inline(never)]
fn write_out(form: Form, affine: Affine, half: usize, to: &mut Row) {
    match (form, half) {
        (Form::Affine, LOW) => to.fill(affine),
        (Form::Affine, _) => to.fill_high(affine),
        (Form::Mask, LOW) => to.mark(Lanes(affine.base as u32)),
        _ => to.0 = [0; WARP],
    }
}
