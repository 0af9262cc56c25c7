//! Named stretches of the host's time.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Note, STATE, Time, is_on, now};
use crate::backend::driver::check_not_forked;
use crate::lock;

/// A trace keeps no more characters of a name.
const LONGEST_NAME: usize = 200;

/// It is noted when it drops.
#[derive(Debug)]
pub(crate) struct HostRange {
    name: String,
    start: Time,
    is_mark: bool,
}

impl HostRange {
    /// `None` if no profile is being taken.
    #[inline]
    pub fn start(name: &str) -> Option<Self> {
        let name = is_on().then(|| name.chars().take(LONGEST_NAME).collect())?;
        Some(Self { name, start: now(), is_mark: false })
    }

    #[inline]
    pub fn mark(name: &str) {
        if let Some(mut range) = Self::start(name) {
            range.is_mark = true;
        }
    }
}

impl Drop for HostRange {
    fn drop(&mut self) {
        static THREADS: AtomicU64 = AtomicU64::new(0);
        thread_local! {
            static NUMBER: u64 = THREADS.fetch_add(1, Ordering::Relaxed);
        }
        if check_not_forked().is_err() {
            return;
        }
        let (thread, start, end) = (NUMBER.with(|it| *it), self.start, (!self.is_mark).then(now));
        for log in &lock(&STATE).logs {
            lock(log).note(|| Note { name: self.name.as_str().into(), thread, start, end });
        }
    }
}
