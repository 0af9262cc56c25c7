//! Which code a launch runs: a tile kernel's form, a generic kernel's instance, and the tuner's choice.
//! Tensor maps are here too, since they decide the form.

#![cfg(target_os = "linux")]

mod answers;
mod compiled;
#[allow(dead_code)]
#[path = "../driver/harness.rs"]
mod harness;
mod instances;
mod maps;
mod tile_forms;
mod trials;
