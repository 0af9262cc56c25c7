//! Lets a window's `share()` run on while the pipeline after it starts its first copies.
//!
//! ```text
//! before                          after
//! copy q; wait; fence; barrier    copy q
//! start copying k                 start copying k
//!                                 wait; fence; barrier
//! ```

use crate::rust::analysis::{PointsTo, Space};
use crate::rust::ir::{Function, Intrinsic, Kind, Node};

/// How `share()` ends.
const ENDING: [Intrinsic; 4] =
    [Intrinsic::WaitForCopies, Intrinsic::ProxyFence, Intrinsic::Barrier, Intrinsic::UseTile];

pub fn run(function: &mut Function) {
    let points_to = PointsTo::of(function);
    // After a grid barrier, another block may write what is being copied.
    let needs_copies = |kind: &Kind| match kind {
        Kind::Load { at, .. } | Kind::LoadMany { at, .. } => {
            matches!(points_to.space(*at), Space::Shared | Space::Generic)
        }
        Kind::Call(call) => matches!(
            call.intrinsic,
            Intrinsic::WarpgroupProduct
                | Intrinsic::LoadMatrices
                | Intrinsic::LoadTransposedMatrices
                | Intrinsic::GridBarrier
        ),
        _ => false,
    };
    let starts_copies =
        |node: &Node| node.kind.has(|kind| kind.call_of(Intrinsic::CopyTensor).is_some());
    function.body.regions_mut(&mut |region| {
        let nodes = &mut region.nodes;
        for start in (0..nodes.len().saturating_sub(ENDING.len())).rev() {
            if !nodes[start..]
                .iter()
                .zip(ENDING)
                .all(|(node, call)| node.kind.call_of(call).is_some())
            {
                continue;
            }
            let rest = &mut nodes[start..];
            let free = rest
                .iter()
                .take_while(|node| !node.kind.has(needs_copies) && !node.kind.may_leave());
            if let Some(last) = free.into_iter().position(starts_copies) {
                rest[..=last].rotate_left(ENDING.len());
            }
        }
    });
}
