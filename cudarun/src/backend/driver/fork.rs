//! CUDA's state does not survive `fork`, and calling it in the child may hang or crash.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, ErrorKind, Result};

static IS_FORKED_CHILD: AtomicBool = AtomicBool::new(false);

/// Call this once the driver has started. A handler costs each launch one load; `getpid` would cost
/// a system call.
pub(crate) fn watch() {
    #[cfg(unix)]
    {
        type Handler = Option<extern "C" fn()>;
        unsafe extern "C" {
            fn pthread_atfork(before: Handler, parent: Handler, child: Handler) -> std::ffi::c_int;
        }
        extern "C" fn mark_child() {
            IS_FORKED_CHILD.store(true, Ordering::Relaxed);
        }
        // SAFETY: the handler only stores to an atomic, which is allowed in a forked child.
        unsafe { pthread_atfork(None, None, Some(mark_child)) };
    }
}

/// Comes before taking any lock, since one that another thread held at the fork is never released.
#[inline]
pub(crate) fn check_not_forked() -> Result<()> {
    if IS_FORKED_CHILD.load(Ordering::Relaxed) { Err(forked()) } else { Ok(()) }
}

#[cold]
#[inline(never)]
fn forked() -> Error {
    Error::new(
        ErrorKind::Unsupported,
        "this process was forked after the GPU's driver started, and the driver does not survive \
             a fork; fork before opening a GPU, or start the child with `std::process::Command`",
    )
}
