//! Tiles: matrices that a whole block holds, and multiplies on the tensor cores.

mod copy;
mod element;
#[cfg(not(kernel))]
mod host;
mod layout;
mod operators;
mod order;
mod output;
mod pipeline;
mod product;
mod registers;
mod rows;
mod shared;
mod spread;
mod stage;
mod value;
mod window;

pub use element::{Element, Factor};
pub use output::{TileMut, Tiles};
pub use pipeline::pipeline;
pub use product::{Left, Right};
pub(crate) use registers::Registers;
pub use rows::Rows;
pub use shared::{Shared, Transposed};
pub use stage::Windows;
pub use value::Tile;
pub use window::Window;

use crate::intrinsics;

/// The start of each call that all of a block must make together.
#[track_caller]
fn enter(name: &str) {
    intrinsics::require_device(name);
    intrinsics::require_uniform();
}
