//! The public names of CUDA's smaller enums.

use std::fmt;

/// How managed memory is going to be used, for [`Stream::advise`](crate::Stream::advise). "The device" is the stream's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "CUmem_advise")]
pub enum Advice {
    /// Each side that reads a page keeps a copy of it, and a write is slow.
    ReadMostly,
    /// Pages stay on the device where they can.
    PreferDevice,
    /// Pages stay on the host where they can, and kernels reach them over the bus.
    PreferHost,
    /// The device keeps the pages mapped wherever they are, so that it takes no page faults.
    AccessedByDevice,
    /// The same for the host.
    AccessedByHost,
}

/// Where some memory is. See [`Gpu::pointer_info`](crate::Gpu::pointer_info).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemoryKind {
    /// On a device.
    Device,
    /// On the host, pinned or registered.
    Pinned,
    /// Wherever it is used.
    Managed,
}

/// A size that holds for all kernels on a device, for [`Gpu::set_limit`](crate::Gpu::set_limit).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "CUlimit")]
pub enum Limit {
    /// Each thread's stack. Only a kernel with recursion needs it raised.
    StackBytes,
    /// The buffer of a foreign kernel's `printf`. It is fixed once such a kernel has run.
    PrintfBytes,
    /// The heap of a foreign kernel's `malloc`. It is fixed once such a kernel has run.
    MallocBytes,
    /// How much the L2 cache fetches at a time, up to 128. It is a hint.
    L2FetchBytes,
    /// How much of the L2 cache is set aside for persisting accesses.
    PersistingL2Bytes,
}

/// What a thread does while it waits for a device, for [`Gpu::set_waiting`](crate::Gpu::set_waiting).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Waiting {
    /// The driver chooses, and usually spins.
    #[default]
    Auto,
    /// It keeps a core busy, and returns soonest.
    Spin,
    /// It spins, but lets other threads run.
    Yield,
    /// It leaves its core free, and returns a little later.
    #[doc(alias = "CU_CTX_SCHED_BLOCKING_SYNC")]
    Sleep,
}

/// A property of a loaded kernel, for [`Kernel::attribute`](crate::Kernel::attribute).
///
/// The names are CUDA's, without `CU_FUNC_ATTRIBUTE_`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[doc(alias = "CUfunction_attribute")]
pub struct FunctionAttribute {
    code: i32,
    name: &'static str,
}

impl FunctionAttribute {
    /// The name of this attribute's constant.
    pub fn name(self) -> &'static str {
        self.name
    }

    pub(crate) fn code(self) -> i32 {
        self.code
    }
}

impl fmt::Debug for FunctionAttribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

macro_rules! function_attributes {
    ($($name:ident = $code:literal: $doc:literal,)*) => {
        impl FunctionAttribute {
            /// Every attribute. Those about clusters need CUDA 11.8.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            $(
                #[doc = $doc]
                pub const $name: Self = Self { code: $code, name: stringify!($name) };
            )*
        }
    };
}

function_attributes! {
    MAX_THREADS_PER_BLOCK = 0: "The largest block that it can run in.",
    SHARED_SIZE_BYTES = 1: "A block's static shared memory.",
    CONST_SIZE_BYTES = 2: "The constant memory that its module declares.",
    LOCAL_SIZE_BYTES = 3: "A thread's local memory.",
    NUM_REGS = 4: "A thread's registers.",
    PTX_VERSION = 5: "The architecture that its PTX is for: 70 for sm_70.",
    BINARY_VERSION = 6: "The architecture that its machine code is for: 90 for sm_90.",
    CACHE_MODE_CA = 7: "Whether it was assembled with `-dlcm=ca`.",
    MAX_DYNAMIC_SHARED_SIZE_BYTES = 8: "Its limit on dynamic shared memory, which a launch raises when it needs to.",
    PREFERRED_SHARED_MEMORY_CARVEOUT = 9: "The percentage of the most shared memory that it asks for, in place of L1 cache, or -1. It can be set.",
    CLUSTER_SIZE_MUST_BE_SET = 10: "Whether a launch must give a cluster.",
    REQUIRED_CLUSTER_WIDTH = 11: "The blocks of its cluster along x, or 0 if it has none of its own.",
    REQUIRED_CLUSTER_HEIGHT = 12: "The same along y.",
    REQUIRED_CLUSTER_DEPTH = 13: "The same along z.",
    NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14: "Whether its clusters may have more than 8 blocks. It can be set.",
    CLUSTER_SCHEDULING_POLICY_PREFERENCE = 15: "How a cluster's blocks are placed: 1 to spread them, 2 to balance the load, or 0. It can be set.",
}
