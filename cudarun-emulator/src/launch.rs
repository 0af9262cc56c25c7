//! Queues a launch.

use std::sync::{Arc, Mutex};

use crate::machine::Launch;
use crate::memory::{Region, Sharing};
use crate::program::Kernel;
use crate::streams::Work;
use crate::{Emulator, Error, ErrorKind, Handle, Result};

/// What cooperative groups expect behind `%envreg1` and `%envreg2`: a size, and a barrier's count.
const GRID_WORKSPACE_BYTES: usize = 8;

/// A launch's configuration, which the caller has checked against the [`limits`](crate::limits).
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Blocks along x, y and z.
    pub grid: [u32; 3],
    /// Threads along x, y and z.
    pub block: [u32; 3],
    /// Each block's dynamic shared memory.
    pub shared_bytes: u32,
    /// Whether its blocks may wait for each other at a grid barrier.
    pub is_cooperative: bool,
    /// The blocks of a cluster along x, y and z, which the emulator checks. `None` leaves it to the kernel.
    pub cluster: Option<[u32; 3]>,
}

impl Emulator {
    /// Queues a kernel. `arguments` has the bytes of each one.
    pub fn launch(
        &self,
        stream: Handle,
        function: Handle,
        shape: Shape,
        arguments: &[&[u8]],
    ) -> Result<()> {
        let kernel = self.kernel(function);
        if let Some(refusal) = &kernel.refusal {
            return Err(refusal.clone());
        }
        let shape = Shape { cluster: self.choose_cluster(&kernel, &shape)?, ..shape };
        let workspace = || self.allocate_zeroed(GRID_WORKSPACE_BYTES);
        let launch = Launch {
            params: pack(&kernel, arguments)?,
            grid_workspace: shape.is_cooperative.then(workspace).transpose()?,
            kernel,
            shape,
            heap: self.heap.clone(),
            settings: self.settings,
            printed: Mutex::default(),
        };
        self.streams.submit(stream, Work::Launch(Arc::new(launch)))
    }
}

fn pack(kernel: &Kernel, arguments: &[&[u8]]) -> Result<Region> {
    let slots = &kernel.entry().params;
    let wanted: Vec<_> = slots.iter().map(|slot| (slot.bytes as usize).max(1)).collect();
    let given: Vec<_> = arguments.iter().map(|value| value.len().max(1)).collect();
    if wanted != given {
        let message =
            format!("its parameters have {wanted:?} bytes, and the arguments have {given:?}");
        return Err(Error::new(ErrorKind::InvalidLaunch, message));
    }
    let bytes = slots.last().map_or(0, |last| last.offset + last.bytes);
    let params = Region::new(bytes as usize, Sharing::Shared, false);
    for (slot, value) in slots.iter().zip(arguments) {
        params.write(slot.offset as usize, &value[..value.len().min(slot.bytes as usize)]);
    }
    Ok(params)
}
