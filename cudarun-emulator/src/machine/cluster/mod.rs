//! A cluster: blocks that run together on one core, and can reach each other's shared memory.
//!
//! Every block is in one. Unless the launch or the kernel asks for more, it is alone there.

mod barrier;
mod geometry;
mod peers;
mod presence;

pub(super) use barrier::ClusterBarrier;
pub(super) use peers::{Peer, Peers};
pub(super) use presence::Presence;

use super::Launch;
use super::block::{Block, Outcome};
use super::divergence::State;
use super::grid::Core;
use crate::error::Result;
use crate::sanitizer::ClusterOrder;

pub(super) struct Cluster {
    /// By rank.
    blocks: Vec<Block>,
    barrier: ClusterBarrier,
    /// `None` for a block that is alone.
    order: Option<ClusterOrder>,
    /// The block that ran last, and so the one that has failed if any has.
    pub latest_block: u64,
}

impl Cluster {
    /// One with no threads, to be [`reset`](Self::reset).
    pub fn new(launch: &Launch) -> Self {
        let blocks = (0..launch.cluster_blocks()).map(|rank| Block::new(rank, launch)).collect();
        Self { blocks, barrier: ClusterBarrier::default(), order: None, latest_block: 0 }
    }

    /// Makes it number `index` of the launch's clusters.
    pub fn reset(&mut self, index: u64, launch: &Launch) {
        if self.barrier.is_used() {
            self.barrier = ClusterBarrier::default();
        }
        if let [block] = &mut self.blocks[..] {
            return block.reset(index, launch);
        }
        for block in &mut self.blocks {
            block.reset(launch.block_in_cluster(index, block.rank), launch);
        }
        let blocks = self.blocks.iter().map(|block| block.index).collect();
        self.order = Some(ClusterOrder::new(blocks, launch.kernel.rank_mask != 0));
    }

    /// The host memory that it holds, roughly.
    pub fn footprint(&self) -> usize {
        self.blocks.iter().map(Block::footprint).sum()
    }

    /// Gives the blocks turns, until all have finished or one seems to wait for another cluster.
    pub fn run(&mut self, core: &mut Core<'_>) -> Result<Outcome> {
        loop {
            let (mut is_held, mut is_waiting, mut has_moved) = (false, false, false);
            for rank in 0..self.blocks.len() {
                match self.give_turn(rank, core)? {
                    None => {}
                    Some(Outcome::Finished) => has_moved = true,
                    Some(Outcome::Waiting) => (is_waiting, has_moved) = (true, true),
                    Some(Outcome::Held { has_moved: moved }) => {
                        (is_held, has_moved) = (true, has_moved || moved)
                    }
                }
            }
            if !is_held && !is_waiting {
                return Ok(Outcome::Finished);
            }
            let has_opened = self.barrier.open(&mut self.blocks);
            if has_moved || has_opened {
                self.blocks.iter_mut().for_each(|block| block.asynchronous.forget_stalls());
            } else if let Some(block) = self.stuck_block() {
                return Err(core.launch.deadlock(block));
            }
            if is_waiting && !has_opened || core.is_called_off() {
                return Ok(Outcome::Waiting);
            }
        }
    }

    /// `None` for a block that has finished before.
    #[inline(always)]
    fn give_turn(&mut self, rank: usize, core: &mut Core<'_>) -> Result<Option<Outcome>> {
        let (before, rest) = self.blocks.split_at_mut(rank);
        let Some((block, after)) = rest.split_first_mut().filter(|it| !it.0.alive.is_empty())
        else {
            return Ok(None);
        };
        self.latest_block = block.index;
        let (barrier, order) = (&mut self.barrier, self.order.as_mut());
        block.run(core, &mut Peers { before, after, barrier, order }).map(Some)
    }

    /// If no thread of the cluster can run, the block that the others wait for.
    fn stuck_block(&self) -> Option<&Block> {
        let mut warps = self.blocks.iter().flat_map(|block| &block.warps);
        if warps.any(|warp| warp.paths.can_run()) {
            return None;
        }
        self.blocks.iter().min_by_key(|block| {
            let mut paths = block.warps.iter().flat_map(|warp| &warp.paths.all);
            (block.alive.is_empty(), paths.all(|path| path.state == State::AtCluster))
        })
    }
}
