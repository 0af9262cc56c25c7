//! Compares a declared parameter with the kernel's, while the user's crate compiles.
//!
//! A macro sees only a type's spelling. These `const fn`s see its layout, through aliases and generics.
//! They are `#[inline]` so that no machine code is made of them unless `jit` calls them.

mod compare;
mod foreign;
#[cfg(feature = "glam")]
mod glam_layouts;
mod handed;
mod message;
mod probe;
mod shown;
mod text;
mod witness;

pub use foreign::{Foreign, ForeignField, ForeignKind};
#[cfg(feature = "glam")]
pub use glam_layouts::plain_glam;
pub use handed::{Handed, taken_for};
pub use message::Check;
pub use probe::{ByValue, Choose, Chosen, Probe};
pub use shown::*;
pub use witness::*;
