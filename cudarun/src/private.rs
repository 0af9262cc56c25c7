//! Everything that generated code and `cargo cudarun` name. It is no part of the API, and may change in any release.

#[cfg(feature = "compiler")]
pub use cudarun_macros::{configured, resume};
pub use inventory;

pub use crate::check::*;
pub use crate::data::{Field, Form, Layout, Param};
pub use crate::launch::{
    Dim3, EvalError, MapArg, Number, Operand, Plan, ShapedArg, SliceArg, checked, common_len,
    launch_tiled, unmet, value,
};
#[cfg(feature = "cli")]
pub use crate::libraries::detect;
#[cfg(feature = "vulkan")]
pub use crate::module::Shaders;
pub use crate::module::{
    BlockRule, Format, Image, Marked, Registered, Source, Spec, TileForm, compiled_images,
    compiled_ptx, general, symbol,
};
pub use crate::ordering::Claim;
pub use crate::ordering::faults::{Site, check_count};
pub use crate::packing::{Packer, Slot, Staged, borrow_all, borrow_all_mut};
pub use crate::texture::views::ImageArg;
pub use crate::tune::no_candidate;
pub use cudarun_ptx::fitting::{Cover, Work};
pub use cudarun_ptx::precondition::Step;
#[cfg(feature = "vulkan")]
pub use cudarun_ptx::spirv;
pub use cudarun_ptx::tiles;

pub use crate::__with_shaders as with_shaders;

#[cfg(feature = "vulkan")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_shaders {
    ($kernel:expr, $shaders:block) => {
        $kernel.with_shaders($shaders)
    };
}

/// The macros still have the feature if only a build script or another macro's crate asks for it.
#[cfg(not(feature = "vulkan"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_shaders {
    ($kernel:expr, $shaders:tt) => {
        $kernel
    };
}

/// What `cudarun-cudarc` and `cudarun-candle` are built on.
pub mod adapter {
    use crate::interop::Use;
    pub use crate::interop::{Foreign, Link};
    pub use crate::memory::Loan;
    use crate::{Error, ErrorKind, Gpu, Result};

    pub fn error(kind: ErrorKind, message: String) -> Error {
        Error::new(kind, message)
    }

    pub fn address(slice: &Use<'_>) -> u64 {
        slice.address
    }

    /// The one that `Gpu::auto` falls back on.
    pub fn shared_emulator() -> Result<Gpu> {
        Gpu::shared_emulator()
    }
}
