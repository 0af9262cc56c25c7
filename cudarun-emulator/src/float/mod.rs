//! Floats of every width and rounding mode, on their bits.
//!
//! The host's instructions only round to nearest, and only at 32 and 64 bits. Everything else goes
//! through [`Real`], which computes exactly and rounds once. [`host`] has quicker ways for common cases.

pub(super) mod approx;
pub(super) mod dot;
mod format;
pub(super) mod host;
mod mode;
mod real;
pub(super) mod tensor;

pub(super) use format::{Format, Rounding};
pub(super) use mode::{Mode, Operation};
pub(super) use real::Real;
