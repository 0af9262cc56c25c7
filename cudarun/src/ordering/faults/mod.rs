//! Panics and prints of kernels written in Rust. [`cudarun_ptx::panic_print`] has the kernel's side.
//!
//! Until the host has waited for such a launch, it may have panicked. So each resource has a [`Taint`], which
//! names the work that last wrote it, and the machine's [`Ledger`] lists what each piece of that work depends on.
//! When a panic turns up on a device's board, the ledger follows the list from the launch to the resources. Work
//! leaves the list when it is known to be done.

mod board;
mod book;
mod channel;
mod checks;
mod flow;
mod hearing;
mod ledger;
mod lineage;
mod record;
mod taint;
mod tracing;
mod work_id;

pub(crate) use channel::{Channel, ChannelPool, GATES, use_gate};
pub(crate) use flow::{Flow, LastReplay};
pub(crate) use ledger::Ledger;
pub(crate) use record::register;
pub use record::{Site, check_count};
pub(super) use taint::Taint;
pub(super) use tracing::{Ticket, Tracer};
pub(crate) use work_id::WorkId;

/// Without the compiler no kernel reports. Testing this first keeps the rest out of the program.
pub(crate) const IS_ENABLED: bool = cfg!(feature = "compiler");
