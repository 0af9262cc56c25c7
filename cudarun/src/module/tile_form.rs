//! The forms of a kernel that uses tiles.

use std::sync::atomic::{AtomicU64, Ordering};

use cudarun_ptx::tiles::{Form, Memory, TensorMap};

use super::{Kernel, LoadedKernel, Modules};
use crate::error::{ErrorKind, Result};
use crate::ordering::Device;

/// One form, as a kernel of its own whose last parameters are its maps.
pub struct TileForm {
    pub(crate) form: Form,
    pub(crate) memory: Memory,
    pub(crate) maps: &'static [TensorMap],
    pub(crate) kernel: Kernel,
    pub(crate) launches: AtomicU64,
}

impl TileForm {
    pub const fn new(
        form: Form,
        memory: Memory,
        maps: &'static [TensorMap],
        kernel: Kernel,
    ) -> Self {
        Self { form, memory, maps, kernel, launches: AtomicU64::new(0) }
    }

    /// A kernel whose `arch` leaves out the plain form still has that for Vulkan.
    pub(crate) fn is_built_for(&self, device: &Device) -> bool {
        device.is_vulkan() || !self.kernel.source.images.is_empty()
    }

    pub(crate) fn runs_on(&self, device: &Device) -> bool {
        match self.form {
            Form::Plain => true,
            Form::Mma => device.capability >= (8, 0) || device.is_vulkan(),
            Form::Wgmma => device.capability == (9, 0),
        }
    }

    /// `None` if the device does not take its code. That is remembered, since a refusal costs as much as a load.
    pub(crate) fn if_accepted<'a>(&self, modules: &'a Modules) -> Result<Option<&'a LoadedKernel>> {
        let refusal = modules.refused.slot(self.kernel.index());
        if refusal.get().is_some() {
            return Ok(None);
        }
        let is_real = !modules.device.is_emulated();
        let is_refusal = |kind| match kind {
            ErrorKind::Unsupported => true,
            // What the emulator finds wrong with the code is worth hearing.
            ErrorKind::InvalidModule => is_real,
            _ => false,
        };
        match self.kernel.loaded(modules) {
            Err(error) if is_refusal(error.kind()) => {
                refusal.get_or_init(|| ());
                Ok(None)
            }
            loaded => loaded.map(Some),
        }
    }
}

impl Kernel {
    /// `forms` has the slowest first. The kernel itself then has no code.
    #[doc(hidden)]
    pub const fn with_tile_forms(mut self, forms: &'static [TileForm]) -> Self {
        self.tile_forms = forms;
        self
    }

    /// How many of its launches so far have multiplied tiles in this way. It is 0 for a kernel without tiles.
    ///
    /// Each launch takes the fastest form that the device and its arguments allow. The usual cause of
    /// [`Form::Mma`] on an sm_90 GPU is an array whose start or strides are no multiple of 16 bytes. A launch in
    /// a graph counts once, when it is captured.
    pub fn tile_launches(&self, form: Form) -> u64 {
        let found = self.tile_forms.iter().find(|it| it.form == form);
        found.map_or(0, |it| it.launches.load(Ordering::Relaxed))
    }
}
