//! Memory that a shared reference may write.

mod unsafe_cell;

pub use unsafe_cell::UnsafeCell;
