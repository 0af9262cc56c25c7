//! An emulated device's memory.

#[macro_use]
mod offsets;

pub(super) mod address;
mod bulk;
mod heap;
mod page;
mod region;
mod warp;

pub(super) use heap::{Allocation, AllocationKind, Heap};
pub(super) use offsets::Offsets;
pub(super) use region::{Region, Sharing};
