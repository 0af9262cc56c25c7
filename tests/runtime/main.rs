//! A graph's branches, in-place launches and profiles, on whatever device `Gpu::auto` opens.

mod branch_model;
mod branches;
mod in_place;
mod profile;
mod program_profile;
#[path = "../vulkan/twins.rs"]
mod twins;
