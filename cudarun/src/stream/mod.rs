//! The handle that work is queued through. Its verbs are in the modules above this one.

mod recorder;

use std::fmt;
use std::sync::Arc;

pub(crate) use recorder::Recorder;

use crate::backend::{Backend, StreamId};
use crate::error::Result;
use crate::memory::{CacheUser, Context, PointerMap};
use crate::module::Modules;
use crate::ordering::faults::Ledger;
use crate::ordering::{Claim, Command, Device, DeviceKind, Queue, capturing};

/// What all the streams of one device share.
#[derive(Clone)]
pub(crate) struct OpenDevice {
    context: Arc<Context>,
    modules: Arc<Modules>,
}

/// What the devices that can reach each other share.
#[derive(Default)]
pub(crate) struct Machine {
    ledger: Arc<Ledger>,
    pointer_map: Arc<PointerMap>,
}

impl Machine {
    pub fn open(
        &self,
        backend: Box<dyn Backend>,
        kind: DeviceKind,
        number: usize,
    ) -> Result<OpenDevice> {
        let device = Device::new(backend, kind, number, self.ledger.clone())?;
        let context = Context::new(device, self.pointer_map.clone())?;
        Ok(OpenDevice { modules: Arc::new(Modules::new(context.device.clone())), context })
    }
}

/// A queue of work on a device, from [`Gpu::stream`](crate::Gpu::stream).
///
/// A stream runs its work in order, and different streams may overlap. Work on any one buffer still
/// happens in program order: cudarun adds the waits when a buffer crosses streams.
///
/// A clone is the same stream. Work that is queued when the last one drops still runs.
#[derive(Clone)]
pub struct Stream {
    context: Arc<Context>,
    modules: Arc<Modules>,
    queue: Arc<Queue>,
    /// In a capture, the work goes here. The queue is then the one that will replay it.
    capture: Option<Arc<dyn Recorder>>,
    _cache_user: Arc<CacheUser>,
}

impl Stream {
    /// A `Gpu`'s own.
    pub(crate) fn first(OpenDevice { context, modules }: OpenDevice) -> Result<Self> {
        let queue = Queue::new(&context.device, 0)?;
        Ok(Self { queue, capture: None, _cache_user: CacheUser::new(&context), context, modules })
    }

    pub(crate) fn sibling(&self, queue: Arc<Queue>) -> Self {
        Self { queue, capture: None, ..self.clone() }
    }

    /// Whether work on the two goes to one place.
    #[cfg(any(feature = "nccl", feature = "rand"))]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let place = |it: &Self| {
            (Arc::as_ptr(&it.queue), it.active_capture().map(|it| Arc::as_ptr(&it).addr()))
        };
        place(self) == place(other)
    }

    /// Fails on a capture's stream, and on any other inside a capture's closure.
    #[inline]
    pub(crate) fn forbid_in_capture(&self, action: &str) -> Result<()> {
        match self.capture {
            Some(_) => Err(capturing::not_recordable(action)),
            None => capturing::forbid_in_capture(action),
        }
    }

    pub(crate) fn context(&self) -> &Arc<Context> {
        &self.context
    }

    pub(crate) fn modules(&self) -> &Modules {
        &self.modules
    }

    pub(crate) fn queue(&self) -> &Arc<Queue> {
        &self.queue
    }

    /// Runs `work`, which only queues, or has a capture record it.
    #[inline]
    pub(crate) fn submit(
        &self,
        command: Command<'_>,
        claims: &mut [Claim<'_>],
        work: impl Fn(&dyn Backend, StreamId) -> Result<()>,
    ) -> Result<()> {
        if self.is_near_capture() {
            return self.submit_near_capture(command, claims, &work);
        }
        self.queue.submit(command, claims, work)
    }

    /// See [`Gpu::stream_with_priority`](crate::Gpu::stream_with_priority).
    pub fn priority(&self) -> u32 {
        self.queue.priority
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stream {} of {}", self.queue.serial, self.context.device)
    }
}
