//! Whether threads that wait for each other are at places where they may do so.

use super::divergence::Path;
use crate::program::collective::{Barrier, BarrierRole, Rendezvous};

/// A report's title, and its advice.
pub(super) type Mismatch = (&'static str, &'static str);

const DIVERGENT_BARRIER: &str = "divergent barrier";

impl Rendezvous {
    fn is_other_call(self, other: Self) -> bool {
        self.call.zip(other.call).is_some_and(|(ours, theirs)| ours != theirs)
    }
}

fn are_misaligned([(a, at_a), (b, at_b)]: [(Rendezvous, &Path); 2]) -> bool {
    (a.is_aligned || b.is_aligned) && !(at_a.pc == at_b.pc && at_a.frame.matches(&at_b.frame))
}

/// For lanes in collectives of one kind and mask.
pub(super) fn between_collectives(both: [(Rendezvous, &Path); 2]) -> Option<Mismatch> {
    let advice = if both[0].0.is_other_call(both[1].0) {
        "Have all the lanes that have not returned make the same call: move it out of the branches"
    } else if are_misaligned(both) {
        "Before sm_70, and for `wgmma`, the lanes of a mask must run the same instruction: move it out of \
         the branches"
    } else {
        return None;
    };
    Some(("divergent warp collective", advice))
}

/// For threads at barriers of one number.
pub(super) fn between_barriers(
    [(a, at_a), (b, at_b)]: [(&Barrier, &Path); 2],
    is_one_warp: bool,
) -> Option<Mismatch> {
    let reduces = |barrier: &Barrier| matches!(barrier.role, BarrierRole::Reduce { .. });
    let arrives = |barrier: &Barrier| matches!(barrier.role, BarrierRole::Arrive);
    // Warps may come to different instructions if these count their threads, as a producer's does.
    let must_align = is_one_warp || a.threads.is_none() && b.threads.is_none();
    let advice = if a.rendezvous.is_other_call(b.rendezvous) {
        "Have all the threads that have not returned make the same call: move it out of the branches"
    } else if reduces(a) != reduces(b) {
        "A barrier cannot reduce for only some of its threads: give the reduction another number"
    } else if is_one_warp && arrives(a) != arrives(b) {
        "Have all the lanes of a warp arrive, or all of them wait"
    } else if must_align && are_misaligned([(a.rendezvous, at_a), (b.rendezvous, at_b)]) {
        "Have all the threads come to the same `__syncthreads()` by the same calls, or use \
         `barrier.sync`, which may be in different branches"
    } else {
        return None;
    };
    Some((DIVERGENT_BARRIER, advice))
}

pub(super) const OTHER_COUNT: Mismatch =
    (DIVERGENT_BARRIER, "Give a barrier the same count of threads in all that come to it");

pub(super) const SECOND_ARRIVAL: Mismatch = (
    "barrier reached twice",
    "The warp has arrived already, and the barrier has not opened since. Have it wait at another \
     barrier in between",
);
