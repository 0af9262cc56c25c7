//! Checks the offsets of segments, and divides the segments between the merge sort and the radix sort.
//!
//! The offsets stay on the device, so the host knows only how many long segments there can be at most.

use super::super::scratch::unwritten;
use super::indices::Indices;
use super::merge::short::STRIDE;
use super::onesweep::pass::Tile;
use crate::error::Result;
use crate::{Buffer, Stream};

/// Offsets whose check has been queued. If they fail it, they have no segments.
pub(super) struct Segments<'a> {
    offsets: Indices<'a>,
    len: usize,
    fault: Buffer<u64>,
}

pub(super) struct Plan {
    /// A bit for each offset.
    pub edges: Buffer<u32>,
    /// Those of the long segments, and then empty ones.
    pub tiles: Buffer<Tile>,
    /// How many segments may have more than one tile.
    pub histograms: usize,
}

impl<'a> Segments<'a> {
    /// They divide `len` keys.
    pub fn check(stream: &Stream, offsets: Indices<'a>, len: usize) -> Result<Self> {
        let mut fault = stream.zeros(1)?;
        planning::check_offsets(stream.over(offsets.len()), offsets.args(), len, &mut fault)?;
        planning::report_offsets(stream.over(1), offsets.args(), len, &fault)?;
        Ok(Self { offsets, len, fault })
    }

    /// For tiles of `size` keys.
    pub fn plan(&self, stream: &Stream, size: usize) -> Result<Plan> {
        let (len, count) = (self.len, self.offsets.len() - 1);
        let long = count.min(len / STRIDE);
        let mut edges = stream.zeros(len / 32 + 1)?;
        let mut tiles = match long {
            0 => unwritten(stream, 0)?,
            _ => stream.zeros(len / size + long)?,
        };
        let (offsets, taken) = (self.offsets.args(), &mut stream.zeros(2)?);
        let launch = stream.over(count + 1);
        planning::plan_segments(
            launch,
            offsets,
            &self.fault,
            &mut edges,
            (&mut tiles, size),
            taken,
        )?;
        Ok(Plan { edges, tiles, histograms: count.min(len / size) })
    }
}

#[crate::kernels(uses(super::indices::moving, super::merge::short, super::onesweep::pass))]
mod planning {
    use super::super::indices::moving::Numbers;
    use super::super::merge::short::is_short;
    use super::super::onesweep::pass::Tile;

    /// `fault` gets the complement of the first bad offset's index, and otherwise stays zero.
    #[kernel(block = 256)]
    pub fn check_offsets(offsets: Numbers, len: usize, fault: &mut u64) {
        let index = thread::index();
        if index < offsets.len() {
            let offset = offsets.at(index);
            if offset > len || offset < offsets.at(index.saturating_sub(1)) {
                atomic::max(fault, !index as u64);
            }
        }
    }

    /// It writes no buffer, so its panic leaves the keys readable.
    #[kernel(block = 1)]
    pub fn report_offsets(offsets: Numbers, len: usize, fault: &[u64]) {
        if fault[0] != 0 {
            let index = !fault[0] as usize;
            let (offset, previous) = (offsets.at(index), offsets.at(index.saturating_sub(1)));
            assert!(
                offset <= len,
                "nothing was sorted: `offsets[{index}]` is {offset}, but there are only {len} keys; \
                 give the start of each segment, and then the end of the last"
            );
            panic!(
                "nothing was sorted: `offsets[{index}]` is {offset}, which is less than the {previous} \
                 before it; give the start of each segment, and then the end of the last"
            );
        }
    }

    /// `taken` counts the tiles and the histograms that segments have got.
    #[kernel(block = 256)]
    pub fn plan_segments(
        offsets: Numbers,
        fault: &[u64],
        edges: &mut [u32],
        (tiles, size): (&mut [Tile], usize),
        taken: &mut [usize; 2],
    ) {
        if fault[0] != 0 {
            return;
        }
        let last = offsets.len() - 1;
        let [start, end] = [0, 1].map(|next| offsets.at((thread::index() + next).min(last)));
        if start < end || thread::index() == last {
            atomic::or(&mut edges[start / 32], 1 << (start % 32));
        }
        let mut own = Tile { start, segment_start: start, segment_end: end, histogram: 0 };
        let mut number = 0;
        if !is_short(start, end) {
            number = atomic::add(&mut taken[0], (end - start).div_ceil(size));
            if !own.is_alone(size) {
                own.histogram = atomic::add(&mut taken[1], 1);
            }
        }
        // A segment may have very many tiles, so the warp writes them together.
        let mut long = warp::ballot(!is_short(start, end));
        while long != 0 {
            let (first, number) = warp::shuffle((own, number), long.trailing_zeros());
            let mut index = warp::lane() as usize;
            while first.start + index * size < first.segment_end {
                tiles[number + index] = Tile { start: first.start + index * size, ..first };
                index += 32;
            }
            long &= long - 1;
        }
    }
}
