//! What a stream can be asked to do.

use std::sync::Arc;

use crate::machine::Launch;
use crate::memory::{Allocation, Heap};
use crate::{Address, Handle, Pitched, Result, lock};

/// What a graph can hold.
#[derive(Clone)]
pub(crate) enum Command {
    Work(Work),
    /// Sets an event to the end of the work before it.
    Record(Handle),
    /// Sets an event to the start of the work after it.
    Start(Handle),
}

#[derive(Clone)]
pub(crate) enum Work {
    Allocate(Arc<Allocation>),
    Free(Address),
    Copy { from: Pitched, to: Pitched, width: usize, height: usize },
    Write { from: Arc<[u8]>, to: Address },
    Fill { to: Address, bytes: usize, pattern: u32 },
    Launch(Arc<Launch>),
}

impl Work {
    pub(super) fn is_allocation_or_free(&self) -> bool {
        matches!(self, Self::Allocate(_) | Self::Free(_))
    }

    pub(super) fn run(&self, heap: &Heap) -> Result<()> {
        match *self {
            Self::Allocate(ref allocation) => allocation.begin(),
            Self::Free(address) => heap.free(address),
            Self::Copy { from, to, width, height } => {
                for row in 0..height {
                    let [from, to] = [from, to].map(|(first, pitch)| first + (row * pitch) as u64);
                    copy(heap, from, to, width)?;
                }
            }
            Self::Write { ref from, to } => {
                let (target, offset) = heap.range(to, from.len())?;
                target.region.write(offset, from);
            }
            Self::Fill { to, bytes, pattern } => {
                let (target, offset) = heap.range(to, bytes)?;
                target.region.fill(offset, bytes, pattern);
            }
            Self::Launch(ref launch) => launch.run()?,
        }
        Ok(())
    }
}

fn copy(heap: &Heap, from: Address, to: Address, bytes: usize) -> Result<()> {
    let ((source, from), (target, to)) = (heap.range(from, bytes)?, heap.range(to, bytes)?);
    target.region.copy(to, &source.region, from, bytes);
    let note = lock(&source.undef_note).clone();
    let mut undef_note = lock(&target.undef_note);
    *undef_note = undef_note.take().or(note);
    Ok(())
}
