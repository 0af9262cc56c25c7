//! A kernel's SPIR-V, and loading it on a Vulkan device.

use std::sync::OnceLock;

use cudarun_ptx::spirv::Shader;

use super::{Fingerprint, Kernel, LoadedKernel, LoadedModule, Modules, Origin};
use crate::error::{Error, ErrorKind, Result};
use crate::lock;
use crate::ordering::faults::Site;

/// What a kernel in Rust has for Vulkan.
pub struct Shaders {
    /// The best comes first.
    pub all: &'static [Shader<'static>],
    /// Why there are none, if so.
    pub absence: &'static str,
    /// Its constants from outside its module.
    pub handed: &'static [u64],
    /// Where they can panic or print, which its PTX may not.
    pub sites: &'static [Site],
}

impl Shaders {
    pub(super) fn fingerprint(&self) -> Fingerprint {
        let code = self.all.iter().flat_map(|it| [it.code, it.tables]);
        let code = code.fold(Fingerprint::default(), Fingerprint::and);
        self.handed.iter().copied().fold(code, Fingerprint::and_word)
    }
}

impl Kernel {
    #[doc(hidden)]
    pub const fn with_shaders(mut self, shaders: &'static Shaders) -> Self {
        self.shaders = Some(shaders);
        self
    }

    /// Fills `slot`, unless it is not written in Rust.
    pub(super) fn load_shaders(
        &self,
        modules: &Modules,
        slot: &OnceLock<LoadedKernel>,
    ) -> Result<()> {
        let (Some(shaders), device) = (self.shaders, &modules.device) else { return Ok(()) };
        if shaders.all.is_empty() {
            let message = format!(
                "it cannot run on {device}, because {}; run it on an NVIDIA GPU from `Gpu::open`, or on the emulator",
                shaders.absence
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let _alone = lock(&modules.loading_shaders);
        if slot.get().is_some() {
            return Ok(());
        }
        let (id, cuts_loops) = device.call(|backend| {
            let loader = backend.shaders().expect("it is a Vulkan device");
            Ok((loader.load_shaders(shaders.all, shaders.handed)?, loader.cuts_loops()))
        })?;
        let may_be_cut =
            cuts_loops && shaders.all.iter().any(|it| it.traits.report_offset.is_some());
        let shader_sites = (may_be_cut || !shaders.sites.is_empty()).then_some(shaders.sites);
        let module = LoadedModule::new(id, device, Origin::Shaders(shaders));
        if let Some(loaded) = module.function(self.symbol(), &self.spec.block)? {
            slot.get_or_init(|| LoadedKernel { shader_sites, ..loaded });
        }
        Ok(())
    }
}
