//! Which code a launch runs: a tile kernel's form, a generic kernel's instance, and the tuner's choice.

#![cfg(target_os = "linux")]

#[allow(dead_code)]
#[path = "../driver/harness.rs"]
mod harness;
mod tile_forms;
