//! What each piece of unfinished work depends on.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::work_id::LaunchTag;
use super::{Taint, WorkId};
use crate::error::Error;
use crate::ordering::{Access, Place};

/// One claim of a piece of work.
#[derive(Clone, Copy)]
pub(super) struct Use<'a> {
    pub taint: &'a Arc<Taint>,
    pub access: Access,
    pub replaces: bool,
}

/// `work` fails if `cause` does.
struct Edge {
    work: WorkId,
    cause: Cause,
    place: Place,
}

enum Cause {
    Input(WorkId),
    Launch(LaunchTag),
}

#[derive(Default)]
pub(super) struct Lineage {
    /// Each piece of work comes after those that it depends on.
    edges: Vec<Edge>,
    /// Every taint that names some work, and perhaps more.
    taints: Vec<Arc<Taint>>,
}

impl Lineage {
    /// The stream of the launch that has been unfinished the longest, and so keeps what follows in the list.
    pub fn oldest_stream(&self) -> Option<u64> {
        self.edges.first().map(|edge| edge.place.stream)
    }

    /// Adds work that has just been queued. It has a `launch` if it can panic itself.
    #[inline]
    pub fn add<'a>(
        &mut self,
        work: WorkId,
        launch: Option<LaunchTag>,
        place: Place,
        uses: impl Iterator<Item = Use<'a>> + Clone,
    ) {
        let (first, mut panic, mut outputs) = (self.edges.len(), None, 0);
        for Use { taint, access, replaces } in uses.clone() {
            outputs += usize::from(access == Access::Write);
            if replaces || taint.is_clean() {
                continue;
            }
            taint.note_read(work);
            match taint.writer() {
                // Nothing is unfinished, so the writer has ended well.
                Some(_) if first == 0 => taint.clear(),
                Some(writer) => self.edges.push(Edge { work, cause: Cause::Input(writer), place }),
                None => panic = panic.or(taint.panic()),
            }
        }
        self.edges.extend(launch.map(|tag| Edge { work, cause: Cause::Launch(tag), place }));

        let is_clean = self.edges.len() == first && panic.is_none();
        for Use { taint, .. } in uses.filter(|it| it.access == Access::Write) {
            if is_clean {
                taint.clear();
                continue;
            }
            taint.note_write(work, outputs);
            match &panic {
                Some(panic) => taint.fail(work, panic),
                None if !taint.is_listed.load(Relaxed) => self.list(taint),
                None => {}
            }
        }
    }

    fn list(&mut self, taint: &Arc<Taint>) {
        if self.taints.len() == self.taints.capacity() {
            self.taints.retain(|taint| Arc::strong_count(taint) > 1);
            self.taints.reserve(self.taints.len());
        }
        taint.is_listed.store(true, Relaxed);
        self.taints.push(taint.clone());
    }

    /// Fails all that depends on a launch for which `panic_of` gives an error.
    pub fn spread(&self, mut panic_of: impl FnMut(LaunchTag, Place) -> Option<Error>) {
        let mut failed = HashMap::<WorkId, Error>::new();
        for edge in &self.edges {
            let panic = match edge.cause {
                Cause::Input(input) => failed.get(&input).cloned(),
                Cause::Launch(tag) => panic_of(tag, edge.place),
            };
            if let Some(panic) = panic {
                // Its inputs come first, so the error is that of the root cause.
                failed.entry(edge.work).or_insert(panic);
            }
        }
        for taint in &self.taints {
            if let Some((&writer, panic)) = taint.writer().and_then(|it| failed.get_key_value(&it))
            {
                taint.fail(writer, panic);
            }
        }
    }

    /// Forgets a stream's work up to an epoch. It is done, and its panics have been spread.
    pub fn retire(&mut self, done: Place) {
        let mut may_fail = false;
        self.edges.retain(|Edge { cause, place, .. }| {
            let is_over = place.is_within(done);
            // What comes before every launch has nothing left to inherit, whatever its stream.
            may_fail |= !is_over && matches!(cause, Cause::Launch(_));
            !is_over && may_fail
        });
    }
}
