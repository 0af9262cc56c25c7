//! Device memory, and the host memory that a device can reach.

mod allocation;
mod buffer;
mod copy;
mod exposed;
mod foreign;
mod heap;
mod host;
mod slice;
mod verbs;
mod view;

pub(crate) use allocation::Allocation;
pub use buffer::Buffer;
pub use copy::Download;
pub(crate) use copy::Outbox;
pub(crate) use exposed::Exposed;
pub use heap::{Allocator, MemoryOptions, PoolStats};
pub(crate) use heap::{Heap, Tenant};
pub use host::{HostBuffer, HostMut, HostRef};
pub(crate) use slice::MOST_ELEMENTS;
pub use slice::Slice;
pub use view::{View, ViewMut};
