//! Brings a function's barriers and warp collectives into the form that the writer takes.

use super::Profile;
use crate::rust::ir::{Convergence, Function, Intrinsic};

/// A function that the writer can take for one profile.
pub struct Arranged {
    pub function: Function,
    /// Whether a failed check only notes its panic, and its thread goes on. The last that is noted is reported when the
    /// thread ends.
    pub checks_go_on: bool,
    /// These four are as in [`cudarun_ptx::spirv::Traits`].
    pub has_native_warps: bool,
    pub ends_before_barriers: bool,
    pub syncs_grid: bool,
    pub extra_shared_bytes: [u32; 2],
}

/// `None` if the profile has nothing to offer. The portable one always has.
pub fn arrange(function: Function, profile: Profile) -> Option<Arranged> {
    let has_warps = function.body.has(|kind| kind.effects().convergence == Convergence::Warp);
    let has_barrier = function.body.has(|kind| kind.call_of(Intrinsic::Barrier).is_some());
    let is_native = profile == Profile::Native;
    Some(Arranged {
        checks_go_on: false,
        has_native_warps: has_warps,
        ends_before_barriers: has_barrier && is_native,
        syncs_grid: function.syncs_grid(),
        extra_shared_bytes: [0; 2],
        function,
    })
}
