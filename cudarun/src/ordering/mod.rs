//! The order of work across streams, and what a kernel's panic reaches.
//!
//! Nothing here knows what a buffer or a kernel is. Work *claims* resources, and each resource has a tracker.

pub(crate) mod capturing;
mod claim;
mod completion;
mod device;
mod device_kind;
pub(crate) mod faults;
mod footprint;
mod history;
mod idle_queues;
mod limits;
mod per_thread;
mod queue;
mod raw_event;
mod submit;
pub(crate) mod timeline;
mod tracker;
mod waiter;

pub use claim::Claim;
pub(crate) use claim::{Command, Launched, Report, Resource};
pub(crate) use completion::Completion;
pub(crate) use device::Device;
pub use device_kind::DeviceKind;
pub(crate) use footprint::{Footprint, Part, Strided};
pub(crate) use history::{Access, AccessHistory};
pub(crate) use idle_queues::IdleQueues;
pub(crate) use limits::Limits;
pub(crate) use queue::{Epoch, Place, Queue};
pub(crate) use raw_event::RawEvent;
pub(crate) use submit::Work;
pub(crate) use tracker::{Transfer, UsageTracker};
