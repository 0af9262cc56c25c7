//! Embedded kernels and variables, and loading code onto a device.

mod attributes;
mod cache;
mod fingerprint;
mod kernel;
pub(crate) mod load;
mod loaded;
mod maps;
mod registers;
#[cfg(feature = "vulkan")]
mod shaders;
mod source;
mod spec;
mod table;
mod tile_form;
mod variable;

pub(crate) use cache::Modules;
pub(crate) use fingerprint::Fingerprint;
pub use kernel::{Kernel, Registered, compiled_images, compiled_ptx, general};
pub(crate) use loaded::{LoadedKernel, LoadedModule, Origin};
#[cfg(feature = "vulkan")]
pub use shaders::Shaders;
pub use source::{Format, Image, Marked, Source};
pub use spec::{BlockRule, Spec};
pub use tile_form::TileForm;
pub use variable::{Symbol, Variable, symbol};
