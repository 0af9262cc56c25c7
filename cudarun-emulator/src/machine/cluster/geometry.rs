//! Where a block is in its cluster, and a cluster in the grid.

use crate::machine::{Launch, Machine, coordinates};
use crate::program::op::{ClusterSpecial, Scope};

impl Launch {
    fn cluster_sides(&self) -> [u32; 3] {
        self.shape.cluster.unwrap_or([1; 3])
    }

    #[inline]
    pub(in crate::machine) fn cluster_blocks(&self) -> u32 {
        self.cluster_sides().iter().product()
    }

    #[inline]
    pub(in crate::machine) fn clusters(&self) -> u64 {
        match self.shape.cluster {
            None => self.blocks(),
            Some(_) => self.blocks() / u64::from(self.cluster_blocks()),
        }
    }

    /// The number in the grid of the block that has `rank` in cluster number `index`.
    pub(super) fn block_in_cluster(&self, index: u64, rank: u32) -> u64 {
        let (grid, sides) = (self.shape.grid, self.cluster_sides());
        let outer = coordinates(index, [0, 1, 2].map(|axis| grid[axis] / sides[axis]));
        let inner = coordinates(rank.into(), sides);
        (0..3).rev().fold(0, |number, axis| {
            number * u64::from(grid[axis]) + u64::from(outer[axis] * sides[axis] + inner[axis])
        })
    }

    /// The threads that an access with this scope is atomic for.
    #[inline]
    pub(in crate::machine) fn narrowed(&self, scope: Scope) -> Scope {
        if scope == Scope::Cluster && self.cluster_blocks() == 1 { Scope::Block } else { scope }
    }
}

impl Machine<'_> {
    pub(in crate::machine) fn cluster_special(&self, special: ClusterSpecial) -> u32 {
        let (shape, sides) = (&self.launch.shape, self.launch.cluster_sides());
        match special {
            ClusterSpecial::Cluster(axis) => self.block_at[axis] / sides[axis],
            ClusterSpecial::Clusters(axis) => shape.grid[axis] / sides[axis],
            ClusterSpecial::Block(axis) => self.block_at[axis] % sides[axis],
            ClusterSpecial::Blocks(axis) => sides[axis],
            ClusterSpecial::Rank => self.memory.rank,
            ClusterSpecial::Ranks => self.launch.cluster_blocks(),
            ClusterSpecial::IsExplicit => shape.cluster.is_some().into(),
        }
    }
}
