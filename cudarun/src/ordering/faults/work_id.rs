//! Names for pieces of work.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::ordering::{Access, Claim};

/// No two pieces of work have the same, except that a launch may share that of one which it only repeats.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct WorkId(pub u64);

/// What a panic's record says of its launch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct LaunchTag {
    pub id: WorkId,
    /// Which replay it is, for a graph's launch. Otherwise it is 0.
    round: u32,
}

impl WorkId {
    const REPORTS: u64 = 1 << 63;
    const CAPTURED: u64 = 1 << 62;
    const CHECK: u64 = 1 << 61;

    /// For work that cannot panic.
    #[inline]
    pub(super) fn plain() -> Self {
        // Each thread takes a block at a time, which spares a launch an atomic write.
        const BLOCK: u64 = 1 << 12;
        static TAKEN: AtomicU64 = AtomicU64::new(BLOCK);
        thread_local! {
            static NEXT: Cell<u64> = const { Cell::new(0) };
        }
        let id = match NEXT.get() {
            end if end.is_multiple_of(BLOCK) => TAKEN.fetch_add(BLOCK, Ordering::Relaxed),
            next => next,
        };
        NEXT.set(id + 1);
        Self(id)
    }

    /// For a launch that can panic or print.
    #[inline]
    pub(super) fn launch(claims: &[Claim<'_>]) -> Self {
        let writes = claims.iter().any(|it| it.access == Access::Write && it.tracker().is_some());
        Self(Self::plain().0 | Self::REPORTS | if writes { 0 } else { Self::CHECK })
    }

    /// For such a launch in a graph.
    pub fn captured(claims: &[Claim<'_>]) -> Self {
        Self(Self::launch(claims).0 | Self::CAPTURED)
    }

    #[inline]
    pub(super) fn reports(self) -> bool {
        self.0 & Self::REPORTS != 0
    }

    pub(super) fn is_captured(self) -> bool {
        self.0 & Self::CAPTURED != 0
    }

    /// Whether it is a launch that writes no buffer, so that no result can carry its panic.
    #[inline]
    pub(super) fn is_check(self) -> bool {
        self.0 & Self::CHECK != 0
    }

    pub(super) fn tag(self, round: u32) -> LaunchTag {
        LaunchTag { id: self, round: if self.is_captured() { round } else { 0 } }
    }
}
