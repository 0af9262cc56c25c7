//! The driver's structs, with the names that `cuda.h` gives their fields.
//!
//! An array stands for a run of fields, under the name of the first.

#![allow(non_snake_case)]

use std::ffi::{c_int, c_uint};

use super::api::{DevicePtr, Stream};

macro_rules! structs {
    ($($(#[$more:meta])* struct $name:ident = $c_name:ident { $($field:ident: $ty:ty,)* })*) => {
        $(
            #[derive(Clone, Copy, Default)]
            #[repr(C)]
            $(#[$more])*
            pub(super) struct $name {
                $(pub $field: $ty,)*
            }
        )*

        /// Each struct's two names, its size, its alignment and its fields' offsets, to compare with `cuda.h`.
        #[cfg(test)]
        #[allow(clippy::type_complexity)]
        pub(super) const LAYOUTS: &[(&str, &str, [usize; 2], &[(&str, usize)])] = &[$((
            stringify!($name),
            stringify!($c_name),
            [size_of::<$name>(), align_of::<$name>()],
            &[$((stringify!($field), std::mem::offset_of!($name, $field))),*],
        )),*];
    };
}

structs! {
    // Its value is a union that may hold pointers.
    #[repr(align(8))]
    struct LaunchAttribute = CUlaunchAttribute {
        id: c_int,
        pad: [u8; 4],
        value: [c_uint; 16],
    }

    struct LaunchConfig = CUlaunchConfig {
        gridDimX: [c_uint; 3],
        blockDimX: [c_uint; 3],
        sharedMemBytes: c_uint,
        hStream: Stream,
        attrs: *mut LaunchAttribute,
        numAttrs: c_uint,
    }

    struct Copy2D = CUDA_MEMCPY2D {
        srcXInBytes: usize,
        srcY: usize,
        srcMemoryType: c_int,
        srcHost: usize,
        srcDevice: DevicePtr,
        srcArray: usize,
        srcPitch: usize,
        dstXInBytes: usize,
        dstY: usize,
        dstMemoryType: c_int,
        dstHost: usize,
        dstDevice: DevicePtr,
        dstArray: usize,
        dstPitch: usize,
        WidthInBytes: usize,
        Height: usize,
    }

    struct Copy3D = CUDA_MEMCPY3D {
        srcXInBytes: [usize; 4],
        srcMemoryType: c_int,
        srcHost: usize,
        srcDevice: DevicePtr,
        srcArray: [usize; 2],
        srcPitch: usize,
        srcHeight: usize,
        dstXInBytes: [usize; 4],
        dstMemoryType: c_int,
        dstHost: usize,
        dstDevice: DevicePtr,
        dstArray: [usize; 2],
        dstPitch: usize,
        dstHeight: usize,
        WidthInBytes: usize,
        Height: usize,
        Depth: usize,
    }

    struct ArrayDescription = CUDA_ARRAY3D_DESCRIPTOR {
        Width: [usize; 3],
        Format: c_int,
        NumChannels: c_uint,
        Flags: c_uint,
    }

    struct ResourceDescription = CUDA_RESOURCE_DESC {
        resType: c_int,
        res: [usize; 16],
        flags: c_uint,
    }

    struct TextureDescription = CUDA_TEXTURE_DESC {
        addressMode: [c_int; 3],
        filterMode: c_int,
        flags: c_uint,
        maxAnisotropy: [c_uint; 21],
    }

    struct AllocationProperties = CUmemAllocationProp {
        r#type: c_int,
        requestedHandleTypes: c_int,
        location: [c_int; 2],
        win32HandleMetaData: usize,
        allocFlags: [u8; 8],
    }

    struct DevResource = CUdevResource {
        r#type: [c_int; 24],
        sm: [c_uint; 12],
    }

    struct AccessDescription = CUmemAccessDesc {
        location: [c_int; 2],
        flags: c_int,
    }
}
