//! What the checks keep beside a kernel's own state.

mod completion;
mod conflict;
mod flags;
mod in_flight;
mod knowledge;
mod order;
mod proxy;
mod race;
mod shadow;
mod undef;
mod vector_clock;

pub(super) use completion::{Completion, Completions, Engine, Groups, Operation};
pub(super) use flags::{ClusterOrder, FlagAccess, Flags};
pub(super) use in_flight::{AsyncAccess, Hazard, InFlight, Issue};
pub(super) use order::{Arrivals, BlockOrder, HappensBefore, WarpOrder};
pub(super) use race::{ShadowMemory, WarpAccess};
pub(super) use shadow::{AccessKind, ShadowLayout, ShadowWord};
pub(super) use undef::{Cause, Origin, Undef};
pub(super) use vector_clock::VectorClock;
