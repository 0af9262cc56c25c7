//! Ten crates by other authors, each as a `#[kernels]` module of its own name.

// Their code follows their own lints, and has attributes for a crate's root.
#![allow(warnings, clippy::all)]

include!(concat!(env!("OUT_DIR"), "/wrapped.rs"));
