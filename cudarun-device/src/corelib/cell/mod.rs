//! Memory that a shared reference may write.

mod unsafe_cell;
mod value;

pub use unsafe_cell::UnsafeCell;
pub use value::Cell;
