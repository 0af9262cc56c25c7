//! The backend's calls, each as one or two of the emulator's.

use std::time::Duration;

use super::{Emulator, attributes, to_error};
use crate::backend::{
    Address, Attribute, Backend, Cuda, EventId, EventKind, FunctionId, Images, ModuleId, Resources,
    Rows, Shape, StreamId, VirtualMemory, Word,
};
use crate::data::{Arguments, HostSink, HostSource};
use crate::error::Result;

impl Backend for Emulator {
    fn cuda(&self, _what: &str) -> Result<&dyn Cuda> {
        Ok(self)
    }

    fn images(&self) -> Option<&dyn Images> {
        Some(self)
    }

    fn virtual_memory(&self) -> Option<&dyn VirtualMemory> {
        Some(self)
    }

    fn name(&self) -> Result<String> {
        Ok("cudarun emulator".into())
    }

    fn version(&self) -> Result<(u32, u32)> {
        Ok((13, 0))
    }

    fn attribute(&self, attribute: Attribute) -> Result<i32> {
        Ok(attributes::value(attribute, self.0.settings().model))
    }

    fn memory(&self) -> Result<(usize, usize)> {
        Ok(self.0.memory())
    }

    fn place(&self) -> (usize, usize) {
        self.0.place()
    }

    // Priorities are only hints, so the hostile order ignores them.
    fn max_priority(&self) -> Result<u32> {
        Ok(5)
    }

    fn create_stream(&self, _priority: u32) -> Result<StreamId> {
        Ok(StreamId(self.0.streams().create_stream()))
    }

    fn destroy_stream(&self, stream: StreamId) -> Result<()> {
        self.0.streams().destroy_stream(stream.0);
        Ok(())
    }

    fn sync_stream(&self, stream: StreamId) -> Result<()> {
        self.0.streams().sync(stream.0).map_err(to_error)
    }

    fn is_stream_done(&self, stream: StreamId) -> Result<bool> {
        self.0.streams().is_done(stream.0).map_err(to_error)
    }

    fn create_event(&self, _kind: EventKind) -> Result<EventId> {
        Ok(EventId(self.0.streams().create_event()))
    }

    fn destroy_event(&self, event: EventId) -> Result<()> {
        self.0.streams().destroy_event(event.0);
        Ok(())
    }

    fn record_event(&self, event: EventId, stream: StreamId) -> Result<()> {
        self.0.streams().record(event.0, stream.0);
        Ok(())
    }

    fn wait_event(&self, stream: StreamId, event: EventId) -> Result<()> {
        self.0.streams().wait(stream.0, event.0);
        Ok(())
    }

    fn sync_event(&self, event: EventId) -> Result<()> {
        self.0.streams().sync_event(event.0).map(drop).map_err(to_error)
    }

    fn is_event_done(&self, event: EventId) -> Result<bool> {
        self.0.streams().is_event_done(event.0).map_err(to_error)
    }

    fn elapsed(&self, start: EventId, end: EventId) -> Result<Duration> {
        let reached = |event: EventId| self.0.streams().sync_event(event.0).map_err(to_error);
        let start = reached(start)?;
        Ok(reached(end)?.saturating_duration_since(start))
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        self.0.allocate(bytes).map_err(to_error)
    }

    fn free(&self, address: Address) -> Result<()> {
        self.0.free(address);
        Ok(())
    }

    fn upload(&self, stream: StreamId, from: HostSource<'_>, to: Address) -> Result<()> {
        self.sync_stream(stream)?;
        self.write(from, to)
    }

    fn download(&self, stream: StreamId, from: Address, to: HostSink<'_>) -> Result<()> {
        self.sync_stream(stream)?;
        self.read(from, to)
    }

    fn queue_upload(&self, stream: StreamId, from: &[u8], to: Address) -> Result<()> {
        self.0.write_on(stream.0, from, to).map_err(to_error)
    }

    fn copy_rows(&self, stream: StreamId, rows: Rows) -> Result<()> {
        self.0.copy_on(stream.0, rows.from, rows.to, rows.width, rows.height).map_err(to_error)
    }

    fn copy(&self, stream: StreamId, from: Address, to: Address, bytes: usize) -> Result<()> {
        self.0.copy_on(stream.0, (from, bytes), (to, bytes), bytes, 1).map_err(to_error)
    }

    fn set(&self, stream: StreamId, to: Address, word: Word, count: usize) -> Result<()> {
        let (size, pattern) = match word {
            Word::U8(value) => (1, u32::from(value) * 0x0101_0101),
            Word::U16(value) => (2, u32::from(value) * 0x0001_0001),
            Word::U32(value) => (4, value),
        };
        self.0.fill_on(stream.0, to, count * size, pattern).map_err(to_error)
    }

    fn function(&self, module: ModuleId, symbol: &str) -> Result<Option<FunctionId>> {
        Ok(self.0.function(module.0, symbol).map_err(to_error)?.map(FunctionId))
    }

    fn resident_blocks(
        &self,
        function: FunctionId,
        threads: u32,
        shared_bytes: u32,
    ) -> Result<u32> {
        let shared = self.0.resources(function.0).static_shared_bytes.saturating_add(shared_bytes);
        Ok(self.0.settings().model.blocks_that_fit(threads, shared))
    }

    fn resources(&self, function: FunctionId) -> Result<Resources> {
        let cudarun_emulator::Resources {
            max_block_threads,
            static_shared_bytes,
            registers,
            local_bytes,
        } = self.0.resources(function.0);
        Ok(Resources { max_block_threads, static_shared_bytes, registers, local_bytes })
    }

    fn best_block(&self, function: FunctionId, limit: u32) -> Result<u32> {
        Ok(self.0.resources(function.0).max_block_threads.min(limit))
    }

    fn launch(
        &self,
        stream: StreamId,
        function: FunctionId,
        shape: &Shape,
        arguments: Arguments<'_>,
    ) -> Result<()> {
        let values: Vec<_> = arguments.iter().map(HostSource::bytes).collect();
        let values: Vec<&[u8]> = values.iter().map(AsRef::as_ref).collect();
        self.0.launch(stream.0, function.0, shape.for_emulator(), &values).map_err(to_error)
    }
}
