//! Each operation on floats against the host's, on edges and on seeded random bits.

mod cases;
mod constants;
mod device;
mod kernels;
mod needs;
mod routines;
