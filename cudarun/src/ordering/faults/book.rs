//! What the ledger keeps under its lock.

use std::collections::{BTreeMap, HashMap};

use cudarun_ptx::panic_print::ring;

use super::board::Board;
use super::checks::Checks;
use super::lineage::Lineage;
use super::work_id::LaunchTag;
use crate::backend::Backend;
use crate::error::{Error, ErrorKind, Result};
use crate::ordering::{Epoch, Place};

/// A program that only ever reads buffers must not gather a stream's panics without end.
const MOST_UNREPORTED: usize = 256;

#[derive(Default)]
pub(super) struct Book {
    pub boards: Vec<Board>,
    pub lineage: Lineage,
    pub checks: Checks,
    /// Panics whose launches are yet to be added, and those of each stream's last replay.
    found: HashMap<LaunchTag, Found>,
    /// The first panic of each stream's epochs, until a wait has returned it.
    unreported: HashMap<u64, BTreeMap<Epoch, Error>>,
    /// How many steps have ever been added.
    pub steps: usize,
}

struct Found {
    panic: Error,
    /// The stream that has been told of it.
    stream: Option<u64>,
}

impl Book {
    /// Reads the boards, and fails all that depends on the panics there. `overflowed` is told if one was full.
    pub fn collect(&mut self, backend: &dyn Backend, overflowed: impl FnOnce()) -> Result<()> {
        let (mut has_found, mut has_overflowed, mut outcome) = (false, false, Ok(()));
        for board in &mut self.boards {
            let read = board.read(backend, &mut |record| {
                has_found = true;
                let found = || Found { panic: record.to_panic(), stream: None };
                self.found.entry(record.tag()).or_insert_with(found);
            });
            outcome = outcome.and(read.map(|is_full| has_overflowed |= is_full));
        }
        has_overflowed.then(overflowed);
        if has_found || has_overflowed {
            self.spread(has_overflowed);
        }
        outcome
    }

    #[inline]
    pub fn has_found(&self, launch: LaunchTag) -> bool {
        self.found.contains_key(&launch)
    }

    /// For when the work up to `done` has ended, and the boards have been read since. Unless a future or a callback
    /// of its stream `is_awaited`, the next wait will return one panic for them all.
    pub fn retire(&mut self, done: Place, is_awaited: bool) {
        self.lineage.retire(done);
        self.checks.retire(done);
        if let Some(panics) = self.unreported.get_mut(&done.stream).filter(|_| !is_awaited) {
            while panics.len() > MOST_UNREPORTED {
                panics.pop_last();
            }
        }
    }

    /// The first panic up to `last` that no wait has returned.
    pub fn unreported(&self, last: Place) -> Option<Error> {
        let (&epoch, panic) = self.unreported.get(&last.stream)?.first_key_value()?;
        (epoch <= last.epoch).then(|| panic.clone())
    }

    pub fn mark_reported(&mut self, last: Place) {
        self.unreported.entry(last.stream).or_default().retain(|&epoch, _| epoch > last.epoch);
        self.checks.forget(last);
    }

    pub fn close(&mut self, stream: u64) {
        self.unreported.remove(&stream);
        self.checks.leave(stream);
        self.end_round(stream);
    }

    /// Whether `stream`'s last replay, or one that shares its round, is known to have panicked.
    pub fn has_failed_replay(&self, stream: u64) -> bool {
        self.found.values().any(|it| it.stream == Some(stream))
    }

    pub fn end_round(&mut self, stream: u64) {
        self.found.retain(|_, it| it.stream != Some(stream));
    }

    /// After an overflow nobody can tell which launches panicked, so all the unfinished ones count.
    #[cold]
    pub fn spread(&mut self, has_overflowed: bool) {
        let Self { lineage, checks, found, unreported, .. } = self;
        let unknown = has_overflowed.then(|| {
            let message = format!(
                "over {} launches panicked before the host looked, and this work may be among \
                 them; wait for the streams more often",
                ring::RECORDS
            );
            Error::new(ErrorKind::KernelPanic, message)
        });
        lineage.spread(|launch, place| {
            let (panic, is_news) = match found.get_mut(&launch) {
                Some(it) => (it.panic.clone(), it.stream.replace(place.stream).is_none()),
                None => (unknown.clone()?, true),
            };
            if is_news {
                let unreported = unreported.entry(place.stream).or_default();
                unreported.entry(place.epoch).or_insert_with(|| panic.clone());
            }
            if is_news && launch.id.is_check() {
                checks.fail(place, &panic);
            }
            Some(panic)
        });
        // The gate lets no second record of a round through, so a graph's must do for later replays too.
        found.retain(|launch, it| it.stream.is_none() || launch.id.is_captured());
    }
}
