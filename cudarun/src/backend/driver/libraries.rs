//! What only the wrappers of other libraries ask of the driver.

use std::collections::HashMap;
use std::ffi::c_int;
use std::sync::{LazyLock, Mutex};

use super::PrimaryContext;
use super::api::{self, Context, DevResourceDesc, GreenCtx, Stream};
use super::status::Status;
use super::structs::DevResource;
use crate::error::{Error, Result};
use crate::lock;

/// Each device's green context, which one thread at a time may use. None is ever destroyed.
static GREEN: LazyLock<Mutex<HashMap<usize, Context>>> = LazyLock::new(Mutex::default);

impl PrimaryContext {
    /// Runs `work`, which may wait for "the whole device", and then waits for its default stream.
    ///
    /// Such a wait ends every capture in the current context, whatever its mode. So `work` gets a green
    /// context, which has the primary one's memory and none of its streams. Drivers before CUDA 12.4
    /// have no such contexts.
    pub fn apart_from_captures<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _entered = self.enter_relaxed()?;
        let mut all = lock(&GREEN);
        let green = all.get(&self.ordinal).copied().or_else(|| self.create_green().ok());
        all.extend(green.map(|green| (self.ordinal, green)));
        // SAFETY: both contexts are live, and `enter_relaxed` has made the primary one current.
        unsafe {
            call!(self.functions, cuCtxSetCurrent(green.unwrap_or(self.handle)))?;
            let outcome = work();
            let waited = call!(self.functions, cuStreamSynchronize(Stream(0)));
            call!(self.functions, cuCtxSetCurrent(self.handle))?;
            outcome.and_then(|value| waited.map(|()| value))
        }
    }

    fn create_green(&self) -> Result<Context> {
        let (mut whole, mut description) = (DevResource::default(), DevResourceDesc::default());
        let (mut green, mut context) = (GreenCtx::default(), Context::default());
        let (device, flags) = (self.device, api::CU_GREEN_CTX_DEFAULT_STREAM);
        enter!(self, cuDeviceGetDevResource(device, &mut whole, api::CU_DEV_RESOURCE_TYPE_SM))?;
        enter!(self, cuDevResourceGenerateDesc(&mut description, &mut whole, 1))?;
        enter!(self, cuGreenCtxCreate(&mut green, description, device, flags))?;
        enter!(self, cuCtxFromGreenCtx(&mut context, green))?;
        Ok(context)
    }

    /// Fails if `action`, in which a library uses the default stream, would end another's capture.
    pub fn check_default_stream(&self, action: &str) -> Result<()> {
        let mut capture = 0;
        let status = enter!(self, try_call!(cuStreamIsCapturing(Stream(0), &mut capture)))?;
        if self.answer("cuStreamIsCapturing", status, Status::STREAM_CAPTURE_IMPLICIT)? {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "cannot {action} while other code captures a graph on a blocking stream, as that would end \
             its capture; do it before or after, or have it capture on a non-blocking stream"
        )))
    }

    /// Where the device finds the pinned or managed memory that the host has at `host`.
    pub fn device_address(&self, host: u64) -> Result<u64> {
        self.pointer_attribute(host, api::CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
    }

    /// The reverse of [`Self::device_address`].
    pub fn host_address(&self, address: u64) -> Result<u64> {
        self.pointer_attribute(address, api::CU_POINTER_ATTRIBUTE_HOST_POINTER)
    }

    pub fn is_managed(&self, address: u64) -> Result<bool> {
        Ok(self.pointer_attribute(address, api::CU_POINTER_ATTRIBUTE_IS_MANAGED)? != 0)
    }

    /// `attribute` has at most 64 bits.
    fn pointer_attribute(&self, address: u64, attribute: c_int) -> Result<u64> {
        let mut value = 0u64;
        enter!(self, cuPointerGetAttribute((&raw mut value).cast(), attribute, address))?;
        Ok(value)
    }
}
