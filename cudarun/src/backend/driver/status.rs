//! The driver's status codes, and the errors that they become.

use std::ffi::{CStr, c_char};

use super::api::Functions;
use crate::error::{DriverFailure, Error, ErrorKind, Result};

/// A `CUresult`. It is an integer, so a code from a newer driver is harmless.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
#[must_use]
pub(super) struct Status(pub u32);

macro_rules! statuses {
    ($($name:ident = $code:literal,)*) => {
        impl Status {
            $(pub const $name: Self = Self($code);)*

            /// Each name, less `CUDA_ERROR_`.
            pub const NAMES: &[(&str, Self)] = &[$((stringify!($name), Self::$name)),*];
        }
    };
}

statuses! {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    STUB_LIBRARY = 34,
    CALL_REQUIRES_NEWER_DRIVER = 36,
    DEVICE_UNAVAILABLE = 46,
    NO_DEVICE = 100,
    INVALID_IMAGE = 200,
    NO_BINARY_FOR_GPU = 209,
    ECC_UNCORRECTABLE = 214,
    UNSUPPORTED_LIMIT = 215,
    PEER_ACCESS_UNSUPPORTED = 217,
    INVALID_PTX = 218,
    NVLINK_UNCORRECTABLE = 220,
    JIT_COMPILER_NOT_FOUND = 221,
    UNSUPPORTED_PTX_VERSION = 222,
    JIT_COMPILATION_DISABLED = 223,
    CONTAINED = 226,
    LOSSY_QUERY = 402,
    NOT_FOUND = 500,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    LAUNCH_OUT_OF_RESOURCES = 701,
    LAUNCH_TIMEOUT = 702,
    PEER_ACCESS_ALREADY_ENABLED = 704,
    CONTEXT_IS_DESTROYED = 709,
    ASSERT = 710,
    HARDWARE_STACK_ERROR = 714,
    ILLEGAL_INSTRUCTION = 715,
    MISALIGNED_ADDRESS = 716,
    INVALID_ADDRESS_SPACE = 717,
    INVALID_PC = 718,
    LAUNCH_FAILED = 719,
    COOPERATIVE_LAUNCH_TOO_LARGE = 720,
    TENSOR_MEMORY_LEAK = 721,
    NOT_SUPPORTED = 801,
    SYSTEM_NOT_READY = 802,
    SYSTEM_DRIVER_MISMATCH = 803,
    COMPAT_NOT_SUPPORTED_ON_DEVICE = 804,
    MPS_CONNECTION_FAILED = 805,
    MPS_CLIENT_TERMINATED = 810,
    STREAM_CAPTURE_INVALIDATED = 901,
    STREAM_CAPTURE_IMPLICIT = 906,
    GRAPH_EXEC_UPDATE_FAILURE = 910,
    EXTERNAL_DEVICE = 911,
    INVALID_CLUSTER_SIZE = 912,
}

impl Status {
    pub const SUCCESS: Self = Self(0);

