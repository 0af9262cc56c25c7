//! A progress bar for long examples.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use cudarun::{Event, Stream};
use indicatif::{ProgressBar, ProgressStyle};

/// A bar on standard error, if that is a terminal. In a pipe it prints nothing and does nothing.
///
/// Dropping it clears the bar, so drop it before you print a result.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
    /// Takes events, each with the work that is done once the GPU reaches it.
    watcher: Option<(Sender<(Event, u64)>, JoinHandle<()>)>,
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
        Self { bar, watcher: None }
    }

    /// Counts work that is done.
    pub fn advance(&self, units: u64) {
        self.bar.inc(units);
    }

    /// Says how much of the work is done in all.
    pub fn set(&self, units: u64) {
        self.bar.set_position(units);
    }

    /// Counts work that is only queued, at the moment when `stream` has done it.
    ///
    /// A launch returns long before its kernel ends, and waiting for each would leave the GPU idle in
    /// between. So this records an event, and another thread waits for that.
    pub fn advance_after(&mut self, stream: &Stream, units: u64) -> cudarun::Result<()> {
        if self.bar.is_hidden() {
            return Ok(());
        }
        let (events, _) = self.watcher.get_or_insert_with(|| {
            let ((sender, events), bar) = (mpsc::channel::<(Event, u64)>(), self.bar.clone());
            // The program's own next wait reports a failure.
            let reached = events.into_iter().take_while(|(event, _)| event.sync().is_ok());
            (sender, thread::spawn(move || reached.for_each(|(_, units)| bar.inc(units))))
        });
        let _ = events.send((stream.event()?, units));
        Ok(())
    }

    /// Prints a line of results on standard output, above the bar.
    pub fn println(&self, line: impl std::fmt::Display) {
        self.bar.suspend(|| println!("{line}"));
    }
}

impl Drop for Progress {
    /// Waits for the work that [`Progress::advance_after`] was told of, and clears the bar.
    fn drop(&mut self) {
        if let Some((events, watcher)) = self.watcher.take() {
            drop(events);
            let _ = watcher.join();
        }
        self.bar.finish_and_clear();
    }
}
