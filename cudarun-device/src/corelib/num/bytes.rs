//! Byte orders. A GPU is little-endian, as is every host that can drive one.

use crate::corelib::Methods;

macro_rules! native {
    ($ty:ident $bytes:literal) => {
        pub fn to_ne_bytes(this: $ty) -> [u8; $bytes] {
            this.to_le_bytes()
        }

        pub fn from_ne_bytes(bytes: [u8; $bytes]) -> $ty {
            $ty::from_le_bytes(bytes)
        }
    };
}

macro_rules! integers {
    ($($ty:ident $bytes:literal)*) => {$(
        impl Methods<$ty> {
            pub fn swap_bytes(this: $ty) -> $ty {
                let mut swapped = 0;
                for byte in 0..$bytes as u32 {
                    swapped |= ((this >> (8 * byte)) as u8 as $ty) << ($ty::BITS - 8 - 8 * byte);
                }
                swapped
            }

            pub fn to_le(this: $ty) -> $ty {
                this
            }

            pub fn to_be(this: $ty) -> $ty {
                this.swap_bytes()
            }

            pub fn from_le(value: $ty) -> $ty {
                value
            }

            pub fn from_be(value: $ty) -> $ty {
                value.swap_bytes()
            }

            pub fn to_le_bytes(this: $ty) -> [u8; $bytes] {
                core::array::from_fn(|byte| (this >> (8 * byte)) as u8)
            }

            pub fn to_be_bytes(this: $ty) -> [u8; $bytes] {
                this.swap_bytes().to_le_bytes()
            }

            pub fn from_le_bytes(bytes: [u8; $bytes]) -> $ty {
                (0..$bytes)
                    .fold(0, |all: $ty, byte: usize| all | (bytes[byte] as $ty) << (8 * byte))
            }

            pub fn from_be_bytes(bytes: [u8; $bytes]) -> $ty {
                $ty::from_le_bytes(bytes).swap_bytes()
            }

            native!($ty $bytes);
        }
    )*};
}

integers!(u8 1 u16 2 u32 4 u64 8 u128 16 usize 8 i8 1 i16 2 i32 4 i64 8 i128 16 isize 8);

macro_rules! floats {
    ($($ty:ident $bits:ident $bytes:literal)*) => {$(
        impl Methods<$ty> {
            pub fn to_le_bytes(this: $ty) -> [u8; $bytes] {
                this.to_bits().to_le_bytes()
            }

            pub fn to_be_bytes(this: $ty) -> [u8; $bytes] {
                this.to_bits().to_be_bytes()
            }

            pub fn from_le_bytes(bytes: [u8; $bytes]) -> $ty {
                $ty::from_bits($bits::from_le_bytes(bytes))
            }

            pub fn from_be_bytes(bytes: [u8; $bytes]) -> $ty {
                $ty::from_bits($bits::from_be_bytes(bytes))
            }

            native!($ty $bytes);
        }
    )*};
}

floats!(f32 u32 4 f64 u64 8);
