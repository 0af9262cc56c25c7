//! An emulated device's memory.

pub(super) mod address;
mod bulk;
mod heap;
mod offsets;
mod page;
mod region;
mod span;
mod warp;

pub(super) use heap::{Allocation, AllocationKind, Heap};
pub(super) use offsets::Offsets;
pub(super) use region::{Region, Sharing};
pub(super) use span::Span;
