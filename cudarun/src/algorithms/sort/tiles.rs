//! The runs of keys that the radix sort's blocks take, and how each learns where its keys go.

#[crate::kernels]
pub(super) mod tiling {
    use cudarun::DeviceCopy;

    /// A block has a thread for each.
    pub const DIGITS: usize = 256;
    /// How many earlier tiles a thread asks at a time.
    const LOOK: usize = 4;
    /// A status is a count, with a stamp above it. Stamps grow from pass to pass, so none is ever cleared.
    const STAMP: u64 = 1 << 56;

    /// A number for each digit.
    pub type Counts = [u64; DIGITS];

    /// It lies in one segment, whose tiles have consecutive numbers.
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(32))]
    pub struct Tile {
        pub start: usize,
        pub segment_start: usize,
        pub segment_end: usize,
        /// Which histogram is the segment's. One with a single tile has none.
        pub histogram: usize,
    }

    impl Tile {
        /// With no `table`, all `len` keys are one segment. A tile past the last is empty.
        pub fn numbered(number: usize, size: usize, table: &[Tile], len: usize) -> Self {
            let segment_end = if table.is_empty() { len } else { 0 };
            let plain = Tile { start: number * size, segment_start: 0, segment_end, histogram: 0 };
            if number < table.len() { table[number] } else { plain }
        }

        pub fn is_empty(self) -> bool {
            self.start >= self.segment_end
        }

        pub fn is_alone(self, size: usize) -> bool {
            self.segment_end - self.segment_start <= size
        }
    }

    /// What the tiles of one pass tell each other about one digit.
    pub struct Status<'a> {
        all: &'a mut [Counts],
        tile: usize,
        digit: usize,
        /// The stamp of a tile's own count. The next is that of the place where its keys end.
        counted: u64,
    }

    impl<'a> Status<'a> {
        pub fn new(all: &'a mut [Counts], pass: u32, tile: usize, digit: usize) -> Self {
            Self { all, tile, digit, counted: (2 * pass as u64 + 1) * STAMP }
        }

        pub fn publish_count(&mut self, count: u32) {
            atomic::store(&mut self.all[self.tile][self.digit], self.counted + count as u64);
        }

        pub fn publish_end(&mut self, end: u64) {
            atomic::store(&mut self.all[self.tile][self.digit], self.counted + STAMP + end);
        }

        /// Where this tile's keys start. It adds up the earlier tiles' counts, back to one that knows its end.
        pub fn look_back(&mut self) -> u64 {
            let (mut tile, mut start) = (self.tile, 0);
            loop {
                let mut seen = [0; LOOK];
                for back in 0..LOOK {
                    seen[back] =
                        atomic::load(&mut self.all[tile.saturating_sub(back + 1)][self.digit]);
                }
                for status in seen {
                    if status < self.counted {
                        break;
                    }
                    start += status % STAMP;
                    if status >= self.counted + STAMP {
                        return start;
                    }
                    tile -= 1;
                }
            }
        }
    }
}
