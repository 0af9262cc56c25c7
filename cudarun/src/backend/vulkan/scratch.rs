//! Small pieces of memory that the host writes, and that one step then uses.

use std::sync::{Arc, Mutex};

use super::Vulkan;
use super::buffer::{Buffer, Place};
use super::command::Step;
use crate::backend::Address;
use crate::error::Result;
use crate::lock;

const CHUNK_BYTES: usize = 256 << 10;
/// No two pieces share a cache line.
const ALIGN: usize = 128;
const MOST_IDLE_CHUNKS: usize = 16;

#[derive(Default)]
pub(super) struct Scratch(Mutex<Chunks>);

/// A step holds the chunks of its pieces, so one that nothing else holds is idle.
#[derive(Default)]
struct Chunks {
    /// Pieces are cut from the last.
    all: Vec<Arc<Buffer>>,
    used: usize,
}

impl Vulkan {
    /// Makes a copy of `bytes` that the device can reach for as long as it has `step`.
    pub(super) fn stash(&self, step: &mut Step, bytes: &[u8]) -> Result<(Place, Address)> {
        let mut chunks = lock(&self.scratch.0);
        if chunks.all.last().is_none_or(|last| chunks.used + bytes.len() > last.bytes) {
            let is_idle = |(_, chunk): &(usize, &Arc<Buffer>)| Arc::strong_count(chunk) == 1;
            let idle: Vec<_> =
                chunks.all.iter().enumerate().filter(is_idle).map(|it| it.0).collect();
            let chunk = match idle.iter().find(|&&index| chunks.all[index].bytes >= bytes.len()) {
                Some(&index) => chunks.all[index].clone(),
                None => Arc::new(Buffer::near_device(&self.device, bytes.len().max(CHUNK_BYTES))?),
            };
            for &index in idle.iter().skip(MOST_IDLE_CHUNKS).rev() {
                chunks.all.remove(index);
            }
            chunks.all.retain(|other| !Arc::ptr_eq(other, &chunk));
            chunks.all.push(chunk);
            chunks.used = 0;
        }
        let (chunk, offset) = (chunks.all[chunks.all.len() - 1].clone(), chunks.used);
        chunks.used += bytes.len().next_multiple_of(ALIGN);
        drop(chunks);
        // SAFETY: this piece has been given to no other step since the chunk was last idle.
        unsafe { chunk.write(offset, bytes) };
        let piece = (chunk.start.after(offset), chunk.address + offset as u64);
        step.kept.push(chunk);
        Ok(piece)
    }
}
