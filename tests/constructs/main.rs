//! `Deref`, `Drop`, text, function pointers and `{:?}` in kernels.
//!
//! Most tests run one helper on the host, as rustc compiled it, and on the device, and compare the bits.

// The point is to write what users might, however roundabout.
#![allow(clippy::all)]

#[macro_use]
#[path = "../language/harness.rs"]
#[allow(dead_code)]
mod harness;

mod deref;
mod function_pointers;
mod messages;
mod text;
