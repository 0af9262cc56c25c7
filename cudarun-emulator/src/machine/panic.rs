//! A launch in which a thread has reported a panic through [its channel](cudarun_ptx::panic_print).
//!
//! The thread ends, and leaves undone what others count on. Whatever the checks found from then on might
//! only follow from that, so they stop, and the launch ends as it would on a GPU: with the panic alone.

use std::sync::atomic::Ordering::Relaxed;

use cudarun_ptx::panic_print::{aftermath, param, record, ring};

use super::{Launch, Machine};
use crate::error::{Error, ErrorKind, Result};

impl Machine<'_> {
    #[cold]
    pub(super) fn note_panic(&mut self) {
        self.has_panicked.store(true, Relaxed);
        self.happens_before = None;
    }

    /// Whether any check is on.
    pub(super) fn is_checked(&self) -> bool {
        self.checks_values() || self.happens_before.is_some()
    }

    pub(super) fn checks_values(&self) -> bool {
        self.launch.settings.checks_values && !self.has_panicked.load(Relaxed)
    }
}

impl Launch {
    /// Adds to the latest record of this launch on the board, if it has a channel.
    fn note_aftermath(&self, aftermath: u32) -> Option<()> {
        let channel = self.kernel.entry().channel? as usize;
        let [board, launch] =
            [param::BOARD, param::LAUNCH].map(|it| self.params.load(channel + it * 8, 8));
        let (board, 0) = self.heap.range(board, ring::BYTES).ok()? else { return None };
        let count = board.region.load(ring::COUNT, 4) as u32;
        let mut records = (1..=ring::RECORDS).map(|back| ring::offset(count.wrapping_sub(back)));
        let own = records.find(|at| board.region.load(at + record::LAUNCH, 8) == launch)?;
        board.region.store(own + record::AFTERMATH, 4, aftermath.into(), 0);
        Some(())
    }

    /// Ends a launch that panicked. `failure` is what then stopped it.
    #[cold]
    pub(super) fn end_in_panic(&self, failure: Option<Error>) -> Result<()> {
        // What it left unwritten must not be reported in place of the panic, by the host or a later launch.
        for offset in (0..self.params.len() / 8).map(|word| word * 8) {
            if let Some(argument) = self.heap.near(self.params.load(offset, 8)) {
                argument.region.assume_written();
            }
        }
        let Some(failure) = failure else { return Ok(()) };
        if failure.kind != ErrorKind::Sanitizer {
            return Err(failure);
        }
        self.note_aftermath(if failure.is_hang { aftermath::HANG } else { aftermath::FAULT });
        Ok(())
    }
}
