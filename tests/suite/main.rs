//! Tests that run unchanged on whatever device `Gpu::auto` opens.

mod arguments;
mod buffers;
mod constant_bank;
mod copies;
mod cpp_names;
mod cuda_cpp;
mod devices;
mod futures;
mod general_image;
mod graphs;
mod hardware;
mod host_memory;
mod launch_modes;
mod model;
mod padding;
mod panic_model;
mod panic_reach;
mod panics;
mod peers;
mod preconditions;
mod prints;
mod requires;
mod run_time;
mod rust_panics;
mod shapes;
mod streams;
#[path = "../vulkan/twins.rs"]
mod twins;
mod wide_moves;
