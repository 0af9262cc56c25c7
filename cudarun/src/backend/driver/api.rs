//! The driver's functions and constants, as `cuda.h` declares them.
//!
//! Each function is looked up under the exact symbol of the version declared here. The driver keeps
//! every exported symbol's signature for good, which `cuGetProcAddress`'s plain names do not.

#![allow(non_snake_case)]

use std::ffi::{c_char, c_int, c_uint, c_ulonglong, c_void};

use libloading::Library;

use super::status::Status;
use super::structs::{
    AccessDescription, AllocationProperties, ArrayDescription, Copy2D, Copy3D, DevResource,
    LaunchConfig, ResourceDescription, TextureDescription,
};

pub(super) type Device = c_int;
pub(super) type DevicePtr = u64;

macro_rules! handles {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Default, PartialEq, Eq)]
        #[repr(transparent)]
        pub(super) struct $name(pub usize);
    )*};
}

// The driver's pointers are never followed here, and as integers they are `Send` and `Sync`.
handles!(
    Array,
    Context,
    Stream,
    Event,
    Module,
    Function,
    LinkState,
    MemoryPool,
    MemGenericAllocationHandle,
    Graph,
    GraphExec,
    GraphNode,
    GreenCtx,
    DevResourceDesc
);

/// CUDA 12 wants it aligned to 64 bytes, and CUDA 13 to 128.
#[repr(C, align(128))]
pub(super) struct TensorMap(pub crate::backend::EncodedMap);

#[repr(C)]
pub(super) struct Uuid(pub [u8; 16]);

#[repr(C)]
pub(super) struct IpcMemHandle(pub [u8; CU_IPC_HANDLE_SIZE]);

#[repr(C)]
pub(super) struct IpcEventHandle(pub [u8; CU_IPC_HANDLE_SIZE]);

type TexObject = u64;
type SurfObject = u64;
/// It is only ever null.
type ResourceView = c_void;

// C enums.
type Limit = c_int;
type MemAdvise = c_int;
type GranularityKind = c_int;
type DeviceAttribute = c_int;
type FunctionAttribute = c_int;
type DevResourceType = c_int;
type PointerAttribute = c_int;
type StreamCaptureStatus = c_int;
type JitOption = c_int;
type JitInputType = c_int;
pub(super) type StreamCaptureMode = c_int;
type GraphExecUpdateResult = c_int;
type TensorMapDataType = c_int;
type TensorMapInterleave = c_int;
type TensorMapSwizzle = c_int;
type TensorMapL2promotion = c_int;
type TensorMapFloatOOBfill = c_int;

type SharedSizeFn = Option<unsafe extern "system" fn(c_int) -> usize>;

macro_rules! functions {
    ($(fn $symbol:ident($($arg:ident: $ty:ty),*);)*) => {
        /// `None` marks a function that this driver lacks.
        pub(super) struct Functions {
            $(pub $symbol: Option<unsafe extern "system" fn($($arg: $ty),*) -> Status>,)*
        }

        impl Functions {
            /// # Safety
            ///
            /// `library` is a CUDA driver, and stays loaded while the result is in use.
            pub unsafe fn bind(library: &Library) -> Self {
                Self {$(
                    // SAFETY: the field's type is the signature that `cuda.h` gives this symbol.
                    $symbol: unsafe { crate::dylib::function(library, stringify!($symbol)) },
                )*}
            }
        }

        /// Each symbol with its parameters' types, to compare with `cuda.h`.
        #[cfg(test)]
        pub(super) const SIGNATURES: &[(&str, &[&str])] =
            &[$((stringify!($symbol), &[$(stringify!($ty)),*])),*];
    };
}

