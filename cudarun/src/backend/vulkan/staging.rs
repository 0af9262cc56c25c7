//! Copies with ordinary host memory, which pass through the two halves of a mapped buffer in turn.

use std::sync::{Arc, Mutex};

use super::Vulkan;
use super::buffer::{Buffer, Place};
use super::command::{Command, Kind, Step};
use super::device::Device;
use super::heaps::Home;
use super::streams::Point;
use crate::backend::{Address, StreamId};
use crate::data::HostSink;
use crate::error::Result;
use crate::lock;

const HALF_BYTES: usize = 2 << 20;
const BYTES: usize = 2 * HALF_BYTES;
const MOST_IDLE: usize = 4;

/// The buffers that no copy is using.
pub(super) struct Staging(Mutex<Vec<Arc<Buffer>>>);

impl Staging {
    /// It starts with one, so that results can be read from a device that is full.
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        Ok(Self(Mutex::new(vec![Arc::new(Buffer::new(device, Home::Host, BYTES)?)])))
    }
}

/// Where the piece that starts so far into a copy is staged.
fn half(start: usize) -> usize {
    start % BYTES
}

impl Vulkan {
    pub(super) fn upload_staged(&self, stream: StreamId, from: &[u8], to: Address) -> Result<()> {
        let to = self.allocations.find(to, from.len())?;
        self.with_staging(|staging| {
            let mut sent = [Point::default(); 2];
            for (start, piece) in (0..).step_by(HALF_BYTES).zip(from.chunks(HALF_BYTES)) {
                self.wait(sent[0])?;
                // SAFETY: the buffer is ours, and the last copy from this half is done.
                unsafe { staging.write(half(start), piece) };
                let from = staging.start.after(half(start));
                sent = [sent[1], self.send(stream, staging, from, to.after(start), piece.len())?];
            }
            self.wait(sent[1])
        })
    }

    pub(super) fn download_staged(
        &self,
        stream: StreamId,
        from: Address,
        mut to: HostSink<'_>,
    ) -> Result<()> {
        let (bytes, to) = (to.size(), to.as_mut_ptr().cast::<u8>());
        let from = self.allocations.find(from, bytes)?;
        let size = |start: usize| HALF_BYTES.min(bytes - start);
        self.with_staging(|staging| {
            let fetch = |start| {
                self.send(
                    stream,
                    staging,
                    from.after(start),
                    staging.start.after(half(start)),
                    size(start),
                )
            };
            let mut next = fetch(0)?;
            for start in (0..bytes).step_by(HALF_BYTES) {
                let fetched = next;
                if start + HALF_BYTES < bytes {
                    next = fetch(start + HALF_BYTES)?;
                }
                self.wait(fetched)?;
                let piece = staging.mapped(half(start), size(start));
                // SAFETY: the copy into this half is done, and the sink has room for all the pieces.
                unsafe { piece.copy_to_nonoverlapping(to.add(start), size(start)) };
            }
            Ok(())
        })
    }

    /// Starts a copy at once.
    fn send(
        &self,
        stream: StreamId,
        staging: &Arc<Buffer>,
        from: Place,
        to: Place,
        bytes: usize,
    ) -> Result<Point> {
        let mut step = Step::of(Kind::Copy, Command::copy(from, to, bytes));
        step.kept.push(staging.clone());
        let point = self.run(&self.streams.get(stream.0), &step)?;
        self.queues[point.queue].flush(point.value).map(|()| point)
    }

    /// After an error a copy may still be running, so the buffer is then left to its step.
    fn with_staging(&self, copy: impl FnOnce(&Arc<Buffer>) -> Result<()>) -> Result<()> {
        let idle = lock(&self.staging.0).pop();
        let staging =
            idle.map_or_else(|| Buffer::new(&self.device, Home::Host, BYTES).map(Arc::new), Ok)?;
        copy(&staging)?;
        let mut idle = lock(&self.staging.0);
        if idle.len() < MOST_IDLE {
            idle.push(staging);
        }
        Ok(())
    }
}
