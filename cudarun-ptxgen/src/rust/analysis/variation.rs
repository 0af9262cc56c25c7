//! A guess at what differs between the lanes of a warp. Unlike `uniformity` it proves nothing, and only guides choices.

use super::{PointsTo, Space};
use crate::rust::ir::intrinsic::Uniform;
use crate::rust::ir::{Function, Kind, Op};

/// Whether each register follows from the thread's position, directly or through memory.
pub fn likely_to_differ(function: &Function, points_to: &PointsTo) -> Vec<bool> {
    let mut differs = vec![false; function.regs.len()];
    // The second turn takes it round loops.
    for _ in 0..2 {
        function.body.walk(&mut |node| {
            let mut is_own = match node.kind {
                Kind::Let(_, Op::Intrinsic(it, _)) => {
                    matches!(it.row().uniformity, Uniform::AlongRow | Uniform::Never)
                }
                Kind::Call(_) => true,
                ref kind => kind.address().is_some_and(|&at| points_to.space(at) == Space::Local),
            };
            node.kind
                .inputs(&mut |value| is_own |= value.reg().is_some_and(|reg| differs[reg.index()]));
            node.kind.outputs(&mut |to| differs[to.index()] |= is_own);
        });
        function.copies(&mut |from, to| {
            differs[to.index()] |= from.reg().is_some_and(|reg| differs[reg.index()])
        });
    }
    differs
}
