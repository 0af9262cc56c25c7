//! A buffer with memory of its own.

use std::ptr;
use std::sync::Arc;

use ash::{ext, vk};

use super::device::Device;
use super::heaps::Home;
use crate::backend::{ALLOCATION_ALIGN, Address};
use crate::error::{Error, ErrorKind, Result};

const HOST_POINTER: vk::ExternalMemoryHandleTypeFlags =
    vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;

/// A byte of a buffer, as a transfer names it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub buffer: vk::Buffer,
    pub offset: u64,
    pub home: Home,
}

impl Place {
    pub fn after(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as u64, ..self }
    }
}

/// Its owner keeps it until all work on it is done.
pub(super) struct Buffer {
    device: Arc<Device>,
    memory: vk::DeviceMemory,
    /// The type and size of that memory, once they have been counted.
    taken: Option<(u32, u64)>,
    /// The first byte that was asked for. `address` and `host` are those of the same byte.
    pub start: Place,
    pub address: Address,
    /// With its provenance exposed.
    pub host: Option<usize>,
    pub bytes: usize,
}

impl Buffer {
    pub fn new(device: &Arc<Device>, home: Home, bytes: usize) -> Result<Self> {
        device.heaps.check_size(bytes)?;
        let size = bytes.max(1).next_multiple_of(ALLOCATION_ALIGN);
        // A GPU's memory starts on a page, and padding it would waste one.
        let mut buffer = Self::allocate(device, home, size, None)?;
        if !buffer.address.is_multiple_of(ALLOCATION_ALIGN as u64) {
            drop(buffer);
            buffer = Self::allocate(device, home, size + ALLOCATION_ALIGN, None)?;
        }
        if home != Home::Device {
            // SAFETY: the memory is of a type that the host can map, and is not mapped yet.
            let host = unsafe {
                device.raw.map_memory(buffer.memory, 0, vk::WHOLE_SIZE, Default::default())
            };
            buffer.host = Some(device.check("vkMapMemory", host)?.expose_provenance());
        }
        let padding = buffer.address.wrapping_neg() as usize % ALLOCATION_ALIGN;
        Ok(buffer.narrow(padding, bytes))
    }

    /// For what the host writes once, and every thread of a launch may read.
    pub fn near_device(device: &Arc<Device>, bytes: usize) -> Result<Self> {
        Self::new(device, Home::Window, bytes).or_else(|_| Self::new(device, Home::Host, bytes))
    }

    /// A buffer over the caller's own memory, which stays in place for as long as it lives.
    pub fn import(device: &Arc<Device>, host: usize, bytes: usize) -> Result<Self> {
        let page =
            device.physical.properties.host_memory.min_imported_host_pointer_alignment as usize;
        if page == 0 {
            return Err(cannot_import());
        }
        let (before, first) = (host % page, host - host % page);
        let size = (before + bytes).next_multiple_of(page);
        device.heaps.check_size(size)?;
        let mut buffer = Self::allocate(device, Home::Host, size, Some(first))?;
        buffer.host = Some(first);
        Ok(buffer.narrow(before, bytes))
    }

    fn narrow(mut self, skipped: usize, bytes: usize) -> Self {
        self.start = self.start.after(skipped);
        self.address += skipped as u64;
        self.host = self.host.map(|host| host + skipped);
        self.bytes = bytes;
        self
    }

