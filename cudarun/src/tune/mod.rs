//! Timing several ways to do one piece of work, and remembering the fastest.

mod store;
mod timing;

use std::any::type_name;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::Location;
use std::time::Duration;

use store::Entry;
use timing::Candidate;

use crate::error::{Error, ErrorKind, Result};
use crate::graph::Trial;
use crate::lock;
use crate::stream::Stream;

/// Queues the work with the candidate at an index.
type Work<'a> = &'a mut dyn FnMut(&Stream, usize) -> Result<()>;

impl Stream {
    /// Returns the candidate with which `work` is fastest on this device. No buffer changes.
    ///
    /// `work` queues launches, fills and copies for one candidate, and every candidate should give the same
    /// results. They may be any values, such as sizes of a block, or the `CANDIDATES` of a kernel that has
    /// [`tune(..)`](macro@crate::kernel). `key` holds whatever else decides which is fastest, such as the sizes of
    /// the arrays.
    ///
    /// The first call with a key times the candidates, and waits for that. Later calls from the same place
    /// in the program only look the answer up. It is also kept on disk for this GPU, driver and code, under
    /// `~/.cache/cudarun` or in the folder that `CUDARUN_TUNING` names. With `CUDARUN_TUNING=off` it is not.
    ///
    /// `work` is recorded as by [`Stream::capture`], and each trial starts from the buffers' present contents. So
    /// the device needs room for a copy of what it writes. A candidate is skipped if `work` fails for it with
    /// `Unsupported`, `InvalidLaunch` or `OutOfMemory`, as it does for one that does not fit the device. The
    /// emulator runs each candidate once, with its checks, and takes the first that is not skipped.
    ///
    /// ```
    /// use cudarun::prelude::*;
    ///
    /// #[kernel]
    /// fn double(x: &mut [f32]) {
    ///     if let Some(x) = x.get_mut(thread::index()) {
    ///         *x *= 2.0;
    ///     }
    /// }
    ///
    /// let gpu = Gpu::auto()?;
    /// let (n, mut x) = (1000usize, gpu.filled(1000, 1.0)?);
    /// let threads = gpu.tune(n, &[64, 256, 4096], |stream, threads| {
    ///     double(stream.grid(n.div_ceil(threads), threads), &mut x)
    /// })?;
    /// assert!(threads < 4096);
    /// assert_eq!(x.to_vec()?, [1.0; 1000]);
    /// # Ok::<(), cudarun::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The first candidate's error if all are skipped, and any other error of `work`.
    /// [`KernelPanic`](ErrorKind::KernelPanic) if a trial panics, or if the stream's earlier work did.
    /// [`InvalidArgument`](ErrorKind::InvalidArgument) if there are no candidates, or inside a capture if the
    /// answer is not yet known.
    #[doc(alias = "autotune")]
    #[track_caller]
    pub fn tune<C, F>(&self, key: impl Hash + Debug, candidates: &[C], mut work: F) -> Result<C>
    where
        C: Clone + Hash + Debug,
        F: FnMut(&Stream, C) -> Result<()>,
    {
        // In a generic function one place has a closure for each set of arguments.
        let mut hasher = DefaultHasher::new();
        (Location::caller(), type_name::<F>(), &key, candidates).hash(&mut hasher);
        let (question, answers) = (hasher.finish(), &self.modules().tuned);
        self.context().device.ready()?;
        let known = lock(answers).get(&question).copied();
        let index = match known {
            Some(index) => index,
            None => {
                let names = candidates.iter().map(|it| format!("{it:?}")).collect();
                let work: Work<'_> = &mut |stream, index| work(stream, candidates[index].clone());
                let best = self.fastest(&format!("{key:?}"), names, work)?;
                *lock(answers).entry(question).or_insert(best)
            }
        };
        Ok(candidates[index].clone())
    }

    /// [`Stream::tune`]s `work`, and then queues it once with the fastest candidate, which it returns.
    #[track_caller]
    pub fn run_tuned<C, F>(
        &self,
        key: impl Hash + Debug,
        candidates: &[C],
        mut work: F,
    ) -> Result<C>
    where
        C: Clone + Hash + Debug,
        F: FnMut(&Stream, C) -> Result<()>,
    {
        let best = self.tune(key, candidates, &mut work)?;
        work(self, best.clone()).map(|()| best)
    }

    /// Times the candidates as [`Stream::tune`] does, and gives each one's median time or why it was skipped.
    /// No buffer changes, and nothing is remembered. Each time includes the two or three microseconds that a GPU
    /// takes to start a graph. The emulator's times say nothing about a GPU's.
    pub fn time_each<C: Clone + Debug>(
        &self,
        candidates: &[C],
        mut work: impl FnMut(&Stream, C) -> Result<()>,
    ) -> Result<Vec<Result<Duration>>> {
        let names = candidates.iter().map(|it| format!("{it:?}")).collect();
        let all =
            self.record_each(names, &mut |stream, at| work(stream, candidates[at].clone()))?;
        timing::measure(self, &all)
    }

    fn record_each(&self, names: Vec<String>, work: Work<'_>) -> Result<Vec<Candidate>> {
        if self.forbid_in_capture("tune").is_err() {
            return Err(Error::invalid(
                "cannot time candidates in a capture or a trial; run this same call once before it, or \
                 tune before it and launch the winner",
            ));
        }
        let record = |(index, name): (usize, String)| {
            use ErrorKind::{InvalidLaunch, OutOfMemory, Unsupported};
            match Trial::record(self, &mut |stream| work(stream, index)) {
                Err(error)
                    if !matches!(error.kind(), Unsupported | InvalidLaunch | OutOfMemory) =>
                {
                    Err(error.context(format!("cannot record a trial of {name}")))
                }
                trial => Ok(Candidate { name, trial }),
            }
        };
        names.into_iter().enumerate().map(record).collect()
    }

    #[cold]
    fn fastest(&self, key: &str, names: Vec<String>, work: Work<'_>) -> Result<usize> {
        let all = self.record_each(names, work)?;
        let Some(first) = all.iter().position(|it| it.trial.is_ok()) else {
            return Err(match all.into_iter().next() {
                Some(Candidate { name, trial: Err(error) }) => {
                    error.context(format!("no candidate can run, and the first is {name}"))
                }
                _ => Error::invalid("there is nothing to tune; give at least one candidate"),
            });
        };
        let device = &self.context().device;
        if device.is_emulated() {
            return timing::measure(self, &all).map(|_| first);
        }
        let entry = Entry::new(device, key, &all)?;
        if let Some(best) = entry.as_ref().and_then(Entry::read) {
            return Ok(best);
        }
        let times = timing::measure(self, &all)?.into_iter().enumerate();
        let best = times.filter_map(|(index, time)| Some((time.ok()?, index))).min();
        let best = best.map_or(first, |(_, index)| index);
        entry.inspect(|entry| entry.write(best));
        Ok(best)
    }
}

/// The error for a value of a kernel's tuned parameters that it has no instance for.
#[cold]
pub fn no_candidate(wanted: &dyn Debug, known: &dyn Debug) -> Error {
    let message = format!(
        "there is no instance for {wanted:?}; add it to the kernel's lists, which give {known:?}"
    );
    Error::new(ErrorKind::Unsupported, message)
}
