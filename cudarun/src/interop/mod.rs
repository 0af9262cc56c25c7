//! CUDA's own handles, in and out. [`raw`](crate::raw) has the overview.

#![allow(unsafe_code)]

mod events;
mod handles;
mod lend;
mod link;
mod memory;
mod witness;

pub use lend::Use;
pub(crate) use lend::finally;
pub use link::{Foreign, Link};
