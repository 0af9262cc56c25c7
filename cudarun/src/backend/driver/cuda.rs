//! The calls that only CUDA has, each as one or two of the driver's.

use std::ffi::c_int;

use super::api::*;
use super::jit::c_string;
use super::status::Status;
use crate::backend::{
    Address, Attribute, Backend, Cuda, EncodedMap, FunctionId, HostKind, MapLayout, Mapping,
    ModuleId, Shape, StreamId,
};
use crate::error::Result;

impl Cuda for super::PrimaryContext {
    fn enable_peer(&self, number: usize) -> Result<bool> {
        self.reach(number)
    }

    fn has_ordered_memory(&self) -> bool {
        self.functions.cuMemAllocAsync.is_some()
            && self.functions.cuMemFreeAsync.is_some()
            && self.attribute(Attribute::MEMORY_POOLS_SUPPORTED).is_ok_and(|value| value != 0)
    }

    fn allocate_on(&self, stream: StreamId, bytes: usize) -> Result<Address> {
        let mut address = 0;
        enter!(self, cuMemAllocAsync(&mut address, bytes, Stream(stream.0)))?;
        Ok(address)
    }

    fn free_on(&self, stream: StreamId, address: Address) -> Result<()> {
        enter!(self, cuMemFreeAsync(address, Stream(stream.0)))
    }

    fn allocate_managed(&self, bytes: usize) -> Result<Mapping> {
        let mut address = 0;
        enter!(self, cuMemAllocManaged(&mut address, bytes, CU_MEM_ATTACH_GLOBAL))?;
        Ok(Mapping { kind: HostKind::Managed, address, host: Some(address as usize) })
    }

    fn load_ptx(&self, texts: &[&str]) -> Result<ModuleId> {
        self.load_texts(texts, None)
    }

    fn load_binary(&self, image: &[u8]) -> Result<ModuleId> {
        // The driver reads its headers as structs.
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let aligned: Vec<u64> = image.chunks(8).map(word).collect();
        // SAFETY: the caller passes a whole cubin or fatbin.
        unsafe { self.load_image(aligned.as_ptr().cast(), None) }
    }

    fn unload_module(&self, module: ModuleId) -> Result<()> {
        enter!(self, cuModuleUnload(Module(module.0)))
    }

    fn variable(&self, module: ModuleId, symbol: &str) -> Result<Option<Address>> {
        let (symbol, mut address, mut bytes) = (c_string(symbol)?, 0, 0);
        let status = enter!(
            self,
            try_call!(cuModuleGetGlobal_v2(
                &mut address,
                &mut bytes,
                Module(module.0),
                symbol.as_ptr()
            ))
        )?;
        Ok(self.answer("cuModuleGetGlobal", status, Status::NOT_FOUND)?.then_some(address))
    }

    fn resident_clusters(
        &self,
        function: FunctionId,
        shape: &Shape,
        blocks: [u32; 3],
    ) -> Result<u32> {
        self.count_clusters(function, shape, blocks)
    }

    fn allow_shared_bytes(&self, function: FunctionId, bytes: u32) -> Result<()> {
        let attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        enter!(self, cuFuncSetAttribute(Function(function.0), attribute, bytes as c_int))
    }

    fn encode_tensor_map(&self, layout: &MapLayout) -> Result<EncodedMap> {
        self.encode_tiled(layout)
    }
}
