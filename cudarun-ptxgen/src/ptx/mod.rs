//! Reads PTX text.
//!
//! [`clean`] turns a file's bytes into plain ASCII, and [`Module::parse`] reads its declarations.
//! Function bodies, initialisers and debug sections are only skipped over until something asks for
//! them, so binding to a large file is quick and is not upset by instructions from a newer toolkit.
//!
//! The driver's backend reads only the header, so the rest is behind a feature.

#![cfg_attr(not(feature = "__reader"), allow(dead_code))]

mod ast;
#[cfg(feature = "__reader")]
mod body;
#[cfg(feature = "__reader")]
mod constant;
mod cursor;
mod error;
mod header;
mod lexer;
#[cfg(feature = "__reader")]
mod module;
#[cfg(feature = "__reader")]
mod operand;
#[cfg(feature = "__reader")]
mod section;
mod text;
#[cfg(feature = "__reader")]
mod variable;

pub use ast::*;
pub use error::{Error, Position};
pub use header::{Header, Target, Version};
pub use text::{clean, read_file, without_address_ranges};

/// The largest file that the reader takes.
pub const MAX_BYTES: usize = 1 << 30;

/// How deeply blocks, initialisers, operands and expressions may nest.
pub const MAX_NESTING: u32 = 128;

type Result<T> = std::result::Result<T, Error>;
