//! The settings of a context and of its kernels.

use std::ffi::c_int;

use super::PrimaryContext;
use super::api::*;
use crate::backend::{FunctionAttribute, FunctionId, Limit, Waiting};
use crate::error::Result;

impl Limit {
    fn code(self) -> c_int {
        match self {
            Self::StackBytes => CU_LIMIT_STACK_SIZE,
            Self::PrintfBytes => CU_LIMIT_PRINTF_FIFO_SIZE,
            Self::MallocBytes => CU_LIMIT_MALLOC_HEAP_SIZE,
            Self::L2FetchBytes => CU_LIMIT_MAX_L2_FETCH_GRANULARITY,
            Self::PersistingL2Bytes => CU_LIMIT_PERSISTING_L2_CACHE_SIZE,
        }
    }
}

impl PrimaryContext {
    pub fn limit(&self, limit: Limit) -> Result<usize> {
        let mut value = 0;
        enter!(self, cuCtxGetLimit(&mut value, limit.code()))?;
        Ok(value)
    }

    /// It may wait for the whole device.
    pub fn set_limit(&self, limit: Limit, value: usize) -> Result<()> {
        enter!(self, cuCtxSetLimit(limit.code(), value))
    }

    pub fn set_waiting(&self, waiting: Waiting) -> Result<()> {
        let (mut flags, mut is_active) = (0, 0);
        enter!(self, cuDevicePrimaryCtxGetState(self.device, &mut flags, &mut is_active))?;
        let scheduling = match waiting {
            Waiting::Auto => CU_CTX_SCHED_AUTO,
            Waiting::Spin => CU_CTX_SCHED_SPIN,
            Waiting::Yield => CU_CTX_SCHED_YIELD,
            Waiting::Sleep => CU_CTX_SCHED_BLOCKING_SYNC,
        };
        // Mapping is always on, and the driver refuses to be told so.
        let others = flags & !(CU_CTX_SCHED_MASK | CU_CTX_MAP_HOST);
        enter!(self, cuDevicePrimaryCtxSetFlags_v2(self.device, others | scheduling))
    }

    pub fn switch_profiler(&self, is_on: bool) -> Result<()> {
        if is_on { enter!(self, cuProfilerStart()) } else { enter!(self, cuProfilerStop()) }
    }

    pub fn kernel_attribute(&self, kernel: FunctionId, which: FunctionAttribute) -> Result<i32> {
        let mut value = 0;
        enter!(self, cuFuncGetAttribute(&mut value, which.code(), Function(kernel.0)))?;
        Ok(value)
    }

    pub fn set_kernel_attribute(
        &self,
        kernel: FunctionId,
        which: FunctionAttribute,
        value: i32,
    ) -> Result<()> {
        enter!(self, cuFuncSetAttribute(Function(kernel.0), which.code(), value))
    }
}
