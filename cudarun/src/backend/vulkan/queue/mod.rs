//! A hardware queue, whose work goes to the device in batches.
//!
//! A *batch* is a command buffer with the work of one stream. Batches are numbered from 1, and each sets the queue's
//! timeline semaphore to its number when it ends. One is *open* while it takes steps, then *sealed*, and then
//! *submitted*. A submission is slow, so work that closely follows one is held until some time has passed, or until someone
//! asks after it.

mod batches;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ash::vk;

use self::batches::{Batch, Batches};
use super::command::{Kind, Step};
use super::device::Device;
use super::exit::{self, Call};
use super::recorder::Pool;
use crate::backend::Side;
use crate::error::Result;
use crate::lock;

/// How long after a submission new work is held.
pub(super) const HOLD: Duration = Duration::from_micros(100);
/// A host that is this many batches ahead waits for the device.
const MOST_BATCHES: u64 = 1024;

pub(super) struct Queue {
    pub device: Arc<Device>,
    raw: vk::Queue,
    timeline: vk::Semaphore,
    /// The last batch that has been submitted, and the last that is known to be done.
    submitted: AtomicU64,
    done: AtomicU64,
    batches: Mutex<Batches>,
}

impl Queue {
    pub fn new(device: &Arc<Device>, index: u32) -> Result<Self> {
        let pool = Pool::new(device, vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)?;
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: the device was opened with timeline semaphores, and with that queue.
        let (timeline, raw) = unsafe {
            (
                device.raw.create_semaphore(&info, None),
                device.raw.get_device_queue(device.physical.family.index, index),
            )
        };
        let (live, idle) = Default::default();
        Ok(Self {
            device: device.clone(),
            raw,
            timeline: device.check("vkCreateSemaphore", timeline)?,
            submitted: AtomicU64::new(0),
            done: AtomicU64::new(0),
            batches: Mutex::new(Batches {
                pool,
                live,
                last: 0,
                open_to: None,
                idle,
                held_until: Instant::now(),
                timed_until: None,
            }),
        })
    }

    /// Adds a step after all the queue's work, and returns its batch. `stream` only tells streams apart.
    pub fn push(&self, stream: usize, step: &Step) -> Result<u64> {
        let mut batches = lock(&self.batches);
        self.device.ready()?;
        if batches.open_to != Some(stream) {
            self.open(&mut batches, stream, None)?;
        }
        let Batch { number, recorder, .. } = batches.live.back_mut().expect("one is open");
        let number = *number;
        recorder.barrier(&self.device);
        recorder.add(&self.device, step);
        if let Kind::Timestamp(side) = step.kind {
            batches.timed_until = (side == Side::Start).then(|| Instant::now() + HOLD);
        }
        if batches.is_due() {
            self.submit(&mut batches)?;
        }
        drop(batches);
        if number.saturating_sub(self.done.load(Ordering::Relaxed)) > MOST_BATCHES {
            self.wait(number - MOST_BATCHES, Duration::MAX)?;
        }
        Ok(number)
    }

    /// Has the queue's later work wait for a batch of `other`, and returns the first batch that does.
    pub fn follow(&self, stream: usize, other: &Self, number: u64) -> Result<u64> {
        // Nothing waits for what has not been submitted, so no two queues can wait for each other.
        other.flush(number)?;
        let mut batches = lock(&self.batches);
        self.open(&mut batches, stream, Some((other.timeline, number)))?;
        Ok(batches.last)
    }

    /// Lets no more work into a batch, so that waiting for it is not waiting for that too.
    pub fn end_batch(&self, number: u64) -> Result<()> {
        let mut batches = lock(&self.batches);
        if batches.last == number { self.seal(&mut batches) } else { Ok(()) }
    }

    /// Submits all its work, and does not hold the next step either.
    pub fn release(&self) -> Result<()> {
        let mut batches = lock(&self.batches);
        self.submit(&mut batches).map(|()| batches.held_until = Instant::now())
    }

    pub fn is_submitted(&self, number: u64) -> bool {
        number <= self.submitted.load(Ordering::Acquire)
    }

    pub fn is_known_done(&self, number: u64) -> bool {
        number <= self.done.load(Ordering::Acquire)
    }

    /// Makes sure that a batch has been submitted.
    pub fn flush(&self, number: u64) -> Result<()> {
        self.device.ready()?;
        if self.is_submitted(number) { Ok(()) } else { self.submit(&mut lock(&self.batches)) }
    }

    /// Submits the work that has been held for long enough, and returns whether any is still held.
    pub fn flush_if_due(&self) -> bool {
        let mut batches = lock(&self.batches);
        if exit::has_begun() {
            return false;
        }
        if !batches.is_due() {
            return !self.is_submitted(batches.last);
        }
        // The device keeps a failure for the next call.
        let _ = self.submit(&mut batches);
        false
    }

    pub fn is_done(&self, number: u64) -> Result<bool> {
        let _call = Call::begin()?;
        self.flush(number)?;
        Ok(self.is_known_done(number) || number <= self.poll()?)
    }

    /// Sleeps until a batch is done, or until `limit` has passed.
    pub fn wait(&self, number: u64, limit: Duration) -> Result<()> {
        let _call = Call::begin()?;
        self.flush(number)?;
        if !self.is_known_done(number) {
            let (semaphores, values) = ([self.timeline], [number]);
            let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
            let limit = limit.as_nanos().try_into().unwrap_or(u64::MAX);
            // SAFETY: the semaphore is live, and is a timeline.
            match unsafe { self.device.raw.wait_semaphores(&info, limit) } {
                Err(vk::Result::TIMEOUT) if limit < u64::MAX => return Ok(()),
                outcome => self.device.check("vkWaitSemaphores", outcome)?,
            }
            // Some drivers end the wait as if all were well when they lose the device.
            self.poll()?;
        }
        if let Ok(mut batches) = self.batches.try_lock() {
            self.clear_done(&mut batches);
        }
        Ok(())
    }

    /// Waits for what has been submitted, and starts nothing more.
    pub fn settle(&self, limit: Duration) {
        let submitted = {
            let _batches = lock(&self.batches);
            self.submitted.load(Ordering::Acquire)
        };
        let _ = self.wait(submitted, limit);
    }

    /// The last batch that is done.
    fn poll(&self) -> Result<u64> {
        // SAFETY: the semaphore is live, and is a timeline.
        let value = unsafe { self.device.raw.get_semaphore_counter_value(self.timeline) };
        // No batch has that number, but a driver may give it to the semaphores of a lost device.
        let value = value.and_then(|it| {
            if it == u64::MAX { Err(vk::Result::ERROR_DEVICE_LOST) } else { Ok(it) }
        });
        let value = self.device.check("vkGetSemaphoreCounterValue", value)?;
        self.done.fetch_max(value, Ordering::AcqRel);
        Ok(value)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: a device's queues drop together, so nothing else is using any. Another's work may wait for
        // this semaphore, so all must be idle. A device that is lost counts as idle.
        self.device.clean_up(|device| unsafe {
            let _ = device.device_wait_idle();
            device.destroy_semaphore(self.timeline, None);
        });
    }
}
