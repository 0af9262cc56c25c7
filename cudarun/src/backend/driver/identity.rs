//! What tells devices apart. Asking needs no context, so it opens none of them.

use super::Driver;
use super::api::{self, Device};
use super::jit::text_before_nul;
use crate::error::Result;

impl Driver {
    fn device(&self, ordinal: usize) -> Result<Device> {
        let mut device = 0;
        // SAFETY: it writes one handle.
        unsafe { call!(self.functions, cuDeviceGet(&mut device, ordinal as i32)) }?;
        Ok(device)
    }

    pub fn uuid(&self, ordinal: usize) -> Result<[u8; 16]> {
        let (mut uuid, device) = (api::Uuid([0; 16]), self.device(ordinal)?);
        // SAFETY: it writes one UUID.
        unsafe { call!(self.functions, cuDeviceGetUuid_v2(&mut uuid, device)) }?;
        Ok(uuid.0)
    }

    /// Such as `0000:3B:00.0`.
    pub fn pci_address(&self, ordinal: usize) -> Result<String> {
        let (mut text, device) = ([0u8; 33], self.device(ordinal)?);
        // SAFETY: it writes at most 32 bytes.
        unsafe {
            call!(self.functions, cuDeviceGetPCIBusId(text.as_mut_ptr().cast(), 32, device))
        }?;
        Ok(text_before_nul(&text))
    }
}
