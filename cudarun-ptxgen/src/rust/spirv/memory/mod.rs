//! Memory. A pointer is an integer, and an access is so many bytes at it, which travel as words.
//!
//! | Space | Is | A pointer is |
//! |---|---|---|
//! | Global | Buffers, by their device addresses. Tables and large arguments are there too. | 64 bits |
//! | Shared | One array for all of a block's objects | 32 bits of offset in it |
//! | Local | The same for a thread's | The same |
//! | Generic | Any of them | 64 bits. Two ranges that no device uses stand for the arrays. |

mod access;
mod arrays;
mod atomics;
mod global;
mod layout;
mod ordering;
mod pointers;

pub use access::unpack;
pub use layout::Layout;

/// What an access must assume of other threads.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// None writes there.
    Constant,
    /// Barriers and fences order it, if the kernel has any.
    Plain,
    /// It goes all the way to memory.
    Volatile,
}
