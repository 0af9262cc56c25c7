//! The shapes of code and the uses of memory that SPIR-V has no direct way to say. They run on any device.

// The point is to write what users might, however roundabout.
#![allow(clippy::all)]

#[macro_use]
#[path = "../language/harness.rs"]
#[allow(dead_code)]
mod harness;

mod control;
mod idioms;
mod integers;
mod launches;
mod memory;
mod products;
