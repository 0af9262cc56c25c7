//! Random numbers, `glam` and `num_complex` in kernels, against the host. `cudarun-device` has the tests that
//! compare each method of our versions with the real one.

// The point is to write what users might, however roundabout.
#![allow(clippy::all)]

#[macro_use]
#[allow(dead_code)]
#[path = "../language/harness.rs"]
mod harness;

mod buffers;
mod complex;
mod graphics;
mod messages;
mod philox;
