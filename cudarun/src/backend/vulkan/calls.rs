//! The backend's calls.

use std::time::Duration;

use super::Vulkan;
use super::buffer::Buffer;
use super::events::Event;
use super::heaps::Home;
use crate::backend::{
    Address, Attribute, Backend, Cuda, EventId, EventKind, FunctionId, ModuleId, Resources, Rows,
    Shaders, Shape, StreamId, Word,
};
use crate::data::{Arguments, HostSink, HostSource};
use crate::error::{Error, ErrorKind, Result};

impl Backend for Vulkan {
    fn cuda(&self, what: &str) -> Result<&dyn Cuda> {
        let message = format!(
            "{what} needs CUDA, and this is a Vulkan device; open an NVIDIA GPU with `Gpu::open`"
        );
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    fn shaders(&self) -> Option<&dyn Shaders> {
        Some(self)
    }

    fn name(&self) -> Result<String> {
        Ok(self.device.physical.description.name.clone())
    }

    fn version(&self) -> Result<(u32, u32)> {
        Ok(self.device.physical.description.version)
    }

    fn attribute(&self, attribute: Attribute) -> Result<i32> {
        Ok(self.device.physical.attribute(attribute))
    }

    fn memory(&self) -> Result<(usize, usize)> {
        self.device.ready().map(|()| self.device.heaps.free_and_total(&self.device.physical))
    }

    fn place(&self) -> (usize, usize) {
        (self.machine, 0)
    }

    fn max_priority(&self) -> Result<u32> {
        Ok(self.device.physical.family.has_urgent_queue().into())
    }

    fn create_stream(&self, priority: u32) -> Result<StreamId> {
        self.device.ready().map(|()| self.add_stream(priority))
    }

    fn destroy_stream(&self, stream: StreamId) -> Result<()> {
        self.device.ready().map(|()| self.remove_stream(stream))
    }

    fn sync_stream(&self, stream: StreamId) -> Result<()> {
        self.wait(self.streams.get(stream.0).end())
    }

    fn is_stream_done(&self, stream: StreamId) -> Result<bool> {
        self.is_reached(self.streams.get(stream.0).end())
    }

    fn create_event(&self, kind: EventKind) -> Result<EventId> {
        if kind == EventKind::Interprocess {
            self.cuda("an event for other processes")?;
        }
        Ok(EventId(self.events.add(Event::new(kind))))
    }

    fn destroy_event(&self, event: EventId) -> Result<()> {
        self.events.remove(event.0);
        Ok(())
    }

    fn record_event(&self, event: EventId, stream: StreamId) -> Result<()> {
        self.record(&self.events.get(event.0), &self.streams.get(stream.0))
    }

    fn wait_event(&self, stream: StreamId, event: EventId) -> Result<()> {
        self.follow(&self.streams.get(stream.0), self.events.get(event.0).point())
    }

    fn sync_event(&self, event: EventId) -> Result<()> {
        let event = self.events.get(event.0);
        match event.kind {
            EventKind::Sleeping => self.sleep_until(event.point()),
            _ => self.wait(event.point()),
        }
    }

    fn is_event_done(&self, event: EventId) -> Result<bool> {
        self.is_reached(self.events.get(event.0).point())
    }

    fn elapsed(&self, start: EventId, end: EventId) -> Result<Duration> {
        self.time_between(start, end)
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        Ok(self.allocations.add(Buffer::new(&self.device, Home::Device, bytes)?))
    }

    fn free(&self, address: Address) -> Result<()> {
        self.device.ready().map(|()| self.allocations.remove(address))
    }

    fn upload(&self, stream: StreamId, from: HostSource<'_>, to: Address) -> Result<()> {
        self.upload_staged(stream, &from.bytes(), to)
    }

    fn download(&self, stream: StreamId, from: Address, to: HostSink<'_>) -> Result<()> {
        self.download_staged(stream, from, to)
    }

    fn queue_upload(&self, stream: StreamId, from: &[u8], to: Address) -> Result<()> {
        self.enqueue(stream, self.upload_step(from, to)?)
    }

    fn copy(&self, stream: StreamId, from: Address, to: Address, bytes: usize) -> Result<()> {
        self.copy_rows(stream, Rows::one(from, to, bytes))
    }

    fn copy_rows(&self, stream: StreamId, rows: Rows) -> Result<()> {
        self.enqueue(stream, self.copy_step(rows)?)
    }

    fn set(&self, stream: StreamId, to: Address, word: Word, count: usize) -> Result<()> {
        self.enqueue(stream, self.fill_step(to, word, count)?)
    }

    fn function(&self, module: ModuleId, _symbol: &str) -> Result<Option<FunctionId>> {
        Ok(Some(FunctionId(module.0)))
    }

    fn resources(&self, function: FunctionId) -> Result<Resources> {
        Ok(self.kernels.get(function.0).resources(&self.device.physical))
    }

    fn best_block(&self, function: FunctionId, limit: u32) -> Result<u32> {
        Ok(self.resources(function)?.max_block_threads.min(limit))
    }

    fn resident_blocks(
        &self,
        function: FunctionId,
        threads: u32,
        shared_bytes: u32,
    ) -> Result<u32> {
        Ok(self.device.physical.resident_blocks(
            &self.kernels.get(function.0),
            threads,
            shared_bytes,
        ))
    }

    fn launch(
        &self,
        stream: StreamId,
        function: FunctionId,
        shape: &Shape,
        arguments: Arguments<'_>,
    ) -> Result<()> {
        self.enqueue(stream, self.launch_step(function, shape, arguments)?)
    }
}
