//! The driver's three ways to launch. Each launch takes the oldest that will do.

use std::ffi::{c_uint, c_void};
use std::ptr;

use super::api::*;
use super::structs::{LaunchAttribute, LaunchConfig};
use crate::backend::{FunctionId, Mode, Shape};
use crate::error::Result;

impl super::PrimaryContext {
    /// `values` leads to a pointer to each of the kernel's arguments.
    #[inline]
    pub(super) fn launch_in_mode(
        &self,
        stream: Stream,
        kernel: Function,
        shape: &Shape,
        values: *mut *mut c_void,
    ) -> Result<()> {
        let Shape { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes: shared, mode } = *shape;
        let none = ptr::null_mut();
        match mode {
            Mode::PLAIN => queue!(
                self,
                cuLaunchKernel(kernel, gx, gy, gz, bx, by, bz, shared, stream, values, none)
            ),
            Mode { cluster: None, overlaps: false, .. } => queue!(
                self,
                cuLaunchCooperativeKernel(kernel, gx, gy, gz, bx, by, bz, shared, stream, values)
            ),
            _ => self.launch_with_attributes(stream, kernel, shape, values),
        }
    }

    /// How many clusters of so many blocks the device holds at once.
    pub(super) fn count_clusters(
        &self,
        kernel: FunctionId,
        shape: &Shape,
        blocks: [u32; 3],
    ) -> Result<u32> {
        let id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
        let (mut cluster, mut count) = (LaunchAttribute { id, ..LaunchAttribute::default() }, 0);
        cluster.value[..3].copy_from_slice(&blocks);
        let config = LaunchConfig {
            gridDimX: shape.grid,
            blockDimX: shape.block,
            sharedMemBytes: shape.shared_bytes,
            hStream: Stream::default(),
            attrs: &mut cluster,
            numAttrs: 1,
        };
        enter!(self, cuOccupancyMaxActiveClusters(&mut count, Function(kernel.0), &config))?;
        Ok(count as u32)
    }

    #[inline(never)]
    fn launch_with_attributes(
        &self,
        stream: Stream,
        kernel: Function,
        &Shape { grid, block, shared_bytes, mode }: &Shape,
        values: *mut *mut c_void,
    ) -> Result<()> {
        let flag = |is_set: bool| is_set.then_some([1, 0, 0]);
        let wanted = [
            (CU_LAUNCH_ATTRIBUTE_COOPERATIVE, flag(mode.is_cooperative)),
            (CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, mode.cluster),
            (CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, flag(mode.overlaps)),
        ];
        let (mut attributes, mut count) = ([LaunchAttribute::default(); 3], 0);
        for (id, value) in wanted.into_iter().filter_map(|(id, value)| Some((id, value?))) {
            attributes[count].id = id;
            attributes[count].value[..3].copy_from_slice(&value);
            count += 1;
        }
        let config = LaunchConfig {
            gridDimX: grid,
            blockDimX: block,
            sharedMemBytes: shared_bytes,
            hStream: stream,
            attrs: attributes.as_mut_ptr(),
            numAttrs: count as c_uint,
        };
        queue!(self, cuLaunchKernelEx(&config, kernel, values, ptr::null_mut()))
    }
}
