//! A device made of the host's CPU, which runs PTX and checks it as it goes. It is the emulator of
//! [cudarun](https://docs.rs/cudarun), which pins its exact version, and may change in any release.
//!
//! [`Emulator`] has calls that mirror the CUDA driver's. Its caller passes only live handles.
//!
//! | Folder | Job |
//! |---|---|
//! | `program`, `decode` | check PTX and turn it into instructions, once, when a module loads |
//! | `row`, `lanes` | a warp's values, and sets of its lanes |
//! | `float` | exact arithmetic in every format and rounding mode |
//! | `image` | what a texture gives, with a GPU's roundings |
//! | `machine` | runs a launch, a warp at a time |
//! | `sanitizer` | what the race and value checks remember |
//! | `memory`, `streams` | the device that launches run on |

#![forbid(unsafe_code)]

#[macro_use]
mod row;

mod clusters;
mod decode;
mod device;
mod error;
mod float;
mod graphs;
mod handles;
pub mod image;
mod lanes;
mod launch;
pub mod limits;
mod machine;
mod memory;
mod model;
mod modules;
mod profile;
mod program;
mod sanitizer;
mod streams;
pub mod tensor_map;
mod transfer;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use device::{Emulator, Settings};
pub use error::{Error, ErrorKind, Result};
pub use handles::Handle;
pub use launch::Shape;
pub use model::Model;
pub use modules::Resources;
pub use profile::Profile;
pub use program::ClusterRule;
pub use streams::Streams;
pub use transfer::Pitched;

/// A place in device memory.
pub type Address = u64;

/// No lock here is held across a half-made change, so poisoning means nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
