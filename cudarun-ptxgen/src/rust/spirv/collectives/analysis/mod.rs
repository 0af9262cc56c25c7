//! What decides a kernel's form, and what its threads can do without a mask.

mod ahead;
mod following;
mod lockstep;
mod parting;
mod spins;

pub use following::{Following, Reach};
pub use lockstep::Lockstep;
pub use spins::spin_loops;
