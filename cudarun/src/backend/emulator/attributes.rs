//! The attributes of the GPU that the emulator poses as, less the features that it lacks. The speeds are an H100's.

use cudarun_emulator::Model;
use cudarun_emulator::limits::*;

use crate::backend::Attribute as A;

const VALUES: &[(A, u32)] = &[
    (A::MAX_THREADS_PER_BLOCK, MAX_BLOCK_THREADS),
    (A::MAX_BLOCK_DIM_X, 1024),
    (A::MAX_BLOCK_DIM_Y, 1024),
    (A::MAX_BLOCK_DIM_Z, 64),
    (A::MAX_GRID_DIM_X, i32::MAX as u32),
    (A::MAX_GRID_DIM_Y, 65535),
    (A::MAX_GRID_DIM_Z, 65535),
    (A::WARP_SIZE, 32),
    (A::MAX_SHARED_MEMORY_PER_BLOCK, STATIC_SHARED_BYTES as u32),
    (A::TOTAL_CONSTANT_MEMORY, CONSTANT_BYTES as u32),
    (A::MAX_REGISTERS_PER_BLOCK, 64 << 10),
    (A::MAX_REGISTERS_PER_MULTIPROCESSOR, 64 << 10),
    (A::MAX_PITCH, i32::MAX as u32),
    (A::MAXIMUM_SURFACE1D_WIDTH, 1 << 15),
    (A::MAXIMUM_SURFACE2D_WIDTH, 1 << 17),
    (A::MAXIMUM_SURFACE2D_HEIGHT, 1 << 16),
    (A::MAXIMUM_SURFACE3D_WIDTH, 1 << 14),
    (A::MAXIMUM_SURFACE3D_HEIGHT, 1 << 14),
    (A::MAXIMUM_SURFACE3D_DEPTH, 1 << 14),
    (A::CLOCK_RATE, 1_980_000),
    (A::MEMORY_CLOCK_RATE, 2_619_000),
    (A::GLOBAL_MEMORY_BUS_WIDTH, 5120),
    (A::L2_CACHE_SIZE, 50 << 20),
    (A::SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 2),
    (A::CONCURRENT_KERNELS, 1),
    (A::UNIFIED_ADDRESSING, 1),
    (A::STREAM_PRIORITIES_SUPPORTED, 1),
    (A::GLOBAL_L1_CACHE_SUPPORTED, 1),
    (A::LOCAL_L1_CACHE_SUPPORTED, 1),
    (A::MEMORY_POOLS_SUPPORTED, 1),
    (A::CAN_MAP_HOST_MEMORY, 1),
    (A::HOST_REGISTER_SUPPORTED, 1),
    (A::MANAGED_MEMORY, 1),
    (A::CONCURRENT_MANAGED_ACCESS, 1),
    (A::COOPERATIVE_LAUNCH, 1),
    (A::VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 1),
];

pub(super) fn value(attribute: A, model: Model) -> i32 {
    let own = [
        (A::COMPUTE_CAPABILITY_MAJOR, model.capability.0),
        (A::COMPUTE_CAPABILITY_MINOR, model.capability.1),
        (A::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, model.shared_bytes),
        (A::MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, model.shared_bytes + model.reserved_bytes),
        (A::RESERVED_SHARED_MEMORY_PER_BLOCK, model.reserved_bytes),
        (A::CLUSTER_LAUNCH, model.has_clusters().into()),
        (A::MULTIPROCESSOR_COUNT, model.multiprocessors),
        (A::MAX_THREADS_PER_MULTIPROCESSOR, model.resident_threads),
        (A::MAX_BLOCKS_PER_MULTIPROCESSOR, model.resident_blocks),
    ];
    own.iter().chain(VALUES).find(|known| known.0 == attribute).map_or(0, |known| known.1 as i32)
}
