//! Shaped copies, growable buffers, sharing between processes, and what can be asked of a device. They run on whatever
//! device `Gpu::auto` opens.

mod growable;
mod handles;
mod processes;
mod queries;
mod shaped;
#[path = "../vulkan/twins.rs"]
mod twins;
