//! Sorts, sums and scans of whole buffers.
