//! Timestamps. Each is copied to mapped memory, since asking a driver for one may wait for the whole device.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use ash::vk;

use super::buffer::{Buffer, Place};
use super::device::Device;
use super::heaps::Home;
use crate::error::{Error, ErrorKind, Result};
use crate::lock;

const BLOCK_QUERIES: u32 = 1024;

/// Those that are not in use.
#[derive(Default)]
pub(super) struct Queries(Mutex<Vec<(Arc<Block>, u32)>>);

struct Block {
    device: Arc<Device>,
    pool: vk::QueryPool,
    results: Buffer,
}

/// Room for one timestamp.
pub(super) struct Query {
    home: Weak<Queries>,
    block: Arc<Block>,
    pub index: u32,
}

impl Queries {
    pub fn take(self: &Arc<Self>, device: &Arc<Device>) -> Result<Arc<Query>> {
        let mut idle = lock(&self.0);
        let (block, index) = match idle.pop() {
            Some(query) => query,
            None => {
                let block = Arc::new(Block::new(device)?);
                idle.extend((1..BLOCK_QUERIES).rev().map(|index| (block.clone(), index)));
                (block, 0)
            }
        };
        Ok(Arc::new(Query { home: Arc::downgrade(self), block, index }))
    }
}

impl Block {
    fn new(device: &Arc<Device>) -> Result<Self> {
        if device.physical.family.timestamp_bits == 0 {
            let message = "this Vulkan device has no timestamps; time its work on the host";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let results = Buffer::new(device, Home::Host, BLOCK_QUERIES as usize * 8)?;
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(BLOCK_QUERIES);
        // SAFETY: `info` points to nothing.
        let pool = device
            .check("vkCreateQueryPool", unsafe { device.raw.create_query_pool(&info, None) })?;
        Ok(Self { device: device.clone(), pool, results })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: work holds the queries that it writes, and they hold this.
        self.device.clean_up(|device| unsafe { device.destroy_query_pool(self.pool, None) });
    }
}

impl Query {
    pub fn pool(&self) -> vk::QueryPool {
        self.block.pool
    }

    pub fn result(&self) -> Place {
        self.block.results.start.after(self.index as usize * 8)
    }

    /// The work that writes it is done.
    pub fn ticks(&self) -> u64 {
        let result = self.block.results.mapped(self.index as usize * 8, 8);
        // SAFETY: it is an aligned word of a live mapping.
        unsafe { AtomicU64::from_ptr(result.cast()) }.load(Ordering::Relaxed)
    }
}

impl Drop for Query {
    fn drop(&mut self) {
        if let Some(home) = self.home.upgrade() {
            lock(&home.0).push((self.block.clone(), self.index));
        }
    }
}
