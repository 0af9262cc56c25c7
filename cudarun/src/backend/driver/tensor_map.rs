//! Has the driver encode a tensor map.

use std::ffi::c_void;

use cudarun_ptx::tiles::{MAP_BYTES, MAX_RANK};

use super::api::*;
use crate::backend::{EncodedMap, MapLayout};
use crate::error::Result;

impl super::PrimaryContext {
    pub(super) fn encode_tiled(&self, layout: &MapLayout) -> Result<EncodedMap> {
        let mut map = TensorMap([0; MAP_BYTES]);
        queue!(
            self,
            cuTensorMapEncodeTiled(
                &mut map,
                layout.data_type.into(),
                layout.rank.into(),
                layout.address as *mut c_void,
                layout.sizes.as_ptr(),
                layout.strides.as_ptr(),
                layout.window.as_ptr(),
                [1; MAX_RANK].as_ptr(),
                CU_TENSOR_MAP_INTERLEAVE_NONE,
                layout.swizzle.into(),
                MapLayout::L2_PROMOTION.into(),
                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE
            )
        )?;
        Ok(map.0)
    }
}
