//! Names stretches of a program for Nsight Systems, Nsight Compute and [cudarun's own trace](crate::profile).
//!
//! ```
//! let _step = cudarun::nvtx::range("one step");
//! cudarun::nvtx::mark("halfway");
//! ```
//!
//! Where NVTX is not installed these reach only that trace, so they can stay in a program. [`check`] says why.

#![allow(non_snake_case)]

use std::ffi::CString;
use std::marker::PhantomData;
use std::sync::LazyLock;

use crate::error::Result;
use crate::ordering::timeline::HostRange;

mod api {
    use std::ffi::{c_char, c_int};

    use crate::libraries::catalog::NVTX;

    functions! {
        NVTX;
        fn nvtxRangePushA(message: *const c_char) -> c_int;
        fn nvtxRangePop() -> c_int;
        fn nvtxMarkA(message: *const c_char) -> ();
    }

    #[test]
    #[ignore = "needs the libraries' headers"]
    fn toolkit_header_agrees() {
        crate::libraries::header_check::check("nvtx3/nvToolsExt.h", SIGNATURES, &[], &[]);
    }
}

/// Searched for once, so that a range costs next to nothing without it.
static API: LazyLock<Result<&api::Api>> = LazyLock::new(|| api::Api::load(u32::MAX));

/// Whether NVTX was found.
///
/// # Errors
///
/// [`NoLibrary`](crate::ErrorKind::NoLibrary), with the places tried and how to install it.
pub fn check() -> Result<()> {
    API.clone().map(drop)
}

/// A named stretch of one thread's time, from [`range`]. Dropping it ends the thread's innermost range.
#[derive(Debug)]
#[must_use = "the range ends when this is dropped"]
pub struct Range {
    /// NVTX keeps a stack of ranges for each thread.
    on_this_thread: PhantomData<*const ()>,
    _traced: Option<HostRange>,
}

/// Starts a range. A profiler also shows it over the GPU work that is queued inside it.
#[doc(alias = "nvtxRangePush")]
pub fn range(name: &str) -> Range {
    if let Ok(api) = &*API {
        // SAFETY: it reads a C string before it returns.
        let _ = unsafe { api.nvtxRangePushA(c_string(name).as_ptr()) };
    }
    Range { on_this_thread: PhantomData, _traced: HostRange::start(name) }
}

/// Names this instant.
#[doc(alias = "nvtxMark")]
pub fn mark(name: &str) {
    HostRange::mark(name);
    if let Ok(api) = &*API {
        // SAFETY: it reads a C string before it returns.
        let _ = unsafe { api.nvtxMarkA(c_string(name).as_ptr()) };
    }
}

impl Drop for Range {
    fn drop(&mut self) {
        if let Ok(api) = &*API {
            // SAFETY: it takes nothing.
            let _ = unsafe { api.nvtxRangePop() };
        }
    }
}

fn c_string(name: &str) -> CString {
    CString::new(name.replace('\0', " ")).unwrap_or_default()
}
