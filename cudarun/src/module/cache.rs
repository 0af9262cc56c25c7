//! The embedded modules and kernels that one device has loaded.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::maps::MapCache;
use super::table::Table;
use super::{LoadedKernel, LoadedModule, Origin, Source, load};
use crate::error::Result;
use crate::lock;
use crate::ordering::Device;

/// Locked while the module loads, so that it loads once and holds up no other.
type Slot = Arc<Mutex<Option<Arc<LoadedModule>>>>;

pub(crate) struct Modules {
    pub(super) device: Arc<Device>,
    /// By content, so that two declarations of one file share its variables.
    modules: Mutex<Vec<(&'static Source<'static>, Slot)>>,
    pub(super) functions: Table<LoadedKernel>,
    /// The forms of tile kernels that the device would not load.
    pub(super) refused: Table<()>,
    pub(super) maps: MapCache,
    /// The index of the fastest candidate, by a hash of what the tuner was asked.
    pub tuned: Mutex<HashMap<u64, usize>>,
    /// Held while trials run, so that one thread's do not slow another's.
    pub timing: Mutex<()>,
    /// Held while a kernel's shaders load, so that they load once.
    #[cfg(feature = "vulkan")]
    pub(super) loading_shaders: Mutex<()>,
}

impl Modules {
    pub fn new(device: Arc<Device>) -> Self {
        let (modules, functions, refused, maps, tuned, timing) = Default::default();
        Self {
            device,
            modules,
            functions,
            refused,
            maps,
            tuned,
            timing,
            #[cfg(feature = "vulkan")]
            loading_shaders: Mutex::default(),
        }
    }

    /// `None` if `source` was not built for this device.
    pub fn module(&self, source: &'static Source<'static>) -> Result<Option<Arc<LoadedModule>>> {
        let device = &self.device;
        device.ready()?;
        let slot = self.slot(source);
        let mut slot = lock(&slot);
        if slot.is_none() {
            *slot = load::best(device, source)?
                .map(|id| LoadedModule::new(id, device, Origin::Embedded(source)));
        }
        Ok(slot.clone())
    }

    fn slot(&self, source: &'static Source<'static>) -> Slot {
        let mut modules = lock(&self.modules);
        if let Some((_, slot)) = modules.iter().find(|(known, _)| known.is_same_code(source)) {
            return slot.clone();
        }
        let slot = Slot::default();
        modules.push((source, slot.clone()));
        slot
    }
}
