//! What the driver knows of a loaded kernel, and the hints that it takes.

use super::LoadedKernel;
use crate::backend::{FunctionAttribute, driver};
use crate::error::{Error, ErrorKind, Result};

/// The attributes that change nothing that a launch counts on, each with its least and greatest value.
const HINTS: [(FunctionAttribute, i32, i32); 3] = [
    (FunctionAttribute::PREFERRED_SHARED_MEMORY_CARVEOUT, -1, 100),
    (FunctionAttribute::NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 0, 1),
    (FunctionAttribute::CLUSTER_SCHEDULING_POLICY_PREFERENCE, 0, 2),
];

fn explain(error: Error, attribute: FunctionAttribute) -> Error {
    if !driver::is_invalid_value(&error) {
        return error;
    }
    let context = format!("the attribute {attribute:?} needs a newer driver or GPU");
    error.context_as(ErrorKind::Unsupported, context)
}

impl LoadedKernel {
    pub fn attribute(&self, attribute: FunctionAttribute) -> Result<i32> {
        let known = match attribute {
            FunctionAttribute::MAX_THREADS_PER_BLOCK => self.resources.max_block_threads,
            FunctionAttribute::SHARED_SIZE_BYTES => self.resources.static_shared_bytes,
            FunctionAttribute::LOCAL_SIZE_BYTES => self.resources.local_bytes,
            FunctionAttribute::NUM_REGS => self.resources.registers,
            _ => {
                let (device, what) =
                    (&self.module.tracker.device, format!("the attribute {attribute:?}"));
                if let Some(value) =
                    device.call(|it| Ok(it.cuda(&what)?.emulated_attribute(self.id, attribute)))?
                {
                    return Ok(value);
                }
                let value =
                    device.call_primary(&what, |it| it.kernel_attribute(self.id, attribute));
                return value.map_err(|error| explain(error, attribute));
            }
        };
        Ok(known as i32)
    }

    pub fn set_attribute(&self, attribute: FunctionAttribute, value: i32) -> Result<()> {
        let Some(&(_, least, most)) = HINTS.iter().find(|hint| hint.0 == attribute) else {
            return Err(Error::invalid(format!(
                "{attribute:?} follows from the kernel or from its launch; only {:?} can be set",
                HINTS.map(|hint| hint.0)
            )));
        };
        if !(least..=most).contains(&value) {
            let message = format!("{attribute:?} cannot be {value}; give {least} to {most}");
            return Err(Error::invalid(message));
        }
        let device = &self.module.tracker.device;
        let set = device.call(|backend| {
            if let Ok(cuda) = backend.cuda("a hint") {
                cuda.set_emulated_attribute(self.id, attribute, value);
            }
            backend
                .primary()
                .map_or(Ok(()), |it| it.set_kernel_attribute(self.id, attribute, value))
        });
        set.map_err(|error| explain(error, attribute))
    }
}
