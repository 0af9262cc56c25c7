//! Cooperative, cluster and overlapping launches.

use super::{Extent, Launch};
use crate::backend::{Attribute, Shape};
use crate::error::{Error, ErrorKind, Result};
use crate::module::{LoadedKernel, Spec};
use crate::ordering::Device;

impl Launch<'_> {
    /// Runs all the blocks at once, so that the kernel can have a barrier over its whole grid, such as
    /// `cooperative_groups::this_grid().sync()`. A Rust kernel with a [`grid::sync`](crate::device::grid::sync)
    /// gets this with no need to ask.
    ///
    /// A grid that the device cannot hold at once is an [`ErrorKind::InvalidLaunch`], which gives the
    /// most that it can. A device without such launches is [`ErrorKind::Unsupported`].
    #[doc(alias = "cuLaunchCooperativeKernel")]
    pub fn cooperative(mut self) -> Self {
        self.mode.is_cooperative = true;
        self
    }

    /// Groups the blocks into clusters of this size, which run together and can reach each other's shared
    /// memory. `over` rounds the grid up to whole clusters.
    ///
    /// It needs sm_90, and is [`ErrorKind::Unsupported`] elsewhere. Up to 8 blocks fit any such GPU.
    pub fn cluster(mut self, blocks: impl Extent) -> Self {
        self.mode.cluster = Some(blocks.axes().map(|side| side.clamp(0, u32::MAX.into()) as u32));
        self
    }

    /// Lets the kernel start before the stream's previous kernel has ended: CUDA's programmatic dependent
    /// launch. It needs sm_90, and is [`ErrorKind::Unsupported`] elsewhere.
    ///
    /// # Safety
    ///
    /// The kernel must run `griddepcontrol.wait` (`cudaGridDependencySynchronize()`) before it touches a
    /// buffer or a variable, and before it ends.
    #[allow(unsafe_code)]
    #[doc(alias = "programmatic dependent launch")]
    pub unsafe fn overlapping(mut self) -> Self {
        self.mode.overlaps = true;
        self
    }
}

/// Fails unless the device can launch in `shape`'s mode.
#[cold]
pub(super) fn check(
    device: &Device,
    spec: &Spec<'_>,
    loaded: &LoadedKernel,
    shape: &Shape,
) -> Result<()> {
    let mode = shape.mode;
    let lacking = if mode.is_cooperative && !device.supports(Attribute::COOPERATIVE_LAUNCH)? {
        Some("cooperative launches; split the kernel at its grid barrier")
    } else if mode.cluster.is_some() && !device.supports(Attribute::CLUSTER_LAUNCH)? {
        Some("clusters, which need sm_90")
    } else if mode.overlaps && device.capability < (9, 0) {
        Some("overlapping launches, which need sm_90; leave `overlapping` out")
    } else {
        None
    };
    if let Some(feature) = lacking {
        let message = format!("cannot launch `{}`: {device} has no {feature}", spec.name);
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    if mode.is_cooperative { check_resident(device, spec, loaded, shape) } else { Ok(()) }
}

/// How many of `shape`'s blocks the device holds at once.
#[cold]
pub(super) fn resident(device: &Device, loaded: &LoadedKernel, shape: &Shape) -> Result<u64> {
    let threads = shape.block.iter().product();
    device.call(|backend| {
        #[cfg(feature = "vulkan")]
        if let Some(shaders) = backend.shaders() {
            return Ok(shaders.concurrent_blocks().into());
        }
        let each = backend.resident_blocks(loaded.id, threads, shape.shared_bytes)?;
        Ok(u64::from(each) * backend.attribute(Attribute::MULTIPROCESSOR_COUNT)? as u64)
    })
}

fn check_resident(
    device: &Device,
    spec: &Spec<'_>,
    loaded: &LoadedKernel,
    shape: &Shape,
) -> Result<()> {
    let most = resident(device, loaded, shape)?;
    let blocks: u64 = shape.grid.iter().map(|&side| u64::from(side)).product();
    if blocks <= most {
        return Ok(());
    }
    let (why, cure) = match spec.syncs_grid {
        true => ("it calls `grid::sync`", "`fitted` or fewer"),
        false => ("it is cooperative", "fewer"),
    };
    Err(spec.refuse(format!(
        "{why} and has {blocks} blocks, and this device holds {most} of them at once; use \
         {cure}, and let each thread do more"
    )))
}
