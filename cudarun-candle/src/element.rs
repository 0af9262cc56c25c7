use candle_core::DType;
use cudarun::DeviceCopy;
use cudarun::device::F8E4M3;
use cudarun::half::{bf16, f16};

/// The type that a kernel has for one of candle's dtypes. candle's types of under 8 bits, and `F8E8M0`, have none.
pub trait Element: DeviceCopy {
    /// That of a tensor of these.
    const DTYPE: DType;
}

macro_rules! elements {
    ($($element:ty: $dtype:ident),*) => {$(
        impl Element for $element {
            const DTYPE: DType = DType::$dtype;
        }
    )*};
}

elements!(u8: U8, u32: U32, i16: I16, i32: I32, i64: I64, bf16: BF16, f16: F16, f32: F32, f64: F64, F8E4M3: F8E4M3);

/// Gives `Some($body)` for the variant of the storage `$kind` that has an [`Element`], and else `None`.
macro_rules! with_elements {
    ($storage:expr, $kind:ident($elements:ident) => $body:expr) => {
        with_elements!($storage, $kind($elements) => $body, U8 U32 I16 I32 I64 BF16 F16 F32 F64 F8E4M3)
    };
    ($storage:expr, $kind:ident($elements:ident) => $body:expr, $($dtype:ident)*) => {
        match $storage {
            $($kind::$dtype($elements) => Some($body),)*
            _ => None,
        }
    };
}

pub(crate) use with_elements;
