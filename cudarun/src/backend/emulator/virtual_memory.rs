//! Ranges that grow by single bytes, so that an access just past the end is caught.

use super::{Emulator, to_error};
use crate::backend::{Address, VirtualMemory};
use crate::error::Result;

impl VirtualMemory for Emulator {
    fn granularity(&self) -> Result<usize> {
        Ok(1)
    }

    fn reserve(&self, bytes: usize) -> Result<Address> {
        self.0.reserve(bytes).map_err(to_error)
    }

    fn map_piece(&self, at: Address, bytes: usize) -> Result<()> {
        self.0.move_end(at + bytes as u64).map_err(to_error)
    }

    fn grant(&self, _at: Address, _bytes: usize, _number: usize) -> Result<()> {
        Ok(())
    }

    fn unmap_piece(&self, at: Address, _bytes: usize) -> Result<()> {
        self.0.move_end(at).map_err(to_error)
    }

    fn unreserve(&self, start: Address, _bytes: usize) -> Result<()> {
        self.0.free(start);
        Ok(())
    }
}
