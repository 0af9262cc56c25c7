//! What only a CUDA device has, whether it is real or emulated.

use super::{
    Address, EncodedMap, FunctionAttribute, FunctionId, MapLayout, Mapping, ModuleId, Shape,
    StreamId,
};
use crate::error::Result;

/// [`Backend`](super::Backend)'s rules hold here too.
pub(crate) trait Cuda {
    /// Lets this device's kernels reach another's memory, or returns false if they cannot.
    fn enable_peer(&self, number: usize) -> Result<bool>;

    /// Whether `allocate_on` and `free_on` work.
    fn has_ordered_memory(&self) -> bool;
    /// Memory that may be used from this point of `stream` on.
    fn allocate_on(&self, stream: StreamId, bytes: usize) -> Result<Address>;
    /// Frees memory from `allocate_on` once `stream` reaches this point.
    fn free_on(&self, stream: StreamId, address: Address) -> Result<()>;
    fn allocate_managed(&self, bytes: usize) -> Result<Mapping>;

    /// Loads texts that have been through `ptx::to_ascii`, linking them if there are several.
    fn load_ptx(&self, texts: &[&str]) -> Result<ModuleId>;
    /// Loads a whole cubin or fatbin.
    fn load_binary(&self, image: &[u8]) -> Result<ModuleId>;
    /// Its work is done. It may wait for the whole device.
    fn unload_module(&self, module: ModuleId) -> Result<()>;
    /// Where a `.global` or `.const` variable is, if the module has it.
    fn variable(&self, module: ModuleId, symbol: &str) -> Result<Option<Address>>;

    /// How many clusters of so many blocks the device holds at once.
    fn resident_clusters(
        &self,
        function: FunctionId,
        shape: &Shape,
        blocks: [u32; 3],
    ) -> Result<u32>;
    /// A kernel's attribute, if it is one that the backend knows with no driver.
    fn emulated_attribute(&self, _function: FunctionId, _which: FunctionAttribute) -> Option<i32> {
        None
    }
    fn set_emulated_attribute(
        &self,
        _function: FunctionId,
        _which: FunctionAttribute,
        _value: i32,
    ) {
    }
    /// Raises the kernel's limit on dynamic shared memory.
    fn allow_shared_bytes(&self, function: FunctionId, bytes: u32) -> Result<()>;
    /// It is only arithmetic, so it may run during a capture.
    fn encode_tensor_map(&self, layout: &MapLayout) -> Result<EncodedMap>;
}
