//! Ranges of addresses that are given their memory piece by piece. A backend need not have them.

use super::Address;
use crate::error::Result;

/// Every size, and every offset in a range, is a multiple of the granularity.
pub(crate) trait VirtualMemory {
    fn granularity(&self) -> Result<usize>;
    /// A range with no memory yet.
    fn reserve(&self, bytes: usize) -> Result<Address>;
    /// Gives a range new memory, just after what it has. Work on the rest may be running.
    fn map_piece(&self, at: Address, bytes: usize) -> Result<()>;
    /// Lets the kernels of the machine's device `number` reach whole pieces.
    fn grant(&self, at: Address, bytes: usize, number: usize) -> Result<()>;
    /// Frees a range's last piece, which is no longer in use. It may wait for the whole device.
    fn unmap_piece(&self, at: Address, bytes: usize) -> Result<()>;
    /// Gives back a range that has no pieces.
    fn unreserve(&self, start: Address, bytes: usize) -> Result<()>;
}
