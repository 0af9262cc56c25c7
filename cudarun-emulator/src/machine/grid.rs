//! Shares a launch's clusters among the cores. Most clusters are one block.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::block::{Outcome, Workspace};
use super::cluster::Cluster;
use super::divergence::Frame;
use super::locate::AllocationCache;
use super::{Clock, Launch};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::WAITING_BYTES;
use crate::sanitizer::{Flags, ShadowLayout};
use crate::{Profile, lock};

/// How many instructions the first core runs before others are worth starting.
const STEPS_ALONE: u64 = 1 << 13;

/// What the cores share.
#[derive(Default)]
struct Progress {
    started: AtomicU64,
    finished: AtomicU64,
    has_panicked: AtomicBool,
    has_failed: AtomicBool,
    /// The failure of the lowest block that had one. A trap comes first, since it may cause the rest.
    failure: Mutex<Option<(u64, Error)>>,
}

/// One host thread's part in a launch.
pub(super) struct Core<'c> {
    pub launch: &'c Launch,
    /// `None` if races are not looked for.
    pub layout: Option<ShadowLayout>,
    pub flags: Flags,
    pub allocations: AllocationCache,
    pub clock: Clock,
    /// The kernel's own.
    pub frame: Rc<Frame>,
    #[allow(clippy::vec_box, reason = "a warp holds its workspace in this box")]
    pub workspaces: Vec<Box<Workspace>>,
    progress: &'c Progress,
    /// How many blocks had finished when the deadline was last set.
    finished: Option<u64>,
}

impl Launch {
    pub fn run(&self) -> Result<()> {
        let layout = self.settings.checks_races.then(|| self.shadow_layout()).transpose()?;
        // The race check needs one order of all accesses.
        let cores =
            if layout.is_some() { 1 } else { self.clusters().min(self.settings.cores as u64) };
        let progress = Progress::default();
        std::thread::scope(|scope| {
            let help = || Core::new(self, &progress, None).work(None);
            // A thread that the system refuses only leaves more for the others.
            let recruit = || {
                (1..cores).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, help))
            };
            let mut first = Core::new(self, &progress, layout);
            let Some(profiler) = self.settings.profiler else { return first.work(Some(&recruit)) };
            first.clock.visits.resize(self.code().instructions.len(), 0);
            first.work(None);
            profiler(Profile::new(self, &first.clock.visits));
        });

        let printed = std::mem::take(&mut *lock(&self.printed));
        if !printed.is_empty() {
            print!("{}", String::from_utf8_lossy(&printed));
        }
        let failure = lock(&progress.failure).take().map(|(_, error)| error);
        if progress.has_panicked.load(Relaxed) {
            return self.end_in_panic(failure);
        }
        failure.map_or(Ok(()), Err)
    }

    fn shadow_layout(&self) -> Result<ShadowLayout> {
        ShadowLayout::new(self.blocks(), self.code().sites.len()).ok_or_else(|| {
            let message = format!(
                "the emulator cannot look for races among {} blocks; launch fewer, or turn that \
                 check off with `EmulatorOptions::race_check`",
                self.blocks()
            );
            Error::new(ErrorKind::Unsupported, message)
        })
    }

    /// How many clusters a GPU would have in flight at most.
    fn resident_clusters(&self) -> u64 {
        let (model, threads) = (self.settings.model, self.block_threads() as u32);
        let shared = self.kernel.static_shared_bytes + self.shape.shared_bytes;
        let blocks = model.multiprocessors * model.blocks_that_fit(threads, shared).max(1);
        (blocks / self.cluster_blocks()).into()
    }
}

impl<'c> Core<'c> {
    fn new(launch: &'c Launch, progress: &'c Progress, layout: Option<ShadowLayout>) -> Self {
        Self {
            launch,
            layout,
            flags: Flags::default(),
            allocations: AllocationCache::default(),
            clock: Clock::default(),
            frame: Rc::new(Frame::of_kernel(&launch.kernel)),
            workspaces: Vec::new(),
            progress,
            finished: None,
        }
    }

