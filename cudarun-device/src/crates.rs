//! The crates that a kernel can name.

#[cfg(feature = "num-complex")]
pub use crate::complexlib as num_complex;
#[cfg(feature = "glam")]
pub use crate::glamlib as glam;
#[cfg(feature = "half")]
pub use crate::halflib as half;
#[cfg(feature = "bytemuck")]
pub use crate::podlib as bytemuck;
pub use crate::{corelib as core, corelib as std};

pub mod cudarun {
    #[cfg(feature = "num-complex")]
    pub use crate::complexlib as num_complex;
    #[cfg(feature = "glam")]
    pub use crate::glamlib as glam;
    #[cfg(feature = "half")]
    pub use crate::halflib as half;
    #[cfg(feature = "bytemuck")]
    pub use crate::podlib as bytemuck;
    pub use crate::{device, texture, tile};

    /// The compiler knows which types have it.
    pub trait DeviceCopy: Copy + Send + Sync {}

    pub mod prelude {
        pub use super::DeviceCopy;
        pub use crate::device::{
            F32x2, F32x4, F64x2, Float, I32x2, I32x4, Number, Philox, Shaped, ShapedMut, U8x4,
            U32x2, U32x4,
        };
    }
}
