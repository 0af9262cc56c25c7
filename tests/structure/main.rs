//! A project's own structure: its macros, its re-exports, and its constants outside a `#[kernels]` module.

#[macro_use]
#[path = "../language/harness.rs"]
mod harness;

mod constants;
mod exports;
mod fragments;
mod hygiene;
mod macro_scopes;
