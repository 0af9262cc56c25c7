//! The clusters that a kernel may be launched with.

use std::sync::atomic::Ordering::Relaxed;

use crate::limits::{MAX_CLUSTER_BLOCKS, PORTABLE_CLUSTER_BLOCKS};
use crate::program::{ClusterRule, Kernel};
use crate::{Emulator, Error, ErrorKind, Handle, Result, Shape};

impl Emulator {
    /// What a kernel's directives say of its clusters.
    pub fn cluster_rule(&self, function: Handle) -> ClusterRule {
        self.kernel(function).entry().cluster
    }

    /// Whether a kernel's clusters may have more blocks than every GPU allows.
    pub fn allows_large_clusters(&self, function: Handle) -> bool {
        self.kernel(function).allows_large_clusters.load(Relaxed)
    }

    /// Sets that.
    pub fn allow_large_clusters(&self, function: Handle, is_allowed: bool) {
        self.kernel(function).allows_large_clusters.store(is_allowed, Relaxed);
    }

    /// How many of a launch's clusters the device holds at once. A GPU may hold fewer, since it keeps each
    /// within one group of multiprocessors.
    pub fn resident_clusters(&self, function: Handle, shape: Shape) -> Result<u32> {
        let (kernel, model) = (self.kernel(function), self.settings.model);
        let blocks: u32 = self.choose_cluster(&kernel, &shape)?.iter().flatten().product();
        let shared = kernel.static_shared_bytes.saturating_add(shape.shared_bytes);
        let each = model.blocks_that_fit(shape.block.iter().product(), shared);
        Ok(model.multiprocessors * each / blocks)
    }

    /// The launch's cluster, or else the kernel's.
    pub(crate) fn choose_cluster(
        &self,
        kernel: &Kernel,
        shape: &Shape,
    ) -> Result<Option<[u32; 3]>> {
        let ClusterRule { required, max_blocks, is_explicit } = kernel.entry().cluster;
        let refuse = |message: String| Err(Error::new(ErrorKind::InvalidLaunch, message));
        let sides = match shape.cluster.or(required) {
            Some(sides) => sides,
            None if is_explicit => {
                return refuse(
                    "it was built to run in clusters; give the launch a `cluster`".into(),
                );
            }
            None => return Ok(None),
        };
        let (blocks, grid) = (sides.into_iter().fold(1, u32::saturating_mul), shape.grid);
        let most = match kernel.allows_large_clusters.load(Relaxed) {
            true => MAX_CLUSTER_BLOCKS,
            false => PORTABLE_CLUSTER_BLOCKS,
        };
        let most = most.min(max_blocks.unwrap_or(most));
        if !self.settings.model.has_clusters() {
            Err(Error::new(ErrorKind::Unsupported, "clusters need sm_90"))
        } else if let Some(built) = required.filter(|&built| built != sides) {
            refuse(format!(
                "the cluster is {sides:?}, and the kernel was built for {built:?}; leave `cluster` out"
            ))
        } else if !(1..=most).contains(&blocks) {
            refuse(format!(
                "the cluster has {blocks} blocks, and this kernel's can have 1 to {most}; launch \
                 smaller clusters"
            ))
        } else if (0..3).any(|axis| !grid[axis].is_multiple_of(sides[axis])) {
            refuse(format!(
                "the grid {grid:?} is no multiple of the cluster, {sides:?}; round it up"
            ))
        } else {
            Ok(Some(sides))
        }
    }
}
