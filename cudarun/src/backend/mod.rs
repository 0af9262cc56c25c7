//! What the runtime asks of a device, in calls that mirror the driver's.
//!
//! A backend keeps no account of what is in use. The layer above promises that every handle and
//! address it passes is live and is this backend's own, and that it orders all work on memory.

mod attribute;
mod choices;
mod cuda;
pub(crate) mod driver;
#[cfg(feature = "emulator")]
pub(crate) mod emulator;
mod graphs;
mod host;
mod images;
#[cfg(feature = "vulkan")]
mod shaders;
mod tensor_map;
mod timing;
mod virtual_memory;
#[cfg(feature = "vulkan")]
pub(crate) mod vulkan;

use std::time::Duration;

pub use attribute::Attribute;
pub use choices::{Advice, FunctionAttribute, Limit, MemoryKind, Waiting};
pub(crate) use cuda::Cuda;
pub(crate) use graphs::{CaptureId, GraphId, Graphs, NodeId};
pub(crate) use host::{HostKind, HostMemory, Mapping};
pub use images::{AddressMode, Filter};
pub(crate) use images::{ArrayCopy, ArrayId, ArrayLayout, ChannelClass, Images, Sampling};
#[cfg(feature = "vulkan")]
pub(crate) use shaders::Shaders;
pub(crate) use tensor_map::{EncodedMap, MapLayout, Unmappable};
pub(crate) use timing::{Side, Timing};
pub(crate) use virtual_memory::VirtualMemory;

use crate::data::{Arguments, HostSink, HostSource};
use crate::error::Result;

/// A place in device memory.
pub(crate) type Address = u64;

/// Every allocation starts at a multiple of this.
pub(crate) const ALLOCATION_ALIGN: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StreamId(pub usize);

impl StreamId {
    /// `CU_STREAM_PER_THREAD`, which only a real device has.
    pub const PER_THREAD: Self = Self(2);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EventId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ModuleId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FunctionId(pub usize);

/// A launch's exact shape. The layer above has checked it against the device's limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub mode: Mode,
}

/// How a launch's blocks are scheduled. The layer above has checked that the device can do it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mode {
    pub is_cooperative: bool,
    /// Whether it may start before the stream's last kernel ends.
    pub overlaps: bool,
    pub cluster: Option<[u32; 3]>,
}

impl Mode {
    pub const PLAIN: Self = Self { is_cooperative: false, overlaps: false, cluster: None };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventKind {
    Plain,
    Timed,
    /// A thread that waits for it sleeps, where it would spin.
    Sleeping,
    /// Other processes can open it.
    Interprocess,
}

/// A copy of `height` rows of `width` bytes. Each side is its first row's address, and the bytes
/// from one row to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rows {
    pub from: (Address, usize),
    pub to: (Address, usize),
    pub width: usize,
    pub height: usize,
}

impl Rows {
    pub fn one(from: Address, to: Address, bytes: usize) -> Self {
        Self { from: (from, bytes), to: (to, bytes), width: bytes, height: 1 }
    }

    /// Where each row comes from and goes to.
    pub fn each(self) -> impl Iterator<Item = (Address, Address)> {
        let at = |(first, pitch): (Address, usize), row: usize| first + (row * pitch) as u64;
        (0..self.height).map(move |row| (at(self.from, row), at(self.to, row)))
    }
}

/// `depth` copies like `rows`, each so many bytes on from the last. If there are several, each step is a multiple of
/// its side's pitch, and passes all the rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Volume {
    pub rows: Rows,
    pub depth: usize,
    pub from_step: usize,
    pub to_step: usize,
}

impl Volume {
    pub fn layers(self) -> impl Iterator<Item = Rows> {
        let at = |(first, pitch): (Address, usize), bytes: usize| (first + bytes as u64, pitch);
        (0..self.depth).map(move |layer| Rows {
            from: at(self.rows.from, layer * self.from_step),
            to: at(self.rows.to, layer * self.to_step),
            ..self.rows
        })
    }
}

/// What a kernel needs of a device, from [`Kernel::resources`](crate::Kernel::resources).
///
/// The emulator has no assembler, so its registers and local memory are not a GPU's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// The largest block that its registers and launch bounds allow.
    pub max_block_threads: u32,
    /// A block's shared memory, before any that a launch adds.
    pub static_shared_bytes: u32,
    /// A thread's registers.
    pub registers: u32,
    /// A thread's local memory, which holds what does not fit in registers.
    pub local_bytes: u32,
}

