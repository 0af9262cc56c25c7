//! What can be known about a function without changing it.

mod acquires;
mod constraints;
mod defs;
mod float_bits;
mod interval;
mod known_bits;
mod liveness;
mod local_pointers;
mod loops;
mod points_to;
mod polynomial;
mod polynomials;
mod ranges;
mod symbolic;
mod thread_run;
mod uniformity;
mod uses;
mod written;
mod zeroing;

pub use acquires::Acquires;
pub use defs::Defs;
pub use float_bits::FloatBits;
pub use interval::Range;
pub use known_bits::{KnownBits, Source, low_ones};
pub use liveness::Liveness;
pub use local_pointers::LocalPointers;
pub use loops::{Counted, Loops, Test};
pub use points_to::{Pointee, PointsTo, Space, UNKNOWN};
use polynomial::gcd;
pub use polynomial::{Monomial, Polynomial};
pub use polynomials::Polynomials;
pub use ranges::{Known, Ranges};
pub use symbolic::{Indices, MAX_SPELLING, Precondition, Prover, spelt};
pub use uniformity::Uniformity;
pub use uses::Uses;
pub use zeroing::Zeroing;