    pub fn has_panicked(&self) -> &'c AtomicBool {
        &self.progress.has_panicked
    }

    pub fn checks_values(&self) -> bool {
        self.launch.settings.checks_values && !self.has_panicked().load(Relaxed)
    }

    pub fn is_called_off(&self) -> bool {
        self.progress.has_failed.load(Relaxed)
    }

    /// Runs clusters in order, each to its end. One that waits for another is put aside, and while all
    /// of those still wait, more are started.
    fn work(&mut self, mut recruit: Option<&dyn Fn()>) {
        let (mut waiting, mut spare) = (VecDeque::<Cluster>::new(), None);
        // What is left of this pass: clusters to start, and then waiting ones to try again.
        let (mut to_start, mut to_retry, mut has_finished) = (0, 0, false);
        while !self.is_called_off() {
            if (to_start, to_retry) == (0, 0) {
                to_retry = waiting.len();
                to_start = if has_finished && to_retry > 0 { 0 } else { self.room(&waiting) };
                has_finished = false;
            }
            let fresh = if to_start > 0 { self.start_cluster(&mut spare) } else { None };
            to_start = if fresh.is_some() { to_start - 1 } else { 0 };
            to_retry -= usize::from(fresh.is_none() && to_retry > 0);
            let Some(mut cluster) = fresh.or_else(|| waiting.pop_front()) else { return };

            let finished = Some(self.progress.finished.load(Relaxed));
            if std::mem::replace(&mut self.finished, finished) != finished {
                self.clock.deadline =
                    self.clock.steps.saturating_add(self.launch.settings.step_limit);
            }
            match cluster.run(self) {
                Ok(Outcome::Finished) => {
                    self.progress.finished.fetch_add(1, Relaxed);
                    (spare, has_finished) = (Some(cluster), true);
                }
                Ok(_) => waiting.push_back(cluster),
                Err(error) => self.fail(cluster.latest_block, error),
            }
            if let Some(recruit) = recruit.take_if(|_| self.clock.steps > STEPS_ALONE) {
                recruit();
            }
        }
    }

    /// How many more clusters to start beside those that wait.
    fn room(&self, waiting: &VecDeque<Cluster>) -> usize {
        let Some(largest) = waiting.iter().map(Cluster::footprint).max() else { return 1 };
        let in_flight = self
            .progress
            .started
            .load(Relaxed)
            .saturating_sub(self.progress.finished.load(Relaxed));
        let by_count = self.launch.resident_clusters().saturating_sub(in_flight) as usize;
        // None of a cooperative launch's blocks may be able to end before all have started.
        let bytes = if self.launch.shape.is_cooperative { usize::MAX } else { WAITING_BYTES };
        let by_memory = (bytes / largest.max(1)).saturating_sub(waiting.len());
        // What they wait for may be on a core that is not running.
        std::thread::yield_now();
        waiting.len().min(by_count).min(by_memory)
    }

    fn start_cluster(&self, spare: &mut Option<Cluster>) -> Option<Cluster> {
        let next = |index| (index < self.launch.clusters()).then_some(index + 1);
        let index = self.progress.started.fetch_update(Relaxed, Relaxed, next).ok()?;
        let mut cluster = spare.take().unwrap_or_else(|| Cluster::new(self.launch));
        cluster.reset(index, self.launch);
        Some(cluster)
    }

    fn fail(&self, block: u64, error: Error) {
        let mut failure = lock(&self.progress.failure);
        let rank = |block: u64, error: &Error| (error.kind != ErrorKind::KernelPanic, block);
        if failure.as_ref().is_none_or(|first| rank(block, &error) < rank(first.0, &first.1)) {
            *failure = Some((block, error));
        }
        self.progress.has_failed.store(true, Relaxed);
    }
}
