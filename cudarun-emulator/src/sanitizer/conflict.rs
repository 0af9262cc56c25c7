//! Checks a new access against those that a word remembers, and picks which of them it replaces.

use super::{AccessKind, HappensBefore, ShadowWord};
use crate::lanes::{Lanes, WARP};

/// The most shadow words that a word keeps: one for each byte, if four threads write one each. It bounds
/// the history at eight times the memory.
const MAX_DEPTH: usize = 4;

/// How many alike, unordered accesses a word keeps. With two, one is always another thread's.
const ALIKE_KEPT: usize = 2;

/// For each kind, a bit for each kind that it conflicts with: in another block, and in its own.
const CONFLICTS: [[u8; 2]; 8] = {
    let (mut table, mut case) = ([[0; 2]; 8], 0);
    while case < 8 * 8 * 2 {
        let (kind, other, near) = (case / 16, case / 2 % 8, case % 2);
        let conflicts = AccessKind::ALL[kind].conflicts_with(AccessKind::ALL[other], near == 1);
        table[kind][near] |= (conflicts as u8) << other;
        case += 1;
    }
    table
};

/// What all lanes of one warp's access need to know of the order, found once.
#[derive(Clone, Copy)]
pub(super) struct View {
    /// The bits of a shadow word that tell blocks, warps and threads apart.
    block_mask: u64,
    warp_mask: u64,
    thread_mask: u64,
    /// A shadow word of this block, or of this warp, is in the past of all lanes if it is below these.
    block_past: u64,
    warp_past: u64,
    /// Whether some lanes may know more than that.
    pub is_intricate: bool,
    conflicts: [u8; 2],
    /// A bit for each kind that may take more than this view to judge, and whether the access's own does.
    doubts: u8,
    doubts_alike: bool,
    is_write: bool,
}

impl View {
    #[inline(always)]
    pub fn new(kind: AccessKind, happens_before: &HappensBefore<'_>) -> Self {
        let layout = happens_before.layout;
        let ([block_mask, warp_mask, thread_mask], [block, warp]) =
            (layout.owner_masks(), happens_before.latest_meetings());
        let is_intricate = happens_before.is_intricate();
        let doubts = if is_intricate { u8::MAX } else { CONFLICTS[kind as usize][0] };
        Self {
            doubts,
            doubts_alike: doubts >> kind as u8 & 1 != 0,
            block_mask,
            warp_mask,
            thread_mask,
            block_past: layout.first_at(block),
            warp_past: layout.first_at(block.max(warp)),
            is_intricate,
            conflicts: CONFLICTS[kind as usize],
            is_write: kind == AccessKind::Write,
        }
    }

    /// Whether `old` is in the past of all lanes. It `differs` from the new access in these bits.
    #[inline(always)]
    fn is_past(&self, old: ShadowWord, differs: u64) -> bool {
        differs & self.block_mask == 0
            && (old.0 < self.block_past || differs & self.warp_mask == 0 && old.0 < self.warp_past)
    }

    #[inline(always)]
    fn conflicts_with(&self, old: ShadowWord, differs: u64) -> bool {
        self.conflicts[(differs & self.block_mask == 0) as usize] >> old.kind_number() & 1 != 0
    }

    #[inline(always)]
    fn is_doubtful(&self, old: ShadowWord, differs: u64, is_alike: bool) -> bool {
        (if is_alike { self.doubts_alike } else { self.doubts >> old.kind_number() & 1 != 0 })
            && (self.is_intricate || self.conflicts_with(old, differs))
    }

    /// Drops the shadow words that `new` stands in for, and stores it. `Ok(false)` means that it has no room.
    #[inline(never)]
    pub fn admit(
        &self,
        shadows: &mut [u64],
        new: ShadowWord,
        is_silent: &dyn Fn(usize) -> bool,
        happens_before: &mut HappensBefore<'_>,
    ) -> Result<bool, ShadowWord> {
        self.place(shadows, new, |shadows, old| {
            if self.is_intricate && happens_before.follows(new.thread() % WARP, old) {
                return Ok(true);
            }
            let races = self.conflicts_with(old, old.0 ^ new.0)
                && !excuse(shadows, old, new, is_silent, happens_before);
            if races { Err(old) } else { Ok(false) }
        })
    }

