//! The backend for NVIDIA's driver, which is loaded at run time.

#![allow(unsafe_code)]

/// Calls a driver function and returns its `Status`, or an error if the driver lacks it.
macro_rules! try_call {
    ($functions:expr, $symbol:ident($($arg:expr),*)) => {
        match $functions.$symbol {
            Some(function) => Ok(function($($arg),*)),
            None => Err($crate::backend::driver::status::missing(stringify!($symbol))),
        }
    };
}

/// Calls a driver function, and makes any status but success an error.
macro_rules! call {
    ($functions:expr, $symbol:ident($($arg:expr),*)) => {
        match $functions.$symbol {
            Some(function) => $functions.check(stringify!($symbol), function($($arg),*)),
            None => Err($crate::backend::driver::status::missing(stringify!($symbol))),
        }
    };
}

/// Makes a call in this device's context, which its method `$enter` makes current.
macro_rules! within {
    ($this:ident.$enter:ident, $how:ident!($($call:tt)*)) => {{
        let _entered = $this.$enter()?;
        // SAFETY: `Backend`'s callers pass only this device's live handles and addresses, and each
        // host pointer is made in the call from a reference to as many bytes as it uses.
        unsafe { $how!($this.functions, $($call)*) }
    }};
    ($this:ident.$enter:ident, $symbol:ident($($arg:expr),*)) => {{
        let status = match $this.functions.$symbol {
            Some(function) => {
                let entered = $this.$enter()?;
                // SAFETY: as above.
                Some((unsafe { function($($arg),*) }, entered))
            }
            None => None,
        };
        $this.leave(stringify!($symbol), status)
    }};
}

/// Makes a call there that only queues work.
macro_rules! queue {
    ($this:ident, $($call:tt)*) => { within!($this.enter, $($call)*) };
}

/// Makes any other call there. It may allocate, free or wait, which a capture can forbid.
macro_rules! enter {
    ($this:ident, $($call:tt)*) => { within!($this.enter_relaxed, $($call)*) };
}

mod api;
mod calls;
mod context;
mod cuda;
mod foreign;
mod fork;
mod graphs;
#[cfg(test)]
mod header_check;
mod host;
mod identity;
mod images;
mod ipc;
mod jit;
mod launch;
#[cfg_attr(not(all(feature = "rand", feature = "dlpack")), allow(dead_code))]
mod libraries;
mod loader;
mod memory;
mod settings;
mod status;
mod structs;
mod tensor_map;
mod timing;
mod virtual_memory;

pub(crate) use context::PrimaryContext;
pub(crate) use fork::check_not_forked;
#[cfg(feature = "vulkan")]
pub(crate) use fork::watch as watch_for_fork;
pub(crate) use ipc::IpcName;
pub(crate) use loader::Driver;

/// Whether the driver refused a module for its `.version` line.
pub(crate) fn is_version_refusal(error: &crate::Error) -> bool {
    error.driver_code() == Some(status::Status::UNSUPPORTED_PTX_VERSION.0)
}

/// Whether the driver did not know one of a call's arguments.
pub(crate) fn is_invalid_value(error: &crate::Error) -> bool {
    error.driver_code() == Some(status::Status::INVALID_VALUE.0)
}
