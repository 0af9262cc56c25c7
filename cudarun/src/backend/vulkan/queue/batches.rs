//! A batch's life: opened, sealed, submitted and cleared. All of it happens under its queue's lock.

use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::time::Instant;

use ash::vk;
use smallvec::SmallVec;

use super::{HOLD, Queue};
use crate::backend::vulkan::recorder::{Pool, Recorder};
use crate::error::Result;

pub(super) struct Batches {
    pub pool: Pool,
    /// Those that have not been cleared, up to number `last`.
    pub live: VecDeque<Batch>,
    pub last: u64,
    /// The stream whose steps the last one takes, if it is open.
    pub open_to: Option<usize>,
    pub idle: Vec<Recorder>,
    pub held_until: Instant,
    /// Timed work is also held for the timestamp at its end, or the wait for that would be in its time.
    pub timed_until: Option<Instant>,
}

impl Batches {
    pub fn is_due(&self) -> bool {
        Instant::now() >= self.held_until.max(self.timed_until.unwrap_or(self.held_until))
    }
}

pub(super) struct Batch {
    pub number: u64,
    pub recorder: Recorder,
    /// A batch of another queue that it waits for.
    pub after: Option<(vk::Semaphore, u64)>,
}

impl Queue {
    pub(super) fn clear_done(&self, batches: &mut Batches) {
        let count =
            batches.live.iter().take_while(|batch| self.is_known_done(batch.number)).count();
        for Batch { mut recorder, .. } in batches.live.drain(..count) {
            recorder.clear();
            batches.idle.push(recorder);
        }
    }

    pub(super) fn open(
        &self,
        batches: &mut Batches,
        stream: usize,
        after: Option<(vk::Semaphore, u64)>,
    ) -> Result<()> {
        self.seal(batches)?;
        if batches.idle.is_empty() {
            self.poll()?;
        }
        self.clear_done(batches);
        let new = || Recorder::new(&self.device, batches.pool.raw, vk::CommandBufferLevel::PRIMARY);
        let mut recorder = batches.idle.pop().map_or_else(new, Ok)?;
        if let Err(error) =
            recorder.begin(&self.device, vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT)
        {
            batches.idle.push(recorder);
            return Err(error);
        }
        batches.last += 1;
        batches.live.push_back(Batch { number: batches.last, recorder, after });
        batches.open_to = Some(stream);
        Ok(())
    }

    pub(super) fn seal(&self, batches: &mut Batches) -> Result<()> {
        self.device.ready()?;
        match batches.open_to.take().and(batches.live.back_mut()) {
            Some(batch) => self.device.insist(batch.recorder.end(&self.device)),
            None => Ok(()),
        }
    }

    pub(super) fn submit(&self, batches: &mut Batches) -> Result<()> {
        use std::slice::from_ref;
        self.seal(batches)?;
        let count = (batches.last - self.submitted.load(Ordering::Relaxed)) as usize;
        if count == 0 {
            return Ok(());
        }
        let held = || batches.live.range(batches.live.len() - count..);
        let mut values: SmallVec<[_; 2]> = held()
            .map(|batch| {
                vk::TimelineSemaphoreSubmitInfo::default()
                    .wait_semaphore_values(batch.after.as_ref().map_or(&[], |it| from_ref(&it.1)))
                    .signal_semaphore_values(from_ref(&batch.number))
            })
            .collect();
        let infos: SmallVec<[_; 2]> = (held().zip(&mut values))
            .map(|(batch, values)| {
                // Both of these set the count of waits, so the semaphores come second.
                vk::SubmitInfo::default()
                    .wait_dst_stage_mask(&[vk::PipelineStageFlags::ALL_COMMANDS])
                    .wait_semaphores(batch.after.as_ref().map_or(&[], |it| from_ref(&it.0)))
                    .command_buffers(from_ref(&batch.recorder.raw))
                    .signal_semaphores(from_ref(&self.timeline))
                    .push_next(values)
            })
            .collect();
        // SAFETY: the lock gives us the queue alone. The batches are sealed, and hold what they use.
        let outcome = unsafe { self.device.raw.queue_submit(self.raw, &infos, vk::Fence::null()) };
        drop(infos);
        drop(values);
        self.device.insist(self.device.check("vkQueueSubmit", outcome))?;
        self.submitted.store(batches.last, Ordering::Release);
        batches.held_until = Instant::now() + HOLD;
        Ok(())
    }
}
