//! Where in a region each lane of an access is.

use super::page::PAGE_BYTES;
use crate::lanes::{Lanes, WARP};
use crate::row::{Affine, Row};

/// They all lie in one aligned stretch of 4 GiB. The methods that take `skip` are for the element that is so
/// many bytes further on, which is in the same page.
pub(crate) struct Offsets {
    /// There is at least one. The offsets of the other lanes mean nothing.
    pub lanes: Lanes,
    /// That of the lowest lane.
    pub first: usize,
    /// From one lane to the next, unless there is a row.
    pub stride: isize,
    /// Each lane's low word.
    pub row: Option<Row>,
}

impl Offsets {
    /// They are all 0.
    #[inline(always)]
    pub fn new(lanes: Lanes) -> Self {
        Self { lanes, first: 0, stride: 0, row: None }
    }

    #[inline(always)]
    pub fn origin(&self) -> usize {
        (self.first as u64 >> 32 << 32) as usize
    }

    /// They are these, unless there is a row.
    #[inline(always)]
    pub(super) fn affine(&self) -> Affine {
        let from_first = Affine { base: self.first as u64, stride: self.stride as u64 };
        let back = from_first.stride.wrapping_mul(self.lanes.0.trailing_zeros() as u64);
        Affine { base: from_first.base.wrapping_sub(back), ..from_first }
    }

    #[inline(always)]
    pub fn at(&self, lane: usize) -> usize {
        match &self.row {
            Some(row) => self.origin() + row.0[lane] as usize,
            None => self.affine().at(lane) as usize,
        }
    }

    #[inline(always)]
    pub fn are_uniform(&self) -> bool {
        self.row.is_none() && self.stride == 0
    }

    /// The stride, if the whole warp has one. Otherwise 0.
    #[inline(always)]
    pub fn warp_stride(&self) -> isize {
        if self.row.is_none() && self.lanes.0 == Lanes::ALL.0 { self.stride } else { 0 }
    }

    /// Each lane's low word, written out in `scratch` if need be.
    #[inline(always)]
    pub fn words<'r>(&'r self, scratch: &'r mut Option<Row>) -> &'r Row {
        if let Some(row) = &self.row {
            return row;
        }
        let row = scratch.insert(Row::ZERO);
        row.fill(self.affine());
        row
    }

    #[inline(never)]
    pub(super) fn share_a_page(&self) -> bool {
        match &self.row {
            Some(row) => {
                (row.differing(self.first as u32, !(PAGE_BYTES as u32 - 1)) & self.lanes).is_empty()
            }
            None => self.at(self.lanes.highest().unwrap_or(WARP - 1)) ^ self.first < PAGE_BYTES,
        }
    }
}