functions! {
    fn cuInit(flags: c_uint);
    fn cuDriverGetVersion(version: *mut c_int);
    fn cuGetErrorName(status: Status, name: *mut *const c_char);
    fn cuGetErrorString(status: Status, message: *mut *const c_char);

    fn cuDeviceGetCount(count: *mut c_int);
    fn cuDeviceGet(device: *mut Device, ordinal: c_int);
    fn cuDeviceGetName(name: *mut c_char, capacity: c_int, device: Device);
    fn cuDeviceGetAttribute(value: *mut c_int, attribute: DeviceAttribute, device: Device);
    fn cuDevicePrimaryCtxRetain(context: *mut Context, device: Device);
    fn cuDevicePrimaryCtxGetState(device: Device, flags: *mut c_uint, is_active: *mut c_int);
    fn cuDevicePrimaryCtxSetFlags_v2(device: Device, flags: c_uint);
    fn cuDeviceGetUuid_v2(uuid: *mut Uuid, device: Device);
    fn cuDeviceGetPCIBusId(text: *mut c_char, capacity: c_int, device: Device);
    fn cuDeviceCanAccessPeer(can: *mut c_int, device: Device, peer: Device);
    fn cuDeviceGetDefaultMemPool(pool: *mut MemoryPool, device: Device);
    fn cuDeviceGetMemPool(pool: *mut MemoryPool, device: Device);

    fn cuCtxEnablePeerAccess(peer: Context, flags: c_uint);
    fn cuCtxGetCurrent(context: *mut Context);
    fn cuCtxSetCurrent(context: Context);
    fn cuCtxGetDevice(device: *mut Device);
    fn cuCtxGetStreamPriorityRange(least: *mut c_int, greatest: *mut c_int);
    fn cuCtxGetLimit(value: *mut usize, limit: Limit);
    fn cuCtxSetLimit(limit: Limit, value: usize);
    fn cuProfilerStart();
    fn cuProfilerStop();

    fn cuDeviceGetDevResource(device: Device, resource: *mut DevResource, kind: DevResourceType);
    fn cuDevResourceGenerateDesc(description: *mut DevResourceDesc, resources: *mut DevResource, count: c_uint);
    fn cuGreenCtxCreate(green: *mut GreenCtx, description: DevResourceDesc, device: Device, flags: c_uint);
    fn cuCtxFromGreenCtx(context: *mut Context, green: GreenCtx);

    fn cuStreamCreateWithPriority(stream: *mut Stream, flags: c_uint, priority: c_int);
    fn cuStreamDestroy_v2(stream: Stream);
    fn cuStreamSynchronize(stream: Stream);
    fn cuStreamGetCtx(stream: Stream, context: *mut Context);
    fn cuStreamGetPriority(stream: Stream, priority: *mut c_int);
    fn cuStreamQuery(stream: Stream);
    fn cuStreamWaitEvent(stream: Stream, event: Event, flags: c_uint);

    fn cuEventCreate(event: *mut Event, flags: c_uint);
    fn cuEventDestroy_v2(event: Event);
    fn cuEventRecord(event: Event, stream: Stream);
    fn cuEventSynchronize(event: Event);
    fn cuEventQuery(event: Event);
    fn cuEventElapsedTime(milliseconds: *mut f32, start: Event, end: Event);

    fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    fn cuMemAlloc_v2(address: *mut DevicePtr, bytes: usize);
    fn cuMemFree_v2(address: DevicePtr);
    fn cuMemAllocAsync(address: *mut DevicePtr, bytes: usize, stream: Stream);
    fn cuMemFreeAsync(address: DevicePtr, stream: Stream);
    fn cuMemPoolSetAccess(pool: MemoryPool, access: *const AccessDescription, count: usize);
    fn cuMemAllocManaged(address: *mut DevicePtr, bytes: usize, flags: c_uint);
    fn cuMemHostAlloc(host: *mut *mut c_void, bytes: usize, flags: c_uint);
    fn cuMemFreeHost(host: *mut c_void);
    fn cuMemHostRegister_v2(host: *mut c_void, bytes: usize, flags: c_uint);
    fn cuMemHostUnregister(host: *mut c_void);
    fn cuMemHostGetDevicePointer_v2(address: *mut DevicePtr, host: *mut c_void, flags: c_uint);
    fn cuPointerGetAttribute(value: *mut c_void, attribute: PointerAttribute, address: DevicePtr);
    fn cuPointerGetAttributes(
        count: c_uint, attributes: *mut PointerAttribute, values: *mut *mut c_void, address: DevicePtr
    );
    fn cuMemPrefetchAsync(address: DevicePtr, bytes: usize, to: Device, stream: Stream);
    fn cuMemAdvise(address: DevicePtr, bytes: usize, advice: MemAdvise, device: Device);
    fn cuMemcpyHtoDAsync_v2(to: DevicePtr, from: *const c_void, bytes: usize, stream: Stream);
    fn cuMemcpyDtoHAsync_v2(to: *mut c_void, from: DevicePtr, bytes: usize, stream: Stream);
    fn cuMemcpyAsync(to: DevicePtr, from: DevicePtr, bytes: usize, stream: Stream);
    fn cuMemcpyPeerAsync(
        to: DevicePtr, to_context: Context, from: DevicePtr, from_context: Context, bytes: usize, stream: Stream
    );
    fn cuMemcpy2DAsync_v2(copy: *const Copy2D, stream: Stream);
    fn cuMemcpy3DAsync_v2(copy: *const Copy3D, stream: Stream);
    fn cuMemsetD8Async(to: DevicePtr, value: u8, count: usize, stream: Stream);
    fn cuMemsetD16Async(to: DevicePtr, value: u16, count: usize, stream: Stream);
    fn cuMemsetD32Async(to: DevicePtr, value: c_uint, count: usize, stream: Stream);

    fn cuMemGetAllocationGranularity(bytes: *mut usize, memory: *const AllocationProperties, kind: GranularityKind);
    fn cuMemAddressReserve(start: *mut DevicePtr, bytes: usize, align: usize, hint: DevicePtr, flags: c_ulonglong);
    fn cuMemAddressFree(start: DevicePtr, bytes: usize);
    fn cuMemCreate(
        handle: *mut MemGenericAllocationHandle, bytes: usize, memory: *const AllocationProperties, flags: c_ulonglong
    );
    fn cuMemRelease(handle: MemGenericAllocationHandle);
    fn cuMemMap(at: DevicePtr, bytes: usize, offset: usize, handle: MemGenericAllocationHandle, flags: c_ulonglong);
    fn cuMemUnmap(at: DevicePtr, bytes: usize);
    fn cuMemSetAccess(at: DevicePtr, bytes: usize, access: *const AccessDescription, count: usize);

    fn cuIpcGetMemHandle(handle: *mut IpcMemHandle, address: DevicePtr);
    fn cuIpcOpenMemHandle_v2(address: *mut DevicePtr, handle: IpcMemHandle, flags: c_uint);
    fn cuIpcCloseMemHandle(address: DevicePtr);
    fn cuIpcGetEventHandle(handle: *mut IpcEventHandle, event: Event);
    fn cuIpcOpenEventHandle(event: *mut Event, handle: IpcEventHandle);

    fn cuArray3DCreate_v2(array: *mut Array, description: *const ArrayDescription);
    fn cuArrayDestroy(array: Array);
    fn cuTexObjectCreate(
        texture: *mut TexObject, resource: *const ResourceDescription,
        sampler: *const TextureDescription, view: *const ResourceView
    );
    fn cuTexObjectDestroy(texture: TexObject);
    fn cuSurfObjectCreate(surface: *mut SurfObject, resource: *const ResourceDescription);
    fn cuSurfObjectDestroy(surface: SurfObject);

    fn cuModuleLoadDataEx(
        module: *mut Module, image: *const c_void,
        count: c_uint, options: *mut JitOption, values: *mut *mut c_void
    );
    fn cuModuleUnload(module: Module);
    fn cuModuleGetGlobal_v2(address: *mut DevicePtr, bytes: *mut usize, module: Module, name: *const c_char);
    fn cuLinkCreate_v2(count: c_uint, options: *mut JitOption, values: *mut *mut c_void, link: *mut LinkState);
    fn cuLinkAddData_v2(
        link: LinkState, kind: JitInputType, data: *mut c_void, bytes: usize, name: *const c_char,
        count: c_uint, options: *mut JitOption, values: *mut *mut c_void
    );
    fn cuLinkComplete(link: LinkState, cubin: *mut *mut c_void, bytes: *mut usize);
    fn cuLinkDestroy(link: LinkState);
    fn cuModuleGetFunction(function: *mut Function, module: Module, name: *const c_char);
    fn cuFuncGetAttribute(value: *mut c_int, attribute: FunctionAttribute, function: Function);
    fn cuFuncSetAttribute(function: Function, attribute: FunctionAttribute, value: c_int);
    fn cuOccupancyMaxPotentialBlockSize(
        min_grid: *mut c_int, block: *mut c_int, function: Function,
        shared_for_block: SharedSizeFn, shared_bytes: usize, limit: c_int
    );
    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: *mut c_int, function: Function, threads: c_int, shared_bytes: usize
    );
    fn cuOccupancyMaxActiveClusters(clusters: *mut c_int, function: Function, config: *const LaunchConfig);
    fn cuLaunchKernel(
        function: Function,
        grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
        block_x: c_uint, block_y: c_uint, block_z: c_uint,
        shared_bytes: c_uint, stream: Stream, arguments: *mut *mut c_void, extra: *mut *mut c_void
    );
    fn cuLaunchCooperativeKernel(
        function: Function,
        grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
        block_x: c_uint, block_y: c_uint, block_z: c_uint,
        shared_bytes: c_uint, stream: Stream, arguments: *mut *mut c_void
    );
    fn cuLaunchKernelEx(
        config: *const LaunchConfig, function: Function,
        arguments: *mut *mut c_void, extra: *mut *mut c_void
    );
    fn cuTensorMapEncodeTiled(
        map: *mut TensorMap, data_type: TensorMapDataType, rank: c_uint, address: *mut c_void,
        sizes: *const u64, strides: *const u64, window: *const c_uint, steps: *const c_uint,
        interleave: TensorMapInterleave, swizzle: TensorMapSwizzle, promotion: TensorMapL2promotion,
        fill: TensorMapFloatOOBfill
    );

    fn cuThreadExchangeStreamCaptureMode(mode: *mut StreamCaptureMode);
    fn cuStreamBeginCapture_v2(stream: Stream, mode: StreamCaptureMode);
    fn cuStreamIsCapturing(stream: Stream, status: *mut StreamCaptureStatus);
    fn cuStreamGetCaptureInfo_v2(
        stream: Stream, status: *mut StreamCaptureStatus, id: *mut u64, graph: *mut Graph,
        nodes: *mut *const GraphNode, count: *mut usize
    );
    fn cuStreamUpdateCaptureDependencies(stream: Stream, nodes: *mut GraphNode, count: usize, flags: c_uint);
    fn cuEventRecordWithFlags(event: Event, stream: Stream, flags: c_uint);
    fn cuStreamEndCapture(stream: Stream, graph: *mut Graph);
    fn cuGraphDestroy(graph: Graph);
    fn cuGraphInstantiateWithFlags(exec: *mut GraphExec, graph: Graph, flags: c_ulonglong);
    fn cuGraphExecUpdate(
        exec: GraphExec, graph: Graph, culprit: *mut GraphNode, reason: *mut GraphExecUpdateResult
    );
    fn cuGraphUpload(exec: GraphExec, stream: Stream);
    fn cuGraphLaunch(exec: GraphExec, stream: Stream);
    fn cuGraphExecDestroy(exec: GraphExec);
}

