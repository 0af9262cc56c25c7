//! The backend's calls, each as one or two of the driver's.

use std::ffi::c_int;
use std::time::Duration;

use super::api::*;
use super::jit::{c_string, text_before_nul};
use super::status::Status;
use super::structs::Copy2D;
use crate::backend::{
    Address, Attribute, Backend, Cuda, EventId, EventKind, FunctionId, Images, ModuleId, Resources,
    Rows, Shape, StreamId, VirtualMemory, Word,
};
use crate::data::{Arguments, HostSink, HostSource};
use crate::error::Result;

impl super::PrimaryContext {
    /// For a call that says "no" with a status of its own.
    pub(super) fn answer(&self, symbol: &'static str, status: Status, no: Status) -> Result<bool> {
        match status {
            Status::SUCCESS => Ok(true),
            status if status == no => Ok(false),
            status => Err(self.functions.failure(symbol, status, None)),
        }
    }

    fn function_attribute(&self, function: FunctionId, attribute: c_int) -> Result<u32> {
        let mut value = 0;
        enter!(self, cuFuncGetAttribute(&mut value, attribute, Function(function.0)))?;
        Ok(value as u32)
    }
}

impl Backend for super::PrimaryContext {
    fn primary(&self) -> Option<&Self> {
        Some(self)
    }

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
        let mut name = [0u8; 257];
        enter!(self, cuDeviceGetName(name.as_mut_ptr().cast(), 256, self.device))?;
        Ok(text_before_nul(&name))
    }

    fn version(&self) -> Result<(u32, u32)> {
        let mut version = 0;
        enter!(self, cuDriverGetVersion(&mut version))?;
        Ok((version as u32 / 1000, version as u32 % 1000 / 10))
    }

    fn attribute(&self, attribute: Attribute) -> Result<i32> {
        let mut value = 0;
        enter!(self, cuDeviceGetAttribute(&mut value, attribute.code(), self.device))?;
        Ok(value)
    }

    fn memory(&self) -> Result<(usize, usize)> {
        let (mut free, mut total) = (0, 0);
        enter!(self, cuMemGetInfo_v2(&mut free, &mut total))?;
        Ok((free, total))
    }

    fn place(&self) -> (usize, usize) {
        (0, self.ordinal)
    }

    // The driver counts priorities downwards from 0.
    fn max_priority(&self) -> Result<u32> {
        let (mut least, mut greatest) = (0, 0);
        enter!(self, cuCtxGetStreamPriorityRange(&mut least, &mut greatest))?;
        Ok(greatest.min(0).unsigned_abs())
    }

    fn create_stream(&self, priority: u32) -> Result<StreamId> {
        let (mut stream, priority) = (Stream::default(), -(priority as c_int));
        enter!(self, cuStreamCreateWithPriority(&mut stream, CU_STREAM_NON_BLOCKING, priority))?;
        Ok(StreamId(stream.0))
    }

    fn destroy_stream(&self, stream: StreamId) -> Result<()> {
        enter!(self, cuStreamDestroy_v2(Stream(stream.0)))
    }

    fn sync_stream(&self, stream: StreamId) -> Result<()> {
        enter!(self, cuStreamSynchronize(Stream(stream.0)))
    }

    fn is_stream_done(&self, stream: StreamId) -> Result<bool> {
        let status = enter!(self, try_call!(cuStreamQuery(Stream(stream.0))))?;
        self.answer("cuStreamQuery", status, Status::NOT_READY)
    }

    fn create_event(&self, kind: EventKind) -> Result<EventId> {
        let flags = match kind {
            EventKind::Plain => CU_EVENT_DISABLE_TIMING,
            EventKind::Timed => CU_EVENT_DEFAULT,
            EventKind::Sleeping => CU_EVENT_DISABLE_TIMING | CU_EVENT_BLOCKING_SYNC,
            EventKind::Interprocess => CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS,
        };
        let mut event = Event::default();
        enter!(self, cuEventCreate(&mut event, flags))?;
        Ok(EventId(event.0))
    }

    fn destroy_event(&self, event: EventId) -> Result<()> {
        enter!(self, cuEventDestroy_v2(Event(event.0)))
    }

    fn record_event(&self, event: EventId, stream: StreamId) -> Result<()> {
        queue!(self, cuEventRecord(Event(event.0), Stream(stream.0)))
    }

    fn wait_event(&self, stream: StreamId, event: EventId) -> Result<()> {
        queue!(self, cuStreamWaitEvent(Stream(stream.0), Event(event.0), 0))
    }

    fn sync_event(&self, event: EventId) -> Result<()> {
        enter!(self, cuEventSynchronize(Event(event.0)))
    }

    fn is_event_done(&self, event: EventId) -> Result<bool> {
        let status = enter!(self, try_call!(cuEventQuery(Event(event.0))))?;
        self.answer("cuEventQuery", status, Status::NOT_READY)
    }

    fn elapsed(&self, start: EventId, end: EventId) -> Result<Duration> {
        let mut milliseconds = 0.0;
        enter!(self, cuEventElapsedTime(&mut milliseconds, Event(start.0), Event(end.0)))?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        let mut address = 0;
        enter!(self, cuMemAlloc_v2(&mut address, bytes))?;
        Ok(address)
    }

    fn free(&self, address: Address) -> Result<()> {
        enter!(self, cuMemFree_v2(address))
    }

    // Another library may have pinned the host memory, and then the copy call returns at once. Only
    // the sync makes it safe to end the borrow.
    fn upload(&self, stream: StreamId, from: HostSource<'_>, to: Address) -> Result<()> {
        let bytes = from.bytes();
        self.queue_upload(stream, &bytes, to)?;
        self.sync_stream(stream)
    }

    fn download(&self, stream: StreamId, from: Address, mut to: HostSink<'_>) -> Result<()> {
        let bytes = to.size();
        enter!(self, cuMemcpyDtoHAsync_v2(to.as_mut_ptr(), from, bytes, Stream(stream.0)))?;
        self.sync_stream(stream)
    }

    fn queue_upload(&self, stream: StreamId, from: &[u8], to: Address) -> Result<()> {
        enter!(self, cuMemcpyHtoDAsync_v2(to, from.as_ptr().cast(), from.len(), Stream(stream.0)))
    }

    // All addresses are in one space, so the driver can tell whose each is.
    fn copy(&self, stream: StreamId, from: Address, to: Address, bytes: usize) -> Result<()> {
        queue!(self, cuMemcpyAsync(to, from, bytes, Stream(stream.0)))
    }

    fn copy_rows(&self, stream: StreamId, rows: Rows) -> Result<()> {
        let copy = Copy2D {
            srcMemoryType: CU_MEMORYTYPE_UNIFIED,
            srcDevice: rows.from.0,
            srcPitch: rows.from.1,
            dstMemoryType: CU_MEMORYTYPE_UNIFIED,
            dstDevice: rows.to.0,
            dstPitch: rows.to.1,
            WidthInBytes: rows.width,
            Height: rows.height,
            ..Copy2D::default()
        };
        let status = queue!(self, try_call!(cuMemcpy2DAsync_v2(&copy, Stream(stream.0))))?;
        if self.answer("cuMemcpy2DAsync", status, Status::INVALID_VALUE)? {
            return Ok(());
        }
        // Within a device, the driver may refuse a pitch that it did not choose itself.
        rows.each().try_for_each(|(from, to)| self.copy(stream, from, to, rows.width))
    }

    fn set(&self, stream: StreamId, to: Address, word: Word, count: usize) -> Result<()> {
        let stream = Stream(stream.0);
        match word {
            Word::U8(value) => queue!(self, cuMemsetD8Async(to, value, count, stream)),
            Word::U16(value) => queue!(self, cuMemsetD16Async(to, value, count, stream)),
            Word::U32(value) => queue!(self, cuMemsetD32Async(to, value, count, stream)),
        }
    }

    fn function(&self, module: ModuleId, symbol: &str) -> Result<Option<FunctionId>> {
        let (symbol, mut function) = (c_string(symbol)?, Function::default());
        let status = enter!(
            self,
            try_call!(cuModuleGetFunction(&mut function, Module(module.0), symbol.as_ptr()))
        )?;
        Ok(self
            .answer("cuModuleGetFunction", status, Status::NOT_FOUND)?
            .then_some(FunctionId(function.0)))
    }

    fn resources(&self, function: FunctionId) -> Result<Resources> {
        let get = |attribute| self.function_attribute(function, attribute);
        Ok(Resources {
            max_block_threads: get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            static_shared_bytes: get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?,
            registers: get(CU_FUNC_ATTRIBUTE_NUM_REGS)?,
            local_bytes: get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?,
        })
    }

    fn best_block(&self, function: FunctionId, limit: u32) -> Result<u32> {
        let (mut grid, mut block, function) = (0, 0, Function(function.0));
        let limit = limit as c_int;
        enter!(
            self,
            cuOccupancyMaxPotentialBlockSize(&mut grid, &mut block, function, None, 0, limit)
        )?;
        Ok(block as u32)
    }

    fn resident_blocks(
        &self,
        function: FunctionId,
        threads: u32,
        shared_bytes: u32,
    ) -> Result<u32> {
        let (mut blocks, function) = (0, Function(function.0));
        enter!(
            self,
            cuOccupancyMaxActiveBlocksPerMultiprocessor(
                &mut blocks,
                function,
                threads as c_int,
                shared_bytes as usize
            )
        )?;
        Ok(blocks as u32)
    }

    fn launch(
        &self,
        stream: StreamId,
        function: FunctionId,
        shape: &Shape,
        arguments: Arguments<'_>,
    ) -> Result<()> {
        // The header leaves out `const`, but the driver only reads the arguments.
        let values = arguments.as_ptr().cast_mut().cast();
        self.launch_in_mode(Stream(stream.0), Function(function.0), shape, values)
    }
}
