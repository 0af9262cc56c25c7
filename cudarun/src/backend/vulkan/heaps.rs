//! A device's kinds of memory, and how much of each we have taken.
//!
//! A driver need not refuse what passes its limits, or may page it out, so they are all checked here.

use std::sync::Mutex;

use ash::vk::MemoryPropertyFlags as Flags;
use ash::{ext, vk};

use super::physical::Physical;
use crate::backend::ALLOCATION_ALIGN;
use crate::error::{Error, Result};
use crate::lock;

/// What the layer above's device memory leaves for the buffers that copies and launches need, so that a full device can be read.
const SPARE_ALLOCATIONS: u32 = 32;
/// This is left only if the host's buffers come from the same heap.
const SPARE_BYTES: u64 = 64 << 20;

/// Where a buffer is to lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Device,
    Host,
    /// On the device, where the host can write it. Not every device has such memory.
    Window,
}

pub(super) struct Heaps {
    properties: vk::PhysicalDeviceMemoryProperties,
    /// The most bytes in a buffer, with room left to align it.
    largest: u64,
    most_allocations: u32,
    taken: Mutex<Taken>,
}

#[derive(Default)]
struct Taken {
    bytes: [u64; vk::MAX_MEMORY_HEAPS],
    allocations: u32,
}

impl Heaps {
    pub fn of(physical: &Physical) -> Self {
        let stated = [
            physical.properties.v11.max_memory_allocation_size,
            physical.properties.maintenance4.max_buffer_size,
        ];
        let largest = stated.into_iter().filter(|&bytes| bytes > 0).min().unwrap_or(1 << 30);
        let align = ALLOCATION_ALIGN as u64;
        Self {
            // SAFETY: the device is that instance's.
            properties: unsafe {
                physical.instance.raw.get_physical_device_memory_properties(physical.raw)
            },
            largest: (largest / align).saturating_sub(1) * align,
            most_allocations: physical.limits.max_memory_allocation_count,
            taken: Mutex::default(),
        }
    }

    /// The best type of memory for `home` among those whose bits are set in `allowed`.
    pub fn find_type(&self, home: Home, allowed: u32) -> Option<u32> {
        let mapped = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        let choices = match home {
            Home::Device => [Flags::DEVICE_LOCAL, Flags::empty()],
            Home::Host => [mapped | Flags::HOST_CACHED, mapped],
            Home::Window => [mapped | Flags::DEVICE_LOCAL; 2],
        };
        let special = Flags::PROTECTED | Flags::LAZILY_ALLOCATED | Flags::DEVICE_COHERENT_AMD;
        // A driver lists the plainer and the faster types first.
        choices.into_iter().find_map(|wanted| {
            (0..self.properties.memory_type_count).find(|&index| {
                let flags = self.properties.memory_types[index as usize].property_flags;
                allowed >> index & 1 == 1 && flags.contains(wanted) && !flags.intersects(special)
            })
        })
    }

    pub fn check_size(&self, bytes: usize) -> Result<()> {
        if bytes as u64 <= self.largest {
            return Ok(());
        }
        Err(Error::out_of_memory(format!(
            "this Vulkan device allows at most {} bytes in one buffer, and {bytes} were asked for; split the data among several",
            self.largest
        )))
    }

    /// Counts an allocation that is about to be made.
    pub fn take(&self, home: Home, memory_type: u32, bytes: u64) -> Result<()> {
        let (heap, mut taken) = (self.heap_of(memory_type), lock(&self.taken));
        let left = self.room(home, heap).saturating_sub(taken.bytes[heap]);
        if bytes > left {
            return Err(Error::out_of_memory(format!(
                "the Vulkan device has {left} bytes of such memory left, and needs {bytes}"
            )));
        }
        let spare = if home == Home::Device { SPARE_ALLOCATIONS } else { 0 };
        if taken.allocations + spare >= self.most_allocations {
            return Err(Error::out_of_memory(format!(
                "this Vulkan device allows at most {} allocations; use the pool, or fewer and larger buffers",
                self.most_allocations
            )));
        }
        taken.bytes[heap] += bytes;
        taken.allocations += 1;
        Ok(())
    }

    pub fn give_back(&self, memory_type: u32, bytes: u64) {
        let mut taken = lock(&self.taken);
        taken.bytes[self.heap_of(memory_type)] -= bytes;
        taken.allocations -= 1;
    }

    /// The free and total bytes of the device's own memory. Only some drivers tell what other programs have taken.
    pub fn free_and_total(&self, physical: &Physical) -> (usize, usize) {
        let heap = self.heap_of(self.find_type(Home::Device, u32::MAX).unwrap_or(0));
        let total = self.properties.memory_heaps[heap].size;
        let mut free = self.room(Home::Device, heap).saturating_sub(lock(&self.taken).bytes[heap]);
        if physical.has(ext::memory_budget::NAME) {
            let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
            let mut chain = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
            // SAFETY: the device has that extension.
            unsafe {
                physical
                    .instance
                    .raw
                    .get_physical_device_memory_properties2(physical.raw, &mut chain)
            };
            free = free.min(budget.heap_budget[heap].saturating_sub(budget.heap_usage[heap]));
        }
        (free as usize, total as usize)
    }

    /// How full a heap may get with memory for `home`.
    fn room(&self, home: Home, heap: usize) -> u64 {
        let is_shared =
            self.find_type(Home::Host, u32::MAX).is_some_and(|it| self.heap_of(it) == heap);
        let spare = if home == Home::Device && is_shared { SPARE_BYTES } else { 0 };
        self.properties.memory_heaps[heap].size.saturating_sub(spare)
    }

    fn heap_of(&self, memory_type: u32) -> usize {
        self.properties.memory_types[memory_type as usize].heap_index as usize
    }
}
