//! A module, and a kernel, on a device.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use super::{BlockRule, Fingerprint, Source};
use crate::backend::{FunctionId, ModuleId, Resources};
use crate::error::Result;
use crate::memory::Context;
use crate::ordering::faults::Site;
use crate::ordering::{AccessHistory, Device, Resource, UsageTracker};

/// Larger blocks reach no higher occupancy on most kernels, and spread small launches over fewer
/// multiprocessors.
const USUAL_BLOCK_THREADS: u32 = 256;

pub(crate) struct LoadedModule {
    pub id: ModuleId,
    /// Launches count as reads of the module, and copies of its variables as writes.
    pub tracker: UsageTracker,
    /// Whether anything ever needs that tracker.
    pub is_tracked: bool,
    origin: Origin,
    fingerprint: OnceLock<Fingerprint>,
}

pub(crate) enum Origin {
    /// It stays loaded.
    Embedded(&'static Source<'static>),
    /// So do these.
    #[cfg(feature = "vulkan")]
    Shaders(&'static super::Shaders),
    /// It goes to that context to be unloaded.
    #[cfg_attr(not(feature = "jit"), allow(dead_code))]
    Made(Arc<Context>, Fingerprint),
}

pub(crate) struct LoadedKernel {
    pub module: Arc<LoadedModule>,
    pub id: FunctionId,
    pub resources: Resources,
    /// The block size that `over` starts from.
    pub block_threads: u32,
    /// Whether nothing fixes its block or its cluster.
    pub takes_any_shape: bool,
    /// Whether it has been allowed all the device's shared memory.
    pub has_all_shared: AtomicBool,
    /// The number that its panics and prints carry.
    pub reporter: OnceLock<u64>,
    /// The shared memory that its tiles get, if a launch does not say, and how many such blocks the device holds.
    pub tile_shares: OnceLock<(u32, u32)>,
    /// See [`LoadedKernel::shader_sites`].
    #[cfg(feature = "vulkan")]
    pub(super) shader_sites: Option<&'static [Site]>,
}

impl LoadedKernel {
    /// Its sites, if it is a shader that needs the extra parameter for panics and prints. Its PTX may not.
    #[inline]
    pub fn shader_sites(&self) -> Option<&'static [Site]> {
        #[cfg(feature = "vulkan")]
        return self.shader_sites;
        #[cfg(not(feature = "vulkan"))]
        None
    }
}

impl LoadedModule {
    pub fn new(id: ModuleId, device: &Arc<Device>, origin: Origin) -> Arc<Self> {
        let tracker = UsageTracker::new(device, AccessHistory::default());
        let is_tracked = match origin {
            Origin::Embedded(source) => source.has_variables,
            #[cfg(feature = "vulkan")]
            Origin::Shaders(_) => false,
            Origin::Made(..) => true,
        };
        Arc::new(Self { id, tracker, is_tracked, origin, fingerprint: OnceLock::new() })
    }

    /// It stands for all of its code.
    pub fn fingerprint(&self) -> Fingerprint {
        *self.fingerprint.get_or_init(|| match self.origin {
            Origin::Embedded(Source { images, .. }) => {
                images.iter().fold(Fingerprint::default(), |all, image| all.and(image.bytes))
            }
            #[cfg(feature = "vulkan")]
            Origin::Shaders(shaders) => shaders.fingerprint(),
            Origin::Made(_, fingerprint) => fingerprint,
        })
    }

    /// `None` if the module has no such kernel.
    pub fn function(
        self: &Arc<Self>,
        symbol: &str,
        block: &BlockRule,
    ) -> Result<Option<LoadedKernel>> {
        self.tracker.device.call(|backend| {
            let Some(id) = backend.function(self.id, symbol)? else { return Ok(None) };
            let resources = backend.resources(id)?;
            let block_threads = match block.max_threads {
                Some(declared) => declared.min(resources.max_block_threads),
                None => backend.best_block(id, USUAL_BLOCK_THREADS)?,
            };
            let (module, has_all_shared) = (self.clone(), AtomicBool::new(false));
            Ok(Some(LoadedKernel {
                module,
                id,
                resources,
                block_threads: block_threads.max(1),
                takes_any_shape: block.exact.or(block.cluster).is_none()
                    && block.required == [0; 3],
                has_all_shared,
                reporter: OnceLock::new(),
                tile_shares: OnceLock::new(),
                #[cfg(feature = "vulkan")]
                shader_sites: None,
            }))
        })
    }
}

impl Drop for LoadedModule {
    fn drop(&mut self) {
        if let Origin::Made(home, _) = &self.origin
            && home.device.ready().is_ok()
        {
            home.heap.retire_module(self.id, self.tracker.take_history());
        }
    }
}

impl Resource for LoadedModule {
    #[inline]
    fn tracker(&self) -> &UsageTracker {
        &self.tracker
    }
}
