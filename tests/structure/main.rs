//! A project's own structure: its macros, its re-exports, and its constants outside a `#[kernels]` module.

#[macro_use]
#[allow(dead_code, clippy::unnecessary_cast)]
#[path = "../language/harness.rs"]
mod harness;

mod constants;
mod exports;
mod fragments;
mod hygiene;
mod libraries;
mod macro_scopes;