    fn allocate(
        device: &Arc<Device>,
        home: Home,
        bytes: usize,
        imported: Option<usize>,
    ) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        device.ready()?;
        let usage = Usage::STORAGE_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(HOST_POINTER);
        let mut info = vk::BufferCreateInfo::default().size(bytes as u64).usage(usage);
        if imported.is_some() {
            info = info.push_next(&mut external);
        }
        // SAFETY: the size is within the device's limits.
        let raw =
            device.check("vkCreateBuffer", unsafe { device.raw.create_buffer(&info, None) })?;
        let mut buffer = Self {
            device: device.clone(),
            memory: vk::DeviceMemory::null(),
            taken: None,
            start: Place { buffer: raw, offset: 0, home },
            address: 0,
            host: None,
            bytes,
        };
        buffer.give_memory(home, imported)?;
        let info = vk::BufferDeviceAddressInfo::default().buffer(raw);
        // SAFETY: it has its memory, and both were made to have an address.
        buffer.address = unsafe { device.raw.get_buffer_device_address(&info) };
        Ok(buffer)
    }

    fn give_memory(&mut self, home: Home, imported: Option<usize>) -> Result<()> {
        let (device, raw) = (&self.device, self.start.buffer);
        // SAFETY: the buffer is live.
        let needs = unsafe { device.raw.get_buffer_memory_requirements(raw) };
        let mut flags =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut import = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(HOST_POINTER);
        let mut info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).push_next(&mut flags);
        let memory_type = match imported {
            None => device.heaps.find_type(home, needs.memory_type_bits).ok_or_else(|| {
                Error::new(
                    ErrorKind::Unsupported,
                    "the Vulkan device has no such memory for buffers",
                )
            })?,
            Some(host) => {
                import.p_host_pointer = ptr::with_exposed_provenance_mut(host);
                info = info.push_next(&mut import);
                let found = device
                    .heaps
                    .find_type(home, needs.memory_type_bits & importable_types(device, host));
                found.filter(|_| needs.size == self.bytes as u64).ok_or_else(cannot_import)?
            }
        };
        device.heaps.take(home, memory_type, needs.size)?;
        self.taken = Some((memory_type, needs.size));
        // SAFETY: the type and the size are what the buffer needs. Imported pages are whole, and are the caller's.
        let memory =
            unsafe { device.raw.allocate_memory(&info.memory_type_index(memory_type), None) };
        self.memory = device.check("vkAllocateMemory", memory)?;
        // SAFETY: as above.
        device.check("vkBindBufferMemory", unsafe {
            device.raw.bind_buffer_memory(raw, self.memory, 0)
        })
    }

    /// Where the host finds `bytes` bytes of a buffer that is not on the device alone.
    pub fn mapped(&self, offset: usize, bytes: usize) -> *mut u8 {
        assert!(offset + bytes <= self.bytes);
        ptr::with_exposed_provenance_mut(self.host.expect("it is mapped") + offset)
    }

    /// # Safety
    ///
    /// Nothing else is using that part of the buffer.
    pub unsafe fn write(&self, offset: usize, bytes: &[u8]) {
        // SAFETY: the range is inside the mapping, and the caller has it alone.
        unsafe {
            self.mapped(offset, bytes.len()).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
        };
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: no work uses them. Memory that was never allocated is null, which is allowed.
        self.device.clean_up(|device| unsafe {
            device.destroy_buffer(self.start.buffer, None);
            device.free_memory(self.memory, None);
            self.taken
                .inspect(|&(memory_type, bytes)| self.device.heaps.give_back(memory_type, bytes));
        });
    }
}

fn importable_types(device: &Device, host: usize) -> u32 {
    let calls = ext::external_memory_host::Device::new(&device.physical.instance.raw, &device.raw);
    let (host, mut found) =
        (ptr::with_exposed_provenance(host), vk::MemoryHostPointerPropertiesEXT::default());
    // SAFETY: the device has that extension, and the pointer is aligned as it asks.
    let status = unsafe {
        (calls.fp().get_memory_host_pointer_properties_ext)(
            calls.device(),
            HOST_POINTER,
            host,
            &mut found,
        )
    };
    if status == vk::Result::SUCCESS { found.memory_type_bits } else { 0 }
}

fn cannot_import() -> Error {
    Error::new(
        ErrorKind::Unsupported,
        "this Vulkan device cannot register that memory; use `pinned`",
    )
}
