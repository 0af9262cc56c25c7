//! A progress bar for long examples.

use std::time::Duration;

use cudarun::{Event, Stream};
use indicatif::{ProgressBar, ProgressStyle};

/// A bar on standard error, if that is a terminal. In a pipe it prints nothing and does nothing.
///
/// Dropping it clears the bar, so drop it before you print a result.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
    /// The end of the last piece of work that was queued, and its size.
    queued: Option<(Event, u64)>,
}

impl Progress {
    /// A bar for `total` units of work.
    pub fn new(label: &str, total: u64) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta:>3} left");
        let bar = ProgressBar::new(total)
            .with_style(style.expect("the template is valid"))
            .with_message(label.to_owned());
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self { bar, queued: None }
    }

    /// Counts work that is done.
    pub fn advance(&self, units: u64) {
        self.bar.inc(units);
    }

    /// Says how much of the work is done in all.
    pub fn set(&self, units: u64) {
        self.bar.set_position(units);
    }

    /// Counts a piece of work that is only queued, once `stream` has done it. A piece should take a
    /// millisecond or more.
    ///
    /// A launch returns long before its kernel ends, and waiting for it would leave the GPU idle until the
    /// next. So this waits for the piece before, while the GPU still has this one to do.
    pub fn advance_after(&mut self, stream: &Stream, units: u64) -> cudarun::Result<()> {
        if !self.bar.is_hidden()
            && let Some((end, units)) = self.queued.replace((stream.event()?, units))
        {
            end.sync()?;
            self.advance(units);
        }
        Ok(())
    }

    /// Prints a line of results on standard output, above the bar.
    pub fn println(&self, line: impl std::fmt::Display) {
        self.bar.suspend(|| println!("{line}"));
    }
}