macro_rules! constants {
    ($($name:ident: $ty:ident = $value:literal;)*) => {
        $(pub(super) const $name: $ty = $value;)*

        #[cfg(test)]
        pub(super) const CONSTANTS: &[(&str, i64)] = &[$((stringify!($name), $value)),*];
    };
}

constants! {
    CU_STREAM_NON_BLOCKING: c_uint = 1;
    CU_EVENT_DEFAULT: c_uint = 0;
    CU_EVENT_BLOCKING_SYNC: c_uint = 1;
    CU_EVENT_DISABLE_TIMING: c_uint = 2;
    CU_EVENT_INTERPROCESS: c_uint = 4;
    CU_STREAM_CAPTURE_MODE_RELAXED: StreamCaptureMode = 2;
    CU_STREAM_SET_CAPTURE_DEPENDENCIES: c_uint = 1;
    CU_EVENT_RECORD_EXTERNAL: c_uint = 1;
    CU_MEMHOSTALLOC_PORTABLE: c_uint = 1;
    CU_MEMHOSTALLOC_DEVICEMAP: c_uint = 2;
    CU_MEMHOSTREGISTER_PORTABLE: c_uint = 1;
    CU_MEMHOSTREGISTER_DEVICEMAP: c_uint = 2;
    CU_MEM_ATTACH_GLOBAL: c_uint = 1;
    CU_POINTER_ATTRIBUTE_DEVICE_POINTER: PointerAttribute = 3;
    CU_POINTER_ATTRIBUTE_HOST_POINTER: PointerAttribute = 4;
    CU_POINTER_ATTRIBUTE_IS_MANAGED: PointerAttribute = 8;
    CU_POINTER_ATTRIBUTE_MEMORY_TYPE: PointerAttribute = 2;
    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: PointerAttribute = 9;
    CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: PointerAttribute = 11;
    CU_POINTER_ATTRIBUTE_RANGE_SIZE: PointerAttribute = 12;
    CU_DEVICE_CPU: Device = -1;
    CU_MEM_ADVISE_SET_READ_MOSTLY: MemAdvise = 1;
    CU_MEM_ADVISE_UNSET_READ_MOSTLY: MemAdvise = 2;
    CU_MEM_ADVISE_SET_PREFERRED_LOCATION: MemAdvise = 3;
    CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION: MemAdvise = 4;
    CU_MEM_ADVISE_SET_ACCESSED_BY: MemAdvise = 5;
    CU_MEM_ADVISE_UNSET_ACCESSED_BY: MemAdvise = 6;
    CU_MEM_ALLOCATION_TYPE_PINNED: c_int = 1;
    CU_MEM_ALLOC_GRANULARITY_RECOMMENDED: GranularityKind = 1;
    CU_IPC_HANDLE_SIZE: usize = 64;
    CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS: c_uint = 1;
    CU_LIMIT_STACK_SIZE: Limit = 0;
    CU_LIMIT_PRINTF_FIFO_SIZE: Limit = 1;
    CU_LIMIT_MALLOC_HEAP_SIZE: Limit = 2;
    CU_LIMIT_MAX_L2_FETCH_GRANULARITY: Limit = 5;
    CU_LIMIT_PERSISTING_L2_CACHE_SIZE: Limit = 6;
    CU_CTX_SCHED_AUTO: c_uint = 0;
    CU_CTX_SCHED_SPIN: c_uint = 1;
    CU_CTX_SCHED_YIELD: c_uint = 2;
    CU_CTX_SCHED_BLOCKING_SYNC: c_uint = 4;
    CU_CTX_SCHED_MASK: c_uint = 7;
    CU_CTX_MAP_HOST: c_uint = 8;
    CU_DEV_RESOURCE_TYPE_SM: DevResourceType = 1;
    CU_GREEN_CTX_DEFAULT_STREAM: c_uint = 1;
    CU_MEMORYTYPE_HOST: c_int = 1;
    CU_MEMORYTYPE_UNIFIED: c_int = 4;
    CU_MEMORYTYPE_ARRAY: c_int = 3;
    CU_AD_FORMAT_UNSIGNED_INT8: c_int = 0x1;
    CU_AD_FORMAT_UNSIGNED_INT16: c_int = 0x2;
    CU_AD_FORMAT_UNSIGNED_INT32: c_int = 0x3;
    CU_AD_FORMAT_SIGNED_INT8: c_int = 0x8;
    CU_AD_FORMAT_SIGNED_INT16: c_int = 0x9;
    CU_AD_FORMAT_SIGNED_INT32: c_int = 0xa;
    CU_AD_FORMAT_HALF: c_int = 0x10;
    CU_AD_FORMAT_FLOAT: c_int = 0x20;
    CUDA_ARRAY3D_SURFACE_LDST: c_uint = 2;
    CU_RESOURCE_TYPE_ARRAY: c_int = 0;
    CU_TR_ADDRESS_MODE_WRAP: c_int = 0;
    CU_TR_ADDRESS_MODE_CLAMP: c_int = 1;
    CU_TR_ADDRESS_MODE_MIRROR: c_int = 2;
    CU_TR_ADDRESS_MODE_BORDER: c_int = 3;
    CU_TR_FILTER_MODE_POINT: c_int = 0;
    CU_TR_FILTER_MODE_LINEAR: c_int = 1;
    CU_TRSF_READ_AS_INTEGER: c_uint = 1;
    CU_TRSF_NORMALIZED_COORDINATES: c_uint = 2;
    CU_MEM_LOCATION_TYPE_DEVICE: c_int = 1;
    CU_MEM_ACCESS_FLAGS_PROT_READWRITE: c_int = 3;
    CU_LAUNCH_ATTRIBUTE_COOPERATIVE: c_int = 2;
    CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION: c_int = 4;
    CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION: c_int = 6;
    CU_JIT_MAX_REGISTERS: JitOption = 0;
    CU_JIT_ERROR_LOG_BUFFER: JitOption = 5;
    CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: JitOption = 6;
    CU_JIT_INPUT_PTX: JitInputType = 1;
    CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: FunctionAttribute = 0;
    CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: FunctionAttribute = 1;
    CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: FunctionAttribute = 3;
    CU_FUNC_ATTRIBUTE_NUM_REGS: FunctionAttribute = 4;
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: FunctionAttribute = 8;
    CU_TENSOR_MAP_INTERLEAVE_NONE: TensorMapInterleave = 0;
    CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE: TensorMapFloatOOBfill = 0;
}
