//! Running a shader of the backend's own once, to see what a device does.

use std::sync::Arc;
use std::time::Duration;

use cudarun_ptx::spirv::{Traits, header};

use super::buffer::Buffer;
use super::command::{Command, Kind, Step};
use super::heaps::Home;
use super::pipelines::{Constants, compile};
use super::queue::Queue;
use crate::data::DeviceCopy;
use crate::error::Result;

impl Queue {
    /// Gives a shader the address of a copy of `data` as its push constants, and reads that copy back when it ends.
    pub fn run_once<T: DeviceCopy>(
        &self,
        words: &[u32],
        traits: &Traits,
        groups: u32,
        data: &mut [T],
    ) -> Result<()> {
        let (device, bytes) = (&self.device, size_of_val(data));
        let buffer = Arc::new(Buffer::new(device, Home::Host, bytes)?);
        let (own, mapped) = (data.as_mut_ptr().cast::<u8>(), buffer.mapped(0, bytes));
        // SAFETY: the buffer is new, and is of that size.
        unsafe { own.copy_to_nonoverlapping(mapped, bytes) };

        let pipeline = compile(device, words, &Constants::default(), traits)?;
        let mut pushed = [0; header::PUSHED];
        pushed[..8].copy_from_slice(&buffer.address.to_ne_bytes());
        let mut step = Step::of(Kind::Launch, Command::dispatch(pipeline, pushed, groups));
        step.kept.push(buffer.clone());
        let outcome = self.push(0, &step).and_then(|batch| self.wait(batch, Duration::MAX));
        // SAFETY: once the work is done, or the device is lost, nothing uses the pipeline. Any bytes make a `T`.
        unsafe {
            device.raw.destroy_pipeline(pipeline, None);
            outcome.map(|()| mapped.copy_to_nonoverlapping(own, bytes))
        }
    }
}
