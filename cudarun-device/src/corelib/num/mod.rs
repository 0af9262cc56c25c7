#[cfg(any(not(kernel), carrying_methods))]
mod carrying;
mod convert;
mod float;
mod integer;
pub(super) mod modules;
mod signed;
mod transcendental;
#[doc(hidden)]
pub mod wide;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TryFromIntError(());
