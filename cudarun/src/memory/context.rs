//! What all the buffers of one device share.

use std::sync::{Arc, Mutex};

use super::copy::UploadStaging;
use super::reservation::Reservations;
use super::{Heap, MemoryOptions, PointerMap};
use crate::error::Result;
use crate::ordering::{Device, IdleQueues};

/// Queues hold the [`Device`] and not this, so the queues kept here make no cycle.
pub(crate) struct Context {
    pub device: Arc<Device>,
    pub heap: Heap,
    pub pointer_map: Arc<PointerMap>,
    pub idle_queues: IdleQueues,
    pub(super) upload_staging: UploadStaging,
    pub(super) reservations: Mutex<Reservations>,
}

impl Context {
    /// All the devices of one machine have the same `pointer_map`, as they have one space of addresses.
    pub fn new(device: Device, pointer_map: Arc<PointerMap>) -> Result<Arc<Self>> {
        let (options, device) = (MemoryOptions::from_environment()?, Arc::new(device));
        let context = Arc::new(Self {
            heap: Heap::new(device.clone()),
            pointer_map,
            idle_queues: IdleQueues::new(device.clone()),
            upload_staging: Default::default(),
            reservations: Mutex::default(),
            device,
        });
        context.heap.configure(&options).map(|()| context)
    }

    /// Gives back what is only kept in case it is wanted, but for `keep` bytes of the pool.
    pub fn trim(&self, keep: usize) -> Result<()> {
        self.upload_staging.shed(&self.heap);
        self.heap.trim(keep)?;
        self.heap.drop_collector();
        self.idle_queues.shed()
    }
}
