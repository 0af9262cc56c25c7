//! Device memory, and the host memory that a device can reach.

mod allocation;
mod axes;
mod buffer;
mod context;
pub(crate) mod copy;
mod growable;
mod heap;
mod host;
mod loan;
mod owned;
mod pitched;
mod pointer_map;
mod reservation;
mod shaped;
mod slice;
mod tensor_map;
mod view;

pub(crate) use allocation::Allocation;
pub use buffer::Buffer;
pub(crate) use context::Context;
pub use growable::GrowableBuffer;
pub use heap::{Allocator, MemoryOptions, PoolStats};
pub(crate) use heap::{CacheUser, Heap};
pub use host::{HostBuffer, HostMut, HostRef};
pub use loan::Loan;
pub use owned::{OwnedView, ShapedBuffer};
pub use pitched::PitchedBuffer;
pub(crate) use pointer_map::PointerMap;
pub use shaped::{ShapedView, ShapedViewMut};
pub(crate) use slice::MOST_ELEMENTS;
pub use slice::Slice;
pub use tensor_map::{Swizzle, TensorMap, TensorMapMut};
pub use view::{View, ViewMut};
