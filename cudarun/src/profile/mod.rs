//! Tells how often each kernel ran and for how long, with no profiler installed.
//!
//! ```
//! use cudarun::prelude::*;
//!
//! #[kernel]
//! fn double(y: &mut [f32]) {
//!     for (_, out) in grid::each(y) {
//!         *out *= 2.0;
//!     }
//! }
//!
//! # fn main() -> cudarun::Result<()> {
//! let gpu = Gpu::auto()?;
//! let mut y = gpu.filled(100, 1.0)?;
//! let profile = cudarun::profile::record(|| (0..3).try_for_each(|_| double(gpu.fitted(), &mut y)))?;
//! println!("{profile}");
//! assert_eq!(profile.entry("double").unwrap().count, 3);
//! # Ok(())
//! # }
//! ```
//!
//! To profile a whole program with no change to it, set `CUDARUN_PROFILE` to `1` for the table, or to a path such as
//! `trace.json` for the trace too.

mod program;
mod table;
mod trace;

use std::fmt;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Duration;

pub(crate) use program::follow_environment;

use crate::error::{Error, Result};
use crate::lock;
pub use crate::ordering::timeline::Kind;
use crate::ordering::timeline::{self, Log, Row, SharedLog};

/// Runs `work`, waits for what was queued meanwhile, and gives its profile. It is a [`Profiler`] around the call.
///
/// # Errors
///
/// Whatever `work` returns. A kernel's own failure is left for the next wait on its stream.
pub fn record(work: impl FnOnce() -> Result<()>) -> Result<Profile> {
    let profiler = Profiler::start();
    work().map(|()| profiler.finish())
}

/// Times all the work that the process queues, on every thread, stream and device, until it is finished or dropped.
///
/// Several may run at once, and each gets all the work of its time.
#[must_use = "the profile comes from `finish`"]
pub struct Profiler(SharedLog);

/// The work that a [`Profiler`] saw. It displays as a table.
pub struct Profile {
    /// In the order of the log's rows.
    names: Vec<String>,
    entries: Vec<Entry>,
    log: Log,
}

/// All the work of one name in a [`Profile`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// A kernel's is its launcher's, as in `fill<f32>`, with the module's path if another kernel has that name too.
    pub name: String,
    /// Whether it is a kernel, a copy or something else.
    pub kind: Kind,
    /// How often it was queued, in graphs too.
    pub count: u64,
    /// How many of those have a time. A graph's steps may lack one, and so does work on a stream that failed.
    pub timed: u64,
    /// The device's time for the timed ones.
    pub total: Duration,
    /// The least that one took, or zero if none was timed.
    pub shortest: Duration,
    /// The most that one took.
    pub longest: Duration,
}

impl Profiler {
    /// Starts now.
    pub fn start() -> Self {
        Self(timeline::start(true))
    }

    /// Stops, and waits for the work that it saw. That work's failures are left for the next wait on its stream.
    pub fn finish(self) -> Profile {
        timeline::stop(&self.0)();
        Profile::take(&self.0)
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        drop(timeline::stop(&self.0));
    }
}

impl Entry {
    /// The mean time of the timed ones, or zero.
    pub fn mean(&self) -> Duration {
        self.scaled(1)
    }

    /// The time of them all, if those with no time took the mean.
    fn estimate(&self) -> Duration {
        self.scaled(self.count)
    }

    fn scaled(&self, count: u64) -> Duration {
        let nanos = (self.total.as_nanos() * u128::from(count)).checked_div(self.timed.into());
        Duration::from_nanos(nanos.unwrap_or(0) as u64)
    }
}

impl Profile {
    fn take(log: &SharedLog) -> Self {
        let log = std::mem::take(&mut *lock(log));
        let name = |row: &Row| {
            let is_namesake = |it: &Row| it.name == row.name && !std::ptr::eq(it, row);
            match !row.module_path.is_empty() && log.rows.iter().any(is_namesake) {
                true => format!("{}::{}", row.module_path, row.name),
                false => row.name.clone(),
            }
        };
        let (names, mut entries) = (Vec::from_iter(log.rows.iter().map(name)), Vec::new());
        for (&Row { kind, count, timed, total, shortest, longest, .. }, name) in
            log.rows.iter().zip(&names)
        {
            let [total, shortest, longest] =
                [total, shortest.min(longest), longest].map(Duration::from_nanos);
            let entry = Entry { name: name.clone(), kind, count, timed, total, shortest, longest };
            let place = entries.partition_point(|it: &Entry| it.estimate() >= entry.estimate());
            entries.insert(place, entry);
        }
        Self { names, entries, log }
    }

    /// One for each name, starting with the one that took the longest in all.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entry of this name, or else the first whose path ends so.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        let ends_so = |it: &&Entry| it.name.strip_suffix(name).is_some_and(|it| it.ends_with("::"));
        let mut entries = self.entries.iter();
        entries.clone().find(|it| it.name == name).or_else(|| entries.find(ends_so))
    }

    /// Writes a trace in Chrome's JSON format, which <https://ui.perfetto.dev> opens. It has the first 500,000 pieces of
    /// work to be timed, and the first 100,000 [ranges and marks](crate::nvtx).
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the file cannot be written.
    pub fn write_trace(&self, path: impl AsRef<Path>) -> Result<()> {
        let written = File::create(&path).map(BufWriter::new).and_then(|mut file| {
            trace::write(self, &mut file)?;
            file.flush()
        });
        written.map_err(|error| cannot_write(path.as_ref(), &error))
    }
}

fn cannot_write(path: &Path, error: &std::io::Error) -> Error {
    Error::invalid(format!(
        "cannot write the trace to {}: {error}; name a file in a folder that exists and may be written",
        path.display()
    ))
}

impl fmt::Debug for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Profiler")
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Profile").field(&self.entries).finish()
    }
}
