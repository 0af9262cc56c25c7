//! CUDA's arrays, texture objects and surface objects.

use std::ptr;

use super::PrimaryContext;
use super::api::*;
use super::structs::{ArrayDescription, Copy3D, ResourceDescription, TextureDescription};
use crate::backend::{
    AddressMode, ArrayCopy, ArrayId, ArrayLayout, ChannelClass, Filter, Images, Sampling, StreamId,
};
use crate::error::Result;

impl Images for PrimaryContext {
    fn create_array(&self, layout: &ArrayLayout) -> Result<ArrayId> {
        let description = ArrayDescription {
            // A size of 0 tells the driver that there is no such axis.
            Width: [0, 1, 2].map(|axis| if axis < layout.rank { layout.sizes[axis] } else { 0 }),
            Format: match (layout.class, layout.channel_bytes) {
                (ChannelClass::Unsigned, 1) => CU_AD_FORMAT_UNSIGNED_INT8,
                (ChannelClass::Unsigned, 2) => CU_AD_FORMAT_UNSIGNED_INT16,
                (ChannelClass::Unsigned, _) => CU_AD_FORMAT_UNSIGNED_INT32,
                (ChannelClass::Signed, 1) => CU_AD_FORMAT_SIGNED_INT8,
                (ChannelClass::Signed, 2) => CU_AD_FORMAT_SIGNED_INT16,
                (ChannelClass::Signed, _) => CU_AD_FORMAT_SIGNED_INT32,
                (ChannelClass::Float, 2) => CU_AD_FORMAT_HALF,
                (ChannelClass::Float, _) => CU_AD_FORMAT_FLOAT,
            },
            NumChannels: layout.channels as u32,
            Flags: CUDA_ARRAY3D_SURFACE_LDST,
        };
        let mut array = Array::default();
        enter!(self, cuArray3DCreate_v2(&mut array, &description))?;
        Ok(ArrayId(array.0 as u64))
    }

    fn destroy_array(&self, array: ArrayId) -> Result<()> {
        enter!(self, cuArrayDestroy(Array(array.0 as usize)))
    }

    fn create_object(
        &self,
        (array, _): (ArrayId, &ArrayLayout),
        sampling: Option<Sampling>,
    ) -> Result<u64> {
        let mut resource =
            ResourceDescription { resType: CU_RESOURCE_TYPE_ARRAY, ..Default::default() };
        resource.res[0] = array.0 as usize;
        let mut handle = 0;
        match sampling.map(describe) {
            Some(it) => enter!(self, cuTexObjectCreate(&mut handle, &resource, &it, ptr::null()))?,
            None => enter!(self, cuSurfObjectCreate(&mut handle, &resource))?,
        }
        Ok(handle)
    }

    fn destroy_object(&self, handle: u64, sampling: Option<Sampling>) -> Result<()> {
        match sampling {
            Some(_) => enter!(self, cuTexObjectDestroy(handle)),
            None => enter!(self, cuSurfObjectDestroy(handle)),
        }
    }

    fn copy_texels(
        &self,
        stream: StreamId,
        (array, layout): (ArrayId, &ArrayLayout),
        copy: &ArrayCopy,
    ) -> Result<()> {
        let ([x, y, z], [width, height, depth]) = (copy.corner, copy.sizes);
        let (corner, array) = ([x * layout.texel_bytes(), y, z, 0], [array.0 as usize, 0]);
        let block = Copy3D {
            WidthInBytes: width * layout.texel_bytes(),
            Height: height,
            Depth: depth,
            ..Copy3D::default()
        };
        let description = match copy.is_to_array {
            true => Copy3D {
                srcMemoryType: CU_MEMORYTYPE_UNIFIED,
                srcDevice: copy.memory,
                srcPitch: copy.pitch,
                srcHeight: copy.layer_rows,
                dstXInBytes: corner,
                dstMemoryType: CU_MEMORYTYPE_ARRAY,
                dstArray: array,
                ..block
            },
            false => Copy3D {
                srcXInBytes: corner,
                srcMemoryType: CU_MEMORYTYPE_ARRAY,
                srcArray: array,
                dstMemoryType: CU_MEMORYTYPE_UNIFIED,
                dstDevice: copy.memory,
                dstPitch: copy.pitch,
                dstHeight: copy.layer_rows,
                ..block
            },
        };
        queue!(self, cuMemcpy3DAsync_v2(&description, Stream(stream.0)))
    }
}

fn describe(sampling: Sampling) -> TextureDescription {
    let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
    TextureDescription {
        addressMode: sampling.modes.map(|mode| match mode {
            AddressMode::Clamp => CU_TR_ADDRESS_MODE_CLAMP,
            AddressMode::Border => CU_TR_ADDRESS_MODE_BORDER,
            AddressMode::Wrap => CU_TR_ADDRESS_MODE_WRAP,
            AddressMode::Mirror => CU_TR_ADDRESS_MODE_MIRROR,
        }),
        filterMode: match sampling.filter {
            Filter::Nearest => CU_TR_FILTER_MODE_POINT,
            Filter::Linear => CU_TR_FILTER_MODE_LINEAR,
        },
        flags: flag(!sampling.promotes, CU_TRSF_READ_AS_INTEGER)
            | flag(sampling.is_normalized, CU_TRSF_NORMALIZED_COORDINATES),
        ..Default::default()
    }
}
