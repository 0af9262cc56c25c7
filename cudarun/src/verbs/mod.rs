//! What a user can ask of a [`Stream`](crate::Stream), besides launches and captures.

mod buffers;
mod copies;
mod download;
mod events;
mod growth;
mod host_memory;
mod managed;
mod shaped;
mod waits;

pub use download::Download;
pub use events::Event;
pub use waits::Done;
