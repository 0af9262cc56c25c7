//! Settings that hold for a whole device, and so for every CUDA library in the process.

use super::Gpu;
use crate::backend::{Limit, Waiting, driver};
use crate::error::{Error, ErrorKind, Result};
use crate::lock;

impl Gpu {
    /// The value of one of the device's limits. The emulator's are fixed, and asking is
    /// [`ErrorKind::Unsupported`].
    #[doc(alias = "cuCtxGetLimit")]
    pub fn limit(&self, limit: Limit) -> Result<usize> {
        self.context().device.call_primary("a limit", |driver| driver.limit(limit))
    }

    /// Changes one of the device's limits. The driver may round `bytes`, and may wait for the whole device.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidArgument`] if the value is too large, the limit is fixed by now, or a capture is under
    /// way. [`ErrorKind::Unsupported`] if the device has no such limit.
    #[doc(alias = "cuCtxSetLimit")]
    pub fn set_limit(&self, limit: Limit, bytes: usize) -> Result<()> {
        let device = &self.context().device;
        let set = device.call_primary("a limit", |driver| match *lock(&device.captures) {
            0 => driver.set_limit(limit, bytes),
            _ => Err(Error::invalid("a capture is under way; set it before any starts")),
        });
        set.map_err(|error| match format!("cannot set {limit:?} to {bytes}") {
            tried if driver::is_invalid_value(&error) => error.context_as(
                ErrorKind::InvalidArgument,
                tried + "; ask for less, and before the first launch that uses it",
            ),
            tried => error.context(tried),
        })
    }

    /// Chooses what a thread does while it waits for this device. Futures never spin, whatever it is.
    #[doc(alias = "cuDevicePrimaryCtxSetFlags", alias = "set_blocking_synchronize")]
    pub fn set_waiting(&self, waiting: Waiting) -> Result<()> {
        self.context().device.hint(|driver| driver.set_waiting(waiting))
    }

    /// Tells an Nsight profiler to start collecting, if it was run with `nsys --capture-range=cudaProfilerApi` or
    /// `ncu --profile-from-start off`. Otherwise it does nothing.
    #[doc(alias = "cuProfilerStart")]
    pub fn start_nsight(&self) -> Result<()> {
        self.context().device.hint(|driver| driver.switch_profiler(true))
    }

    /// Ends what [`Gpu::start_nsight`] started.
    #[doc(alias = "cuProfilerStop")]
    pub fn stop_nsight(&self) -> Result<()> {
        self.context().device.hint(|driver| driver.switch_profiler(false))
    }
}
