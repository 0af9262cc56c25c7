//! Special registers, and the time that kernels see.

use super::{Machine, coordinates};
use crate::lanes::{Lanes, Row, WARP};
use crate::program::op::{Register, Source, Special};

/// Time is a count of instructions, so that runs repeat. Each counts for much, so that a kernel that
/// waits on the clock ends soon.
const NANOSECONDS_PER_STEP: u64 = 32;
const CYCLES_PER_NANOSECOND: u64 = 2;
const LONGEST_SLEEP: u32 = 1_000_000;

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn read_special(&mut self, to: Register, special: Special, lanes: Lanes) {
        let shape = &self.launch.shape;
        let nanoseconds = self.clock.steps * NANOSECONDS_PER_STEP + self.clock.slept_nanoseconds;
        let value = match special {
            Special::Thread(axis) => {
                return self.registers.write(to, lanes, &self.thread_coordinates(axis));
            }
            Special::Lane => {
                return self.registers.write(to, lanes, &std::array::from_fn(|lane| lane as u64));
            }
            Special::LaneMask(holds) => {
                let mask = |lane| Lanes::matching(|other| holds(&other, &lane)).0.into();
                return self.registers.write(to, lanes, &std::array::from_fn(mask));
            }
            Special::BlockSize(axis) => shape.block[axis].into(),
            Special::Block(axis) => coordinates(self.block, shape.grid)[axis],
            Special::GridSize(axis) => shape.grid[axis].into(),
            Special::Warp => self.warp as u64,
            Special::Multiprocessor => {
                self.block % u64::from(self.launch.settings.model.multiprocessors)
            }
            Special::DynamicSharedBytes => shape.shared_bytes.into(),
            Special::TotalSharedBytes => {
                (shape.shared_bytes + self.launch.kernel.static_shared_bytes).into()
            }
            Special::SharedVariable(slot) => {
                let offset = self.launch.shared_variable(slot).map_or(0, |variable| variable.0);
                self.launch.kernel.shared_start(slot, offset).into()
            }
            Special::GridWorkspace(bit) => {
                self.launch.grid_workspace.map_or(0, |address| address >> bit & 0xFFFF_FFFF)
            }
            Special::Cycles => nanoseconds * CYCLES_PER_NANOSECOND,
            Special::Nanoseconds => nanoseconds,
        };
        self.registers.splat(to, lanes, value);
    }

    /// Counts on from the first lane's, which spares each lane its divisions.
    fn thread_coordinates(&self, axis: usize) -> Row {
        let block @ [width, height, _] = self.launch.shape.block;
        let [mut x, mut y, mut z] = coordinates((self.warp * WARP) as u64, block);
        if x + WARP as u64 <= width.into() {
            let (first, step) = ([x, y, z][axis], u64::from(axis == 0));
            return std::array::from_fn(|lane| first + lane as u64 * step);
        }
        std::array::from_fn(|_| {
            let coordinate = [x, y, z][axis];
            x += 1;
            if x == width.into() {
                (x, y, z) = if y + 1 == height.into() { (0, 0, z + 1) } else { (0, y + 1, z) };
            }
            coordinate
        })
    }

    pub(super) fn sleep(&mut self, time: Source, lanes: Lanes) {
        let row = self.read(time);
        let longest = lanes.into_iter().map(|lane| row[lane] as u32).max().unwrap_or(0);
        self.clock.slept_nanoseconds += u64::from(longest.min(LONGEST_SLEEP));
    }
}
