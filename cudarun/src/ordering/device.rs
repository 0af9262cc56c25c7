//! The one way to a backend, which remembers a fatal error.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, OnceLock};

use super::faults::{ChannelPool, Ledger};
use super::{DeviceKind, Limits};
use crate::backend::{Address, Attribute, Backend, driver};
use crate::error::{Error, ErrorKind, Result};
use crate::lock;

pub(crate) struct Device {
    backend: Box<dyn Backend>,
    pub kind: DeviceKind,
    /// What it was opened by, among the devices of its kind.
    pub number: usize,
    pub name: String,
    pub capability: (u32, u32),
    pub driver_version: (u32, u32),
    pub limits: Limits,
    pub max_priority: u32,
    pub has_ordered_memory: bool,
    /// See [`Backend::place`].
    pub place: (usize, usize),
    /// The numbers of the devices whose memory its kernels can reach.
    pub peers: Mutex<HashSet<usize>>,
    /// How many of its streams are capturing.
    pub captures: Mutex<usize>,
    pub ledger: Arc<Ledger>,
    /// Where its kernels leave their panics, once it has had one that can panic.
    pub board: OnceLock<Address>,
    pub channel_pool: ChannelPool,
    /// The owners of foreign streams that we are done with.
    dismissed: Mutex<Vec<Box<dyn Send>>>,
    fault: OnceLock<Error>,
}

impl Device {
    /// All the devices of one machine have the same `ledger`.
    pub fn new(
        backend: Box<dyn Backend>,
        kind: DeviceKind,
        number: usize,
        ledger: Arc<Ledger>,
    ) -> Result<Self> {
        let capability = (
            backend.attribute(Attribute::COMPUTE_CAPABILITY_MAJOR)? as u32,
            backend.attribute(Attribute::COMPUTE_CAPABILITY_MINOR)? as u32,
        );
        let driver_version = backend.version()?;
        Ok(Self {
            kind,
            number,
            name: backend.name()?,
            capability,
            driver_version,
            limits: Limits::query(&*backend, capability, driver_version)?,
            max_priority: backend.max_priority()?,
            has_ordered_memory: backend
                .cuda("ordered memory")
                .is_ok_and(|it| it.has_ordered_memory()),
            place: backend.place(),
            peers: Default::default(),
            captures: Mutex::default(),
            ledger,
            board: OnceLock::new(),
            channel_pool: Default::default(),
            dismissed: Default::default(),
            fault: OnceLock::new(),
            backend,
        })
    }

    #[inline]
    pub fn is_emulated(&self) -> bool {
        self.kind == DeviceKind::Emulator
    }

    #[inline]
    pub fn is_vulkan(&self) -> bool {
        cfg!(feature = "vulkan") && self.kind == DeviceKind::Vulkan
    }

    /// Whether a block may wait for another that has started. Vulkan does not promise that the other goes on.
    #[cfg(feature = "algorithms")]
    pub fn blocks_may_wait(&self) -> bool {
        #[cfg(feature = "vulkan")]
        if let Some(shaders) = self.backend.shaders() {
            return shaders.concurrent_blocks() > 1;
        }
        true
    }

    /// Its number, if it is one of the CUDA driver's.
    #[inline]
    pub fn ordinal(&self) -> Option<usize> {
        (self.kind == DeviceKind::Cuda).then_some(self.number)
    }

    /// Fails if the device can no longer be used. It comes before taking any lock.
    #[inline]
    pub fn ready(&self) -> Result<()> {
        if !self.is_emulated() {
            driver::check_not_forked()?;
        }
        match self.fault.get() {
            None => Ok(()),
            Some(first) => Err(failed_earlier(first)),
        }
    }

    #[inline]
    pub fn call<T>(&self, call: impl FnOnce(&dyn Backend) -> Result<T>) -> Result<T> {
        self.ready()?;
        call(&*self.backend).map_err(|error| self.remember(error))
    }

    /// The driver's context, for the sake of `what`.
    pub fn primary(&self, what: &str) -> Result<&driver::PrimaryContext> {
        self.ready()?;
        self.backend.primary().ok_or_else(|| {
            let message = if self.is_vulkan() {
                format!(
                    "{what} needs CUDA, and this is {self}; open an NVIDIA GPU with `Gpu::open`"
                )
            } else {
                format!(
                    "{what} needs a real GPU, and this is the emulator; open one with `Gpu::open`"
                )
            };
            Error::new(ErrorKind::Unsupported, message)
        })
    }

    /// For a call that only CUDA has.
    pub fn call_primary<T>(
        &self,
        what: &str,
        call: impl FnOnce(&driver::PrimaryContext) -> Result<T>,
    ) -> Result<T> {
        call(self.primary(what)?).map_err(|error| self.remember(error))
    }

    /// For one that changes only how fast things go, and so is left out elsewhere.
    pub fn hint(&self, call: impl FnOnce(&driver::PrimaryContext) -> Result<()>) -> Result<()> {
        self.call(|backend| backend.primary().map_or(Ok(()), call))
    }

    /// Whether the two can wait for each other's events, and copy each other's memory.
    pub fn is_in_same_machine(&self, other: &Self) -> bool {
        self.place.0 == other.place.0
    }

    /// Whether this one's kernels can reach the memory of `other`, which is beside it.
    pub fn has_peer(&self, other: &Self) -> bool {
        lock(&self.peers).contains(&other.place.1)
    }

    /// Puts off dropping `owner`. A queue may drop under any of our locks, where no user's code may run.
    pub fn dismiss(&self, owner: Box<dyn Send>) {
        match self.ready() {
            Ok(()) => lock(&self.dismissed).push(owner),
            Err(_) => std::mem::forget(owner),
        }
    }

    /// The caller holds no lock.
    pub fn drop_dismissed(&self) {
        let owners = std::mem::take(&mut *lock(&self.dismissed));
        drop(owners);
    }

    /// An attribute that the driver is too old to know counts as false.
    pub fn supports(&self, feature: Attribute) -> Result<bool> {
        match self.call(|backend| backend.attribute(feature)) {
            Err(error) if driver::is_invalid_value(&error) => Ok(false),
            value => Ok(value? != 0),
        }
    }

    /// For a call that would spoil a capture on any of its streams. Returns whether it was made.
    pub fn call_unless_capturing(
        &self,
        call: impl FnOnce(&dyn Backend) -> Result<()>,
    ) -> Result<bool> {
        let captures = lock(&self.captures);
        if *captures == 0 { self.call(call).map(|()| true) } else { Ok(false) }
    }

    #[cold]
    #[inline(never)]
    fn remember(&self, error: Error) -> Error {
        if error.kind() == ErrorKind::DeviceFault {
            self.fault.get_or_init(|| error.clone());
        }
        error
    }
}

#[cold]
#[inline(never)]
fn failed_earlier(first: &Error) -> Error {
    first.clone().context("the device failed earlier")
}

impl std::fmt::Display for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { number, name, .. } = self;
        match self.kind {
            DeviceKind::Cuda => write!(f, "GPU {number} ({name})"),
            DeviceKind::Vulkan => write!(f, "Vulkan device {number} ({name})"),
            DeviceKind::Emulator => write!(f, "an emulated device"),
        }
    }
}
