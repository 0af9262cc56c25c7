//! Memory that a shared reference may write.

mod checked;
mod once;
mod unsafe_cell;
mod value;

pub use checked::{BorrowError, BorrowMutError, Ref, RefCell, RefMut};
pub use once::{LazyCell, OnceCell};
pub use unsafe_cell::UnsafeCell;
pub use value::Cell;
