//! The one error type.

use std::fmt;
use std::sync::Arc;

/// A result whose error is cudarun's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in terms that a program can act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No NVIDIA driver is installed, or no Vulkan driver for a call that asks for one.
    NoDriver,
    /// The driver works, but the requested device does not exist.
    NoDevice,
    /// The device has too little free memory.
    OutOfMemory,
    /// A launch was refused before it started: its shape, an argument or a `requires` is wrong.
    InvalidLaunch,
    /// Any other call was given something that it cannot use, such as slices of unequal length.
    InvalidArgument,
    /// A kernel's code could not be compiled or loaded. See [`Error::jit_log`].
    InvalidModule,
    /// This device, driver or process cannot do what was asked.
    Unsupported,
    /// A kernel panicked or failed an `assert`.
    KernelPanic,
    /// The emulator found a bug in a kernel.
    Sanitizer,
    /// A kernel crashed the device. Every later call on that device gives this error too.
    DeviceFault,
    /// A wait ran out of time. The work goes on.
    TimedOut,
    /// Any other failure of the driver. See [`Error::driver_code`].
    Driver,
    /// A library such as cuBLAS or NVRTC is not installed, in a version that works here.
    NoLibrary,
    /// Any other failure of such a library.
    Library,
    /// An error of the caller's own, from [`Error::other`].
    Other,
}

/// An error from any part of cudarun. Its text says what was tried, what was found and what to do.
#[derive(Clone, thiserror::Error)]
#[error(transparent)]
pub struct Error(Arc<Cause>);

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("{message}")]
    Plain { kind: ErrorKind, message: String },
    #[error(transparent)]
    Driver(DriverFailure),
    #[error("{context}: {inner}")]
    Explained { kind: ErrorKind, context: String, inner: Error },
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

/// A driver call that returned an error.
#[derive(Debug, thiserror::Error)]
#[error(
    "{call} failed with {name} ({code}): {message}{}{}",
    prefixed(". ", *advice),
    prefixed("\nThe JIT compiler said:\n", jit_log.as_deref())
)]
pub(crate) struct DriverFailure {
    pub kind: ErrorKind,
    pub call: &'static str,
    pub code: u32,
    pub name: String,
    pub message: String,
    pub advice: Option<&'static str>,
    pub jit_log: Option<String>,
}

fn prefixed(prefix: &str, text: Option<&str>) -> String {
    text.map(|text| format!("{prefix}{text}")).unwrap_or_default()
}

impl Error {
    /// Wraps an error of your own, to carry it out of a closure that cudarun calls.
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self(Arc::new(Cause::Other(error.into())))
    }

    /// An [`ErrorKind::OutOfMemory`], for an [`Allocator`](crate::Allocator) of your own to return.
    pub fn out_of_memory(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::OutOfMemory, message)
    }

    /// The error given to [`Error::other`], if it is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        match self.root() {
            Cause::Other(error) => error.downcast_ref(),
            _ => None,
        }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        match &*self.0 {
            Cause::Plain { kind, .. } | Cause::Explained { kind, .. } => *kind,
            Cause::Driver(failure) => failure.kind,
            Cause::Other(_) => ErrorKind::Other,
        }
    }

    /// The driver function that failed, such as `cuLaunchKernel`.
    pub fn driver_call(&self) -> Option<&str> {
        Some(self.driver_failure()?.call)
    }

    /// The `CUresult` that the driver returned.
    pub fn driver_code(&self) -> Option<u32> {
        Some(self.driver_failure()?.code)
    }

    /// The name of that `CUresult`, such as `CUDA_ERROR_INVALID_PTX`.
    pub fn driver_name(&self) -> Option<&str> {
        Some(&self.driver_failure()?.name)
    }

    /// What the driver's compiler wrote about a module that it refused.
    pub fn jit_log(&self) -> Option<&str> {
        self.driver_failure()?.jit_log.as_deref()
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new(Cause::Plain { kind, message: message.into() }))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn from_driver(failure: DriverFailure) -> Self {
        Self(Arc::new(Cause::Driver(failure)))
    }

    /// Puts what was being tried in front of the message.
    #[cold]
    #[inline(never)]
    pub(crate) fn context(self, context: impl Into<String>) -> Self {
        let kind = self.kind();
        self.context_as(kind, context)
    }

    /// Like [`Error::context`], where the caller also knows the kind better.
    #[cold]
    #[inline(never)]
    pub(crate) fn context_as(self, kind: ErrorKind, context: impl Into<String>) -> Self {
        Self(Arc::new(Cause::Explained { kind, context: context.into(), inner: self }))
    }

    fn root(&self) -> &Cause {
        match &*self.0 {
            Cause::Explained { inner, .. } => inner.root(),
            cause => cause,
        }
    }

    fn driver_failure(&self) -> Option<&DriverFailure> {
        match self.root() {
            Cause::Driver(failure) => Some(failure),
            _ => None,
        }
    }
}

// Add no `From` for this type. While it has only its own, `?` tells rustc the error type of a user's closure.

/// `unwrap` and a failing `main` print this form, so it is the message rather than a dump.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

// The standard library's errors are unwind-safe in the same sense: they are never changed.
impl std::panic::UnwindSafe for Error {}
impl std::panic::RefUnwindSafe for Error {}
