//! What the emulator knows of a kernel's clusters.

use super::{Emulator, to_error};
use crate::backend::{FunctionAttribute as A, FunctionId, Shape};
use crate::error::Result;

impl Shape {
    pub(super) fn for_emulator(&self) -> cudarun_emulator::Shape {
        let Self { grid, block, shared_bytes, mode } = *self;
        let (is_cooperative, cluster) = (mode.is_cooperative, mode.cluster);
        cudarun_emulator::Shape { grid, block, shared_bytes, is_cooperative, cluster }
    }
}

impl Emulator {
    pub(super) fn count_clusters(
        &self,
        function: FunctionId,
        shape: &Shape,
        blocks: [u32; 3],
    ) -> Result<u32> {
        let shape = cudarun_emulator::Shape { cluster: Some(blocks), ..shape.for_emulator() };
        self.0.resident_clusters(function.0, shape).map_err(to_error)
    }

    pub(super) fn cluster_attribute(&self, function: FunctionId, which: A) -> Option<i32> {
        let rule = self.0.cluster_rule(function.0);
        let [width, height, depth] = rule.required.unwrap_or_default();
        let values = [
            (A::CLUSTER_SIZE_MUST_BE_SET, rule.is_explicit.into()),
            (A::REQUIRED_CLUSTER_WIDTH, width),
            (A::REQUIRED_CLUSTER_HEIGHT, height),
            (A::REQUIRED_CLUSTER_DEPTH, depth),
            (A::NON_PORTABLE_CLUSTER_SIZE_ALLOWED, self.0.allows_large_clusters(function.0).into()),
        ];
        values.into_iter().find(|known| known.0 == which).map(|known| known.1 as i32)
    }
}
