//! Writes random programs in the kernel language. Each is well typed and ends, and some panic.
//!
//! A program is a `#[kernels]` module with a function `run`, for the host to call, and a kernel `launch`
//! that calls it too.

mod arrays;
mod borrows;
mod branches;
mod expressions;
mod groups;
mod items;
mod iterators;
mod lanes;
mod library_types;
mod literals;
mod loops;
mod macros;
mod nests;
mod operations;
mod ownership;
mod patterns;
mod places;
mod program;
#[allow(dead_code)]
#[path = "../../src/random.rs"]
mod random;
mod records;
mod reinterpretations;
mod scope;
mod searches;
mod statements;
mod teams;
mod templates;
mod text;
mod types;
mod words;

pub use program::{FAMILY, Program};
