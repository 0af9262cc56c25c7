//! The types that can live in device memory, and what is known about them.

mod argument;
mod device_copy;
#[cfg(feature = "glam")]
mod glam_types;
#[allow(missing_docs)]
mod layout;

pub use argument::{ByValue, KnownArgument, ParameterType};
pub use device_copy::DeviceCopy;
pub use layout::{Field, Form, Layout};
