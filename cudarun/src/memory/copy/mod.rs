//! Fills and copies.

mod fill;
mod parallel;
mod route;
mod shaped;
mod staging;
mod strided;
mod transfer;

pub(crate) use fill::{fill, is_one_set};
pub(crate) use route::{RELAY_BYTES, Route, Side};
pub(super) use staging::UploadStaging;
pub(crate) use strided::StridedCopy;
pub(crate) use transfer::check_lengths;
