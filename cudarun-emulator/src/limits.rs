//! The sizes that the emulator stops at. docs/emulator.md lists them for users.

/// The threads of one block.
pub const MAX_BLOCK_THREADS: u32 = 1024;
/// The blocks of one cluster, unless its kernel is allowed more.
pub const PORTABLE_CLUSTER_BLOCKS: u32 = 8;
/// The blocks of one cluster.
pub const MAX_CLUSTER_BLOCKS: u32 = 16;
/// The shared memory that a kernel may declare.
pub const STATIC_SHARED_BYTES: u64 = 48 << 10;
/// The shared memory that CUDA keeps for itself in each block.
pub const RESERVED_SHARED_BYTES: u64 = 1024;
/// A module's `.const` variables.
pub const CONSTANT_BYTES: u64 = 64 << 10;

/// A kernel's parameters.
pub(crate) const PARAM_BYTES: u64 = 32764;
/// A thread's local memory, over all its open calls.
pub(crate) const STACK_BYTES: u32 = 512 << 10;
/// What one call may take of that with `alloca`.
pub(crate) const ALLOCA_BYTES: u64 = 8 << 10;
pub(crate) const CALL_DEPTH: u32 = 1024;
/// The registers that a thread uses, over all its open calls.
pub(crate) const REGISTERS: u32 = 1 << 17;
/// A module's decoded instructions.
pub(crate) const INSTRUCTIONS: usize = 1 << 22;

/// The host memory that one core's waiting blocks may hold before it stops starting more.
pub(crate) const WAITING_BYTES: usize = 1 << 30;
/// What one launch may print. A GPU's buffer has the same size.
pub(crate) const PRINTED_BYTES: usize = 1 << 20;
/// What kernels may take with `malloc`, as on a GPU.
pub(crate) const HEAP_BYTES: u64 = 8 << 20;
/// The work that may be queued before the oldest has to run.
pub(crate) const QUEUED_WORK: usize = 4096;
