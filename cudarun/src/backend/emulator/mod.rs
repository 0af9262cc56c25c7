//! The backend for the CPU emulator, which is the crate `cudarun-emulator`.

mod attributes;
mod calls;
mod clusters;
mod cuda;
mod graphs;
mod host;
mod images;
mod timing;
mod virtual_memory;

use cudarun_emulator as emulator;
pub(crate) use emulator::{Model, Profile, Settings};

use crate::error::{Error, ErrorKind};

pub(crate) struct Emulator(emulator::Emulator);

impl Emulator {
    /// The devices of a new machine, without end.
    pub fn machine(settings: Settings) -> impl Iterator<Item = Self> {
        emulator::Emulator::machine(settings).map(Self)
    }
}

/// This is no `From`, since [`Error`] must have none.
#[cold]
fn to_error(error: emulator::Error) -> Error {
    let kind = match error.kind {
        emulator::ErrorKind::OutOfMemory => ErrorKind::OutOfMemory,
        emulator::ErrorKind::InvalidLaunch => ErrorKind::InvalidLaunch,
        emulator::ErrorKind::InvalidModule => ErrorKind::InvalidModule,
        emulator::ErrorKind::Unsupported => ErrorKind::Unsupported,
        emulator::ErrorKind::KernelPanic => ErrorKind::KernelPanic,
        emulator::ErrorKind::Sanitizer => ErrorKind::Sanitizer,
        emulator::ErrorKind::Other => ErrorKind::Other,
    };
    Error::new(kind, error.message)
}
