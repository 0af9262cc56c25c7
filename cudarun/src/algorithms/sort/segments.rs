//! Checks the offsets of segments, and divides the segments between the merge sort and the radix sort.
//!
//! The offsets stay on the device, so the host knows only how many long segments there can be at most.

use super::super::Count;
use super::indices::Indices;
use super::merge::short::{WINDOW, Window};
use super::tiles::tiling::Tile;
use crate::error::Result;
use crate::{Buffer, Slice, Stream};

/// Offsets whose check has been queued. If they fail it, they have no segments.
pub(super) struct Segments<'a> {
    offsets: Indices<'a>,
    len: usize,
    fault: Buffer<u64>,
}

pub(super) struct Plan {
    /// A bit for each offset.
    pub edges: Buffer<u32>,
    /// Those of the short segments, among empty ones.
    pub windows: Buffer<Window>,
    /// Those of the long segments, and then empty ones.
    pub tiles: Buffer<Tile>,
    /// How many segments may have more than one tile.
    pub histograms: usize,
}

impl<'a> Segments<'a> {
    /// They divide `len` keys. `data` is the bytes of those and of their values.
    pub fn check<O: Count>(
        stream: &Stream,
        offsets: &'a Slice<O>,
        len: usize,
        data: (&Slice<u8>, &Slice<u8>),
    ) -> Result<Self> {
        let (offsets, mut fault) = (Indices::new(offsets, size_of::<O>())?, stream.zeros(1)?);
        let launch = stream.over(offsets.len());
        planning::check_offsets(launch, offsets.args(), len.min(O::MOST), &mut fault)?;
        planning::report_offsets(stream.over(1), offsets.args(), (len, O::MOST), &fault, data)?;
        Ok(Self { offsets, len, fault })
    }

    /// For tiles of `size` keys.
    pub fn plan(&self, stream: &Stream, size: usize) -> Result<Plan> {
        let (len, count) = (self.len, self.offsets.len() - 1);
        let most_tiles = match count.min(len / (WINDOW + 1)) {
            0 => 0,
            long => (len / size + long).min(len / WINDOW.min(size / 2)),
        };
        let mut plan = Plan {
            edges: stream.zeros(len / 32 + 1)?,
            windows: stream.zeros(2 * (len / planning::STRIDE + 1))?,
            tiles: stream.zeros(most_tiles)?,
            histograms: count.min(len / size),
        };
        planning::plan_segments(
            stream.over(count + 1),
            (self.offsets.args(), &self.fault),
            (&mut plan.windows, &mut plan.edges),
            (&mut plan.tiles, size),
            &mut stream.zeros(2)?,
        )?;
        Ok(plan)
    }
}

#[crate::kernels(uses(super::indices::moving, super::merge::short, super::tiles::tiling))]
mod planning {
    use super::super::indices::moving::Numbers;
    use super::super::merge::short::{WINDOW, Window};
    use super::super::tiles::tiling::Tile;

    /// The segments that start in one run of so many keys share a window. If the last has no room there, it gets a second.
    pub const STRIDE: usize = 4096;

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

    /// It writes no buffer, so its panic leaves the keys readable. It takes them and their values so that a read of
    /// either waits for it, even if there is nothing to sort.
    #[kernel(block = 1)]
    pub fn report_offsets(
        offsets: Numbers,
        (len, most): (usize, usize),
        fault: &[u64],
        _data: (&[u8], &[u8]),
    ) {
        if fault[0] != 0 {
            let index = !fault[0] as usize;
            let (offset, previous) = (offsets.at(index), offsets.at(index.saturating_sub(1)));
            assert!(offset <= most, "nothing was sorted: `offsets[{index}]` is negative");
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
        (offsets, fault): (Numbers, &[u64]),
        (windows, edges): (&mut [Window], &mut [u32]),
        (tiles, size): (&mut [Tile], usize),
        taken: &mut [usize; 2],
    ) {
        if fault[0] != 0 {
            return;
        }
        let (index, last) = (thread::index(), offsets.len() - 1);
        let [before, start, end] =
            [index.saturating_sub(1), index, index + 1].map(|index| offsets.at(index.min(last)));
        if start < end {
            atomic::or(&mut edges[start / 32], 1 << (start % 32));
        }
        let (run, is_long) = (start / STRIDE, end - start > WINDOW);
        if index == 0 || before / STRIDE != run {
            windows[run].start = start;
        }
        if index == last || end / STRIDE != run {
            let has_room = end - run * STRIDE <= WINDOW;
            windows[run].end = if has_room { end } else { start };
            if !has_room && !is_long {
                windows[windows.len() / 2 + run] = Window { start, end };
            }
        }

        let mut own = Tile { start, segment_start: start, segment_end: end, histogram: 0 };
        let mut number = 0;
        if is_long {
            number = atomic::add(&mut taken[0], (end - start).div_ceil(size));
            if !own.is_alone(size) {
                own.histogram = atomic::add(&mut taken[1], 1);
            }
        }
        // A segment may have very many tiles, so the warp writes them together.
        let mut long = warp::ballot(is_long);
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
