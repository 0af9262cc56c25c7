//! A cluster's barrier, its special registers, and the addresses of its blocks' shared memory.

use super::modifiers::Type;
use super::{Decoded, Decoder, lane};
use crate::limits::MAX_CLUSTER_BLOCKS;
use crate::memory::address::{RANK_MASK, RANK_SHIFT, Space};
use crate::program::op::{
    ClusterSpecial, MemoryOrder, Op, Propagation, Register, Scope, Source, Special,
};

pub(super) fn special(name: &str, axis: Option<usize>) -> Option<ClusterSpecial> {
    Some(match (name, axis) {
        ("%clusterid", Some(axis @ 0..3)) => ClusterSpecial::Cluster(axis),
        ("%nclusterid", Some(axis @ 0..3)) => ClusterSpecial::Clusters(axis),
        ("%cluster_ctaid", Some(axis @ 0..3)) => ClusterSpecial::Block(axis),
        ("%cluster_nctaid", Some(axis @ 0..3)) => ClusterSpecial::Blocks(axis),
        ("%cluster_ctarank", None) => ClusterSpecial::Rank,
        ("%cluster_nctarank", None) => ClusterSpecial::Ranks,
        ("%is_explicit_cluster", None) => ClusterSpecial::IsExplicit,
        _ => return None,
    })
}

impl Decoder<'_, '_> {
    pub(super) fn cluster_barrier(&mut self) -> Decoded {
        self.exactly::<0>()?;
        self.take("aligned");
        let orders = self.take_any(&["relaxed", "release", "acquire"]) != Some(0);
        let order = MemoryOrder { scope: Scope::Cluster, acquires: orders, releases: orders };
        let steps: [(_, fn(_) -> _); 2] =
            [("arrive", Op::ClusterArrive), ("wait", Op::ClusterWait)];
        let op = self.must_choose(&steps)?(order);
        self.emit(op);
        Ok(())
    }

    /// `mapa` and `getctarank`, which set and read an address's rank in either of its forms.
    pub(super) fn rank_in_address(&mut self, opcode: &str) -> Decoded {
        self.take("shared::cluster");
        let ty = self.ty()?;
        self.function.has_ranks = true;
        if opcode == "getctarank" {
            let rank = lane(|[address, ..]| (address as u32 >> RANK_SHIFT).into());
            return self.compute(&[ty], Propagation::Bits, rank);
        }
        let map = lane(|[address, rank, ..]| match rank as u32 {
            rank @ ..MAX_CLUSTER_BLOCKS => {
                address & !u64::from(RANK_MASK) | u64::from(rank << RANK_SHIFT)
            }
            // No cluster has that rank, and no variable this address.
            _ => address & !u64::from(u32::MAX) | u64::from(RANK_MASK),
        });
        self.compute(&[ty, Type::U32], Propagation::Whole, map)
    }

    /// `isspacep.shared`, in a module whose addresses may be other blocks'.
    pub(super) fn test_own_block(&mut self, to: Register, address: Source) {
        self.function.has_ranks = true;
        let rank = self.temporary(32);
        self.emit(Op::Special(rank, Special::Cluster(ClusterSpecial::Rank)));
        let is_own = lane(|[address, rank, ..]| {
            (Space::of(address) == Space::Shared && address as u32 >> RANK_SHIFT == rank as u32)
                .into()
        });
        self.set(to, &[address, Source::Register(rank)], Propagation::Whole, is_own);
    }
}
