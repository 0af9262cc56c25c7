//! The arguments that a launcher takes apart: groups of values and buffers, and references to single values.

mod input;
mod packer;

pub use input::{Input, Staged};
pub use packer::{Packer, Slot, borrow_all, borrow_all_mut};

use crate::data::DeviceCopy;
use crate::error::Result;
use crate::memory::Buffer;
use crate::stream::Stream;

/// So many bytes are set sooner than they are copied.
const FEW_BYTES: usize = 16;

/// A buffer for one launch to read. A capture can record fills, and no copy from the host.
fn temporary<T: DeviceCopy>(stream: &Stream, values: &[T]) -> Result<Buffer<T>> {
    if size_of_val(values) > FEW_BYTES && stream.active_capture().is_none() {
        return stream.upload(values);
    }
    if let [value] = values {
        return stream.filled(1, *value);
    }
    let mut buffer = stream.zeros(values.len())?;
    for (index, &value) in values.iter().enumerate() {
        stream.fill(&mut buffer.slice_mut(index..=index), value)?;
    }
    Ok(buffer)
}
