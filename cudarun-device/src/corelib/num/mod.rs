mod bytes;
#[cfg(not(before = "1.91"))]
mod carrying;
mod convert;
mod float;
mod integer;
pub(super) mod modules;
mod nonzero;
mod overflow;
mod parse;
mod primitive;
mod promised;
mod signed;
mod transcendental;
#[doc(hidden)]
pub mod wide;
mod wrappers;

pub use nonzero::*;
pub use parse::{IntErrorKind, ParseIntError};
pub use wrappers::{Saturating, Wrapping};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TryFromIntError(());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FpCategory {
    Nan,
    Infinite,
    Zero,
    Subnormal,
    Normal,
}