/// The value that [`Backend::set`] repeats. Its address is a multiple of its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    U8(u8),
    U16(u16),
    U32(u32),
}

/// One device. Calls may come from any thread, and those that take a stream only queue their work
/// unless they say otherwise. No size or count is zero.
pub(crate) trait Backend: HostMemory + Graphs + Timing + Send + Sync {
    /// The context that other CUDA code can share, if it is a real device.
    fn primary(&self) -> Option<&driver::PrimaryContext> {
        None
    }

    /// What only CUDA has, or else the error for a use of `what`.
    fn cuda(&self, what: &str) -> Result<&dyn Cuda>;

    #[cfg(feature = "vulkan")]
    fn shaders(&self) -> Option<&dyn Shaders> {
        None
    }

    fn images(&self) -> Option<&dyn Images> {
        None
    }

    fn virtual_memory(&self) -> Option<&dyn VirtualMemory> {
        None
    }

    fn name(&self) -> Result<String>;
    /// The newest version of CUDA, or of Vulkan, that it supports, as major and minor.
    fn version(&self) -> Result<(u32, u32)>;
    fn attribute(&self, attribute: Attribute) -> Result<i32>;
    /// Free and total bytes.
    fn memory(&self) -> Result<(usize, usize)>;
    /// The machine that it is in, and its number there. Devices of one machine can wait for each
    /// other's events, and copy each other's memory.
    fn place(&self) -> (usize, usize);

    /// The highest priority. The lowest, and the usual one, is 0.
    fn max_priority(&self) -> Result<u32>;
    fn create_stream(&self, priority: u32) -> Result<StreamId>;
    /// Work already queued still runs.
    fn destroy_stream(&self, stream: StreamId) -> Result<()>;
    fn sync_stream(&self, stream: StreamId) -> Result<()>;
    fn is_stream_done(&self, stream: StreamId) -> Result<bool>;

    fn create_event(&self, kind: EventKind) -> Result<EventId>;
    /// Waits already queued still hold.
    fn destroy_event(&self, event: EventId) -> Result<()>;
    fn record_event(&self, event: EventId, stream: StreamId) -> Result<()>;
    /// Holds `stream`'s later work until the event's latest record, as of this call, is reached.
    fn wait_event(&self, stream: StreamId, event: EventId) -> Result<()>;
    fn sync_event(&self, event: EventId) -> Result<()>;
    fn is_event_done(&self, event: EventId) -> Result<bool>;
    /// Both events are timed and done. It is zero if `end` came first.
    fn elapsed(&self, start: EventId, end: EventId) -> Result<Duration>;

    fn allocate(&self, bytes: usize) -> Result<Address>;
    /// Frees memory from here or from [`Cuda::allocate_on`], which is no longer in use. It may wait for the whole device.
    fn free(&self, address: Address) -> Result<()>;

    /// Copies after `stream`'s earlier work, and returns when all of it is done.
    fn upload(&self, stream: StreamId, from: HostSource<'_>, to: Address) -> Result<()>;
    /// Copies after `stream`'s earlier work, and returns when all of it is done.
    fn download(&self, stream: StreamId, from: Address, to: HostSink<'_>) -> Result<()>;
    /// Only queues, so the caller keeps `from` as it is until the stream has done the copy.
    fn queue_upload(&self, stream: StreamId, from: &[u8], to: Address) -> Result<()>;
    /// Either side may be mapped host memory, or on another device of the machine.
    fn copy(&self, stream: StreamId, from: Address, to: Address, bytes: usize) -> Result<()>;
    fn copy_rows(&self, stream: StreamId, rows: Rows) -> Result<()>;
    fn set(&self, stream: StreamId, to: Address, word: Word, count: usize) -> Result<()>;

    fn function(&self, module: ModuleId, symbol: &str) -> Result<Option<FunctionId>>;
    fn resources(&self, function: FunctionId) -> Result<Resources>;
    /// The block size, of at most `limit` threads, that keeps the most threads resident.
    fn best_block(&self, function: FunctionId, limit: u32) -> Result<u32>;
    /// How many such blocks one multiprocessor holds at once.
    fn resident_blocks(&self, function: FunctionId, threads: u32, shared_bytes: u32)
    -> Result<u32>;
    fn launch(
        &self,
        stream: StreamId,
        function: FunctionId,
        shape: &Shape,
        arguments: Arguments<'_>,
    ) -> Result<()>;
}
