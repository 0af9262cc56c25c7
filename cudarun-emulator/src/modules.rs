//! Loading modules, and finding their kernels and variables.

use std::sync::Arc;

use crate::program::{Kernel, Module};
use crate::{Address, Emulator, Handle, Result, lock};

/// What a kernel needs. There is no assembler here, so registers and local memory are not a GPU's.
#[derive(Clone, Copy, Debug)]
pub struct Resources {
    /// The largest block that its launch bounds allow.
    pub max_block_threads: u32,
    /// The shared memory that it declares.
    pub static_shared_bytes: u32,
    /// For each thread.
    pub registers: u32,
    /// For each thread.
    pub local_bytes: u32,
}

impl Emulator {
    /// Links texts that have been through [`cudarun_ptx::to_ascii`] into one module.
    pub fn load_module(&self, texts: &[&str]) -> Result<Handle> {
        let mut module = Module::link(texts, &self.heap, self.settings.model)?;
        if self.settings.profiler.is_some() {
            module.texts = texts.iter().map(|&text| text.into()).collect();
        }
        Ok(lock(&self.modules).add(module))
    }

    /// Ends the handles of a module and of its kernels.
    pub fn unload_module(&self, module: Handle) {
        let Some(gone) = lock(&self.modules).items.remove(&module) else { return };
        lock(&self.kernels).items.retain(|_, kernel| !Arc::ptr_eq(&gone, &kernel.module));
    }

    /// Where a `.global` or `.const` variable is, if the module has it.
    pub fn variable(&self, module: Handle, symbol: &str) -> Option<Address> {
        lock(&self.modules).items[&module].variable(symbol)
    }

    /// A kernel, if the module has it.
    pub fn function(&self, module: Handle, symbol: &str) -> Result<Option<Handle>> {
        let module = lock(&self.modules).items[&module].clone();
        let kernel = module.has_kernel(symbol).then(|| Kernel::new(&module, symbol)).transpose()?;
        Ok(kernel.map(|kernel| lock(&self.kernels).add(kernel)))
    }

    /// What a kernel needs.
    pub fn resources(&self, function: Handle) -> Resources {
        self.kernel(function).resources()
    }

    pub(crate) fn kernel(&self, function: Handle) -> Arc<Kernel> {
        lock(&self.kernels).items[&function].clone()
    }
}
