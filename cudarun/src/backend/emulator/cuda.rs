//! The calls that only CUDA has, each as one or two of the emulator's.

use cudarun_emulator::tensor_map;

use super::{Emulator, to_error};
use crate::backend::{
    Address, Cuda, EncodedMap, FunctionAttribute, FunctionId, HostKind, MapLayout, Mapping,
    ModuleId, Shape, StreamId,
};
use crate::error::{Error, ErrorKind, Result};

impl Cuda for Emulator {
    fn enable_peer(&self, _number: usize) -> Result<bool> {
        Ok(true)
    }

    fn has_ordered_memory(&self) -> bool {
        true
    }

    fn allocate_on(&self, stream: StreamId, bytes: usize) -> Result<Address> {
        self.0.allocate_on(stream.0, bytes).map_err(to_error)
    }

    fn free_on(&self, stream: StreamId, address: Address) -> Result<()> {
        self.0.free_on(stream.0, address);
        Ok(())
    }

    fn allocate_managed(&self, bytes: usize) -> Result<Mapping> {
        self.map(HostKind::Managed, bytes)
    }

    fn load_ptx(&self, texts: &[&str]) -> Result<ModuleId> {
        self.0.load_module(texts).map(ModuleId).map_err(to_error)
    }

    fn load_binary(&self, _image: &[u8]) -> Result<ModuleId> {
        Err(Error::new(
            ErrorKind::Unsupported,
            "the emulator runs PTX, not machine code; give it the PTX",
        ))
    }

    fn unload_module(&self, module: ModuleId) -> Result<()> {
        self.0.unload_module(module.0);
        Ok(())
    }

    fn variable(&self, module: ModuleId, symbol: &str) -> Result<Option<Address>> {
        Ok(self.0.variable(module.0, symbol))
    }

    fn resident_clusters(
        &self,
        function: FunctionId,
        shape: &Shape,
        blocks: [u32; 3],
    ) -> Result<u32> {
        self.count_clusters(function, shape, blocks)
    }

    fn emulated_attribute(&self, function: FunctionId, which: FunctionAttribute) -> Option<i32> {
        self.cluster_attribute(function, which)
    }

    fn set_emulated_attribute(&self, function: FunctionId, which: FunctionAttribute, value: i32) {
        if which == FunctionAttribute::NON_PORTABLE_CLUSTER_SIZE_ALLOWED {
            self.0.allow_large_clusters(function.0, value != 0);
        }
    }

    fn allow_shared_bytes(&self, _function: FunctionId, _bytes: u32) -> Result<()> {
        Ok(())
    }

    fn encode_tensor_map(&self, layout: &MapLayout) -> Result<EncodedMap> {
        let rank = usize::from(layout.rank);
        let tiled = tensor_map::Tiled {
            data_type: layout.data_type.into(),
            address: layout.address,
            dimensions: &layout.sizes[..rank],
            strides: &layout.strides[..rank - 1],
            box_dimensions: &layout.window[..rank],
            element_strides: &layout.window.map(|_| 1)[..rank],
            swizzle: layout.swizzle.into(),
            l2_promotion: MapLayout::L2_PROMOTION.into(),
            ..Default::default()
        };
        tensor_map::encode_tiled(&tiled).map_err(to_error)
    }
}
