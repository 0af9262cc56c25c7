//! The driver's handles for other processes.

use super::PrimaryContext;
use super::api::*;
use crate::backend::{Address, EventId};
use crate::error::Result;

/// What the driver calls an allocation or an event in another process.
pub(crate) type IpcName = [u8; CU_IPC_HANDLE_SIZE];

impl PrimaryContext {
    /// `address` is from `allocate`. All of the driver's block around it is shared.
    pub fn export_memory(&self, address: Address) -> Result<IpcName> {
        let mut handle = IpcMemHandle([0; CU_IPC_HANDLE_SIZE]);
        enter!(self, cuIpcGetMemHandle(&mut handle, address))?;
        Ok(handle.0)
    }

    /// `name` is from another process's `export_memory`.
    pub fn import_memory(&self, name: IpcName) -> Result<Address> {
        let (mut address, flags) = (0, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
        enter!(self, cuIpcOpenMemHandle_v2(&mut address, IpcMemHandle(name), flags))?;
        Ok(address)
    }

    /// It is no longer in use. This may wait for the whole device.
    pub fn close_import(&self, address: Address) -> Result<()> {
        enter!(self, cuIpcCloseMemHandle(address))
    }

    /// `event` is of the kind `Interprocess`.
    pub fn export_event(&self, event: EventId) -> Result<IpcName> {
        let mut handle = IpcEventHandle([0; CU_IPC_HANDLE_SIZE]);
        enter!(self, cuIpcGetEventHandle(&mut handle, Event(event.0)))?;
        Ok(handle.0)
    }

    /// `name` is from another process's `export_event`.
    pub fn import_event(&self, name: IpcName) -> Result<EventId> {
        let mut event = Event::default();
        enter!(self, cuIpcOpenEventHandle(&mut event, IpcEventHandle(name)))?;
        Ok(EventId(event.0))
    }
}
