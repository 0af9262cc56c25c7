//! Sorts, sums and scans of whole buffers.

#[allow(dead_code)]
mod checks;
#[allow(dead_code)]
mod scratch;