    fn meaning(self) -> (ErrorKind, Option<&'static str>) {
        use ErrorKind::*;
        let (kind, advice) = match self {
            Self::OUT_OF_MEMORY => return (OutOfMemory, None),
            Self::NO_DEVICE => (
                NoDevice,
                "Check `nvidia-smi` and CUDA_VISIBLE_DEVICES, and give a container its GPUs",
            ),
            Self::NOT_INITIALIZED => (
                Driver,
                "The driver does not survive a fork, so no library may start it before one",
            ),
            Self::SYSTEM_NOT_READY => (Driver, "Check that NVIDIA's fabric manager is running"),
            Self::COMPAT_NOT_SUPPORTED_ON_DEVICE => (
                Driver,
                "Take the toolkit's `compat` folder off the library path, or update the driver",
            ),
            Self::MPS_CONNECTION_FAILED => {
                (Driver, "Start the MPS daemon, or unset CUDA_MPS_PIPE_DIRECTORY")
            }
            Self::JIT_COMPILATION_DISABLED => {
                (Unsupported, "Unset CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT, or build a cubin")
            }
            Self::STREAM_CAPTURE_INVALIDATED => {
                (Driver, "Other code may have waited for the whole device meanwhile; capture again")
            }
            Self::CONTEXT_IS_DESTROYED => {
                (DeviceFault, "Other code has reset the device; remove that call, and restart")
            }
            Self::DEVICE_UNAVAILABLE => (Driver, "Another process may hold the GPU exclusively"),
            Self::SYSTEM_DRIVER_MISMATCH => {
                (Driver, "The driver's library and kernel module differ; reboot after an update")
            }
            Self::JIT_COMPILER_NOT_FOUND => {
                (Driver, "Install libnvidia-ptxjitcompiler, which is part of the driver")
            }
            Self::INVALID_IMAGE | Self::INVALID_PTX => return (InvalidModule, None),
            Self::NO_BINARY_FOR_GPU | Self::NOT_SUPPORTED | Self::UNSUPPORTED_LIMIT => {
                return (Unsupported, None);
            }
            Self::PEER_ACCESS_UNSUPPORTED => (Unsupported, "Use the GPU that has the memory"),
            Self::CALL_REQUIRES_NEWER_DRIVER | Self::UNSUPPORTED_PTX_VERSION => {
                (Unsupported, "Update the NVIDIA driver")
            }
            Self::LAUNCH_OUT_OF_RESOURCES => (InvalidLaunch, "Launch smaller blocks"),
            Self::COOPERATIVE_LAUNCH_TOO_LARGE => (InvalidLaunch, "Launch fewer blocks"),
            Self::INVALID_CLUSTER_SIZE => (InvalidLaunch, "Launch smaller clusters"),
            Self::ILLEGAL_ADDRESS
            | Self::ASSERT
            | Self::HARDWARE_STACK_ERROR
            | Self::ILLEGAL_INSTRUCTION
            | Self::MISALIGNED_ADDRESS
            | Self::INVALID_ADDRESS_SPACE
            | Self::INVALID_PC
            | Self::LAUNCH_FAILED
            | Self::TENSOR_MEMORY_LEAK => (
                DeviceFault,
                "A kernel crashed, and this process cannot use the GPU again; run the program \
                 under compute-sanitizer to find the kernel and line",
            ),
            Self::ECC_UNCORRECTABLE
            | Self::NVLINK_UNCORRECTABLE
            | Self::CONTAINED
            | Self::LAUNCH_TIMEOUT
            | Self::MPS_CLIENT_TERMINATED
            | Self::EXTERNAL_DEVICE => {
                (DeviceFault, "This process cannot use the GPU again; restart it")
            }
            _ => return (Driver, None),
        };
        (kind, Some(advice))
    }
}

type Lookup = Option<unsafe extern "system" fn(Status, *mut *const c_char) -> Status>;

fn look_up(lookup: Lookup, status: Status) -> Option<String> {
    let mut text = std::ptr::null();
    // SAFETY: both lookups write a pointer to a static C string, or null for an unknown code.
    unsafe {
        let found = lookup?(status, &mut text) == Status::SUCCESS && !text.is_null();
        found.then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
    }
}

impl Functions {
    #[inline]
    pub(super) fn check(&self, symbol: &'static str, status: Status) -> Result<()> {
        if status == Status::SUCCESS { Ok(()) } else { Err(self.plain_failure(symbol, status)) }
    }

    /// Apart, so that each call's failure is two instructions.
    #[cold]
    #[inline(never)]
    fn plain_failure(&self, symbol: &'static str, status: Status) -> Error {
        self.failure(symbol, status, None)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn failure(
        &self,
        symbol: &'static str,
        status: Status,
        jit_log: Option<String>,
    ) -> Error {
        let (kind, advice) = status.meaning();
        let known = Status::NAMES.iter().find(|(_, known)| *known == status);
        let name = look_up(self.cuGetErrorName, status)
            .or_else(|| known.map(|(name, _)| format!("CUDA_ERROR_{name}")))
            .unwrap_or_else(|| "an unknown status".into());
        let message = look_up(self.cuGetErrorString, status);
        Error::from_driver(DriverFailure {
            kind,
            call: symbol.trim_end_matches("_v2"),
            code: status.0,
            name,
            message: message.unwrap_or_else(|| "the driver gives no description".into()),
            advice,
            jit_log,
        })
    }
}

#[cold]
#[inline(never)]
pub(super) fn missing(symbol: &str) -> Error {
    let message = format!("this NVIDIA driver has no `{symbol}`; update it");
    Error::new(ErrorKind::Unsupported, message)
}
