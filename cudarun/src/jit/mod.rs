//! Modules that are made at run time, to suit the GPU at hand.
//!
//! Describe one as [`Code`], load it with [`Gpu::load`](crate::Gpu::load), and ask the [`Module`] for a
//! typed [`Function`].

mod check;
mod code;
mod function;
mod images;
mod module;
mod nvrtc;
mod symbols;
mod template;

pub use code::Code;
pub use function::{Function, Parameter, Parameters};
pub use module::Module;
pub use template::Value;
