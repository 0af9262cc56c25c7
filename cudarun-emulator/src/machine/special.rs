//! Special registers, and the time that kernels see.

use super::Machine;
use crate::lanes::Lanes;
use crate::memory::address::RANK_SHIFT;
use crate::program::op::{Register, Source, Special};
use crate::row::Affine;

/// Time is a count of instructions, so that runs repeat. Each counts for much, so that a kernel that
/// waits on the clock ends soon.
const NANOSECONDS_PER_STEP: u64 = 32;
const CYCLES_PER_NANOSECOND: u64 = 2;
const LONGEST_SLEEP: u32 = 1_000_000;

impl Machine<'_> {
    /// Reads one of the commonest, and tells whether it was such.
    #[inline(always)]
    pub(super) fn read_coordinate(
        &mut self,
        to: &Register,
        special: &Special,
        lanes: Lanes,
    ) -> bool {
        let (shape, at) = (&self.launch.shape, &self.warp_at);
        let values = match *special {
            Special::Block(axis) => Affine::uniform(self.block_at[axis].into()),
            Special::BlockSize(axis) => Affine::uniform(shape.block[axis].into()),
            Special::GridSize(axis) => Affine::uniform(shape.grid[axis].into()),
            // The lanes are all in one line of the block.
            Special::Thread(axis)
                if self.paths.alive.highest() < Some((shape.block[0] - at[0]) as usize) =>
            {
                Affine { base: at[axis].into(), stride: (axis == 0).into() }
            }
            _ => return false,
        };
        self.registers.set_affine(*to, lanes, values);
        true
    }

    #[inline(never)]
    pub(super) fn read_special(&mut self, to: Register, special: Special, lanes: Lanes) {
        let shape = &self.launch.shape;
        let nanoseconds = || self.clock.steps * NANOSECONDS_PER_STEP + self.clock.slept_nanoseconds;
        let value = match special {
            Special::Thread(axis) => return self.read_thread(to, axis, lanes),
            Special::Lane => {
                return self.registers.set_affine(to, lanes, Affine { base: 0, stride: 1 });
            }
            Special::LaneMask(holds) => {
                let mask = |lane| Lanes::matching(|other| holds(&other, &lane)).0.into();
                return self.registers.write(to, lanes, &std::array::from_fn(mask));
            }
            Special::BlockSize(axis) => shape.block[axis].into(),
            Special::Block(axis) => self.block_at[axis].into(),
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
                let rank = self.memory.rank << RANK_SHIFT & self.launch.kernel.rank_mask;
                (rank | self.launch.kernel.shared_start(slot, offset)).into()
            }
            Special::GridWorkspace(bit) => {
                self.launch.grid_workspace.map_or(0, |address| address >> bit & 0xFFFF_FFFF)
            }
            Special::Cluster(special) => self.cluster_special(special).into(),
            Special::Cycles => nanoseconds() * CYCLES_PER_NANOSECOND,
            Special::Nanoseconds => nanoseconds(),
        };
        self.registers.splat(to, lanes, value);
    }

    /// Counts on from the first lane's, which spares each lane its divisions.
    fn read_thread(&mut self, to: Register, axis: usize, lanes: Lanes) {
        let ([width, height, _], [mut x, mut y, mut z]) = (self.launch.shape.block, self.warp_at);
        let [mut row, _] = self.registers.result().map(|row| &mut row.0[..]);
        while !row.is_empty() {
            let (line, rest) = row.split_at_mut(row.len().min((width - x) as usize));
            match axis {
                0 => line.iter_mut().zip(x..).for_each(|(word, x)| *word = x),
                _ => line.fill([y, z][axis - 1]),
            }
            (x, y, z) = if y + 1 == height { (0, 0, z + 1) } else { (0, y + 1, z) };
            row = rest;
        }
        self.registers.commit(to, lanes, false);
    }

    pub(super) fn sleep(&mut self, time: Source, lanes: Lanes) {
        let row = self.read(time);
        let longest = lanes.into_iter().map(|lane| row[lane] as u32).max().unwrap_or(0);
        self.clock.slept_nanoseconds += u64::from(longest.min(LONGEST_SLEEP));
    }
}