    /// Tells whether it could do so from the view alone. If not, [`View::admit`] takes over where it stopped.
    #[inline(always)]
    pub fn admit_plainly(&self, shadows: &mut [u64], new: ShadowWord) -> bool {
        self.place(shadows, new, |_, _| Err(())) == Ok(true)
    }

    /// `judge` tells whether an access is in the past, where that is in doubt or the two would race if not.
    #[inline(always)]
    fn place<E>(
        &self,
        shadows: &mut [u64],
        new: ShadowWord,
        mut judge: impl FnMut(&[u64], ShadowWord) -> Result<bool, E>,
    ) -> Result<bool, E> {
        const NONE: usize = MAX_DEPTH;
        let (mut empty, mut alike, mut last_alike, mut slot) = (NONE, 0, 0, 0);
        while slot < shadows.len() {
            let (old, differs) = (ShadowWord(shadows[slot]), shadows[slot] ^ new.0);
            let is_alike = differs & (ShadowWord::KIND | ShadowWord::BYTES) == 0;
            if old.0 & new.0 & ShadowWord::BYTES == 0 {
                empty = if old.0 == 0 && empty == NONE { slot } else { empty };
            } else if differs & self.thread_mask == 0
                || self.is_past(old, differs)
                || self.is_doubtful(old, differs, is_alike) && judge(shadows, old)?
            {
                let is_covered = old.0 & !new.0 & ShadowWord::BYTES == 0;
                if is_alike || is_covered && (self.is_write || differs & ShadowWord::KIND == 0) {
                    shadows[slot] = 0;
                    empty = if empty == NONE { slot } else { empty };
                }
            } else if is_alike {
                (alike, last_alike) = (alike + 1, slot);
            }
            slot += 1;
        }
        let slot = match empty {
            _ if alike >= ALIKE_KEPT => last_alike,
            NONE if shadows.len() == MAX_DEPTH => least_telling(shadows),
            NONE => return Ok(false),
            empty => empty,
        };
        shadows[slot] = new.0;
        Ok(true)
    }

    /// Of `lanes` that all make the access `new` to one word, those that decide what it remembers.
    ///
    /// The first two find room, and each further one only replaces the one before it. A lane that is
    /// remembered there already upsets that, and the count starts again.
    #[inline]
    pub fn telling_lanes(
        &self,
        remembered: impl Iterator<Item = ShadowWord>,
        new: ShadowWord,
        lanes: Lanes,
    ) -> Lanes {
        if self.is_intricate || self.is_write || lanes != Lanes::ALL {
            return lanes;
        }
        let mut starts = 1;
        for old in remembered {
            let differs = old.0 ^ new.0;
            if self.is_past(old, differs) {
                continue;
            }
            if self.conflicts_with(old, differs) {
                return lanes;
            }
            starts |= u32::from(differs & self.warp_mask == 0) << (old.thread() % WARP);
        }
        Lanes(starts | starts << 1 | starts.rotate_right(1))
    }
}

/// Threads that write the same value do not race, and each may then read it back.
#[cold]
fn excuse(
    shadows: &[u64],
    old: ShadowWord,
    new: ShadowWord,
    is_silent: &dyn Fn(usize) -> bool,
    happens_before: &mut HappensBefore<'_>,
) -> bool {
    let lane = new.thread() % WARP;
    if is_silent(lane) {
        happens_before.warp_order.agreeing |= Lanes::only(lane);
        return true;
    }
    // Two writes of the same bytes are both kept only if they agreed.
    let is_twin = |other: &ShadowWord| {
        *other != old && other.access_kind() == AccessKind::Write && other.bytes() == old.bytes()
    };
    let mut twins = shadows.iter().map(|&bits| ShadowWord(bits)).filter(is_twin);
    (new.access_kind(), old.access_kind()) == (AccessKind::Read, AccessKind::Write)
        && twins.any(|twin| {
            happens_before.warp_order.agreeing.has(lane) || happens_before.follows(lane, twin)
        })
}

/// A write conflicts with more than a read does, so reads give way first.
#[inline(always)]
fn least_telling(shadows: &[u64]) -> usize {
    shadows
        .iter()
        .rposition(|&bits| ShadowWord(bits).kind_number() != AccessKind::Write as u8)
        .unwrap_or(MAX_DEPTH - 1)
}
