//! Where things lie in the address spaces.
//!
//! Every allocation and shared variable sits alone in a wide slot. So an address that has strayed
//! meets no neighbour, and still tells what it strayed from.

/// A state space, as an instruction names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Generic,
    /// Also `.const`, whose variables are read-only allocations.
    Global,
    Shared,
    /// The shared memory of any block of the cluster. Its addresses are in the window of [`Space::Shared`].
    Cluster,
    Local,
    /// A kernel's parameters. Those of other functions are in local memory.
    Param,
}

impl Space {
    /// What turns an address in this space into a generic one.
    pub const fn window(self) -> u64 {
        match self {
            Self::Generic | Self::Global => 0,
            Self::Shared | Self::Cluster => 0x10 << 32,
            Self::Local | Self::Param => 0x20 << 32,
        }
    }

    /// The space of a generic address.
    #[inline]
    pub fn of(address: u64) -> Self {
        match address & !0xFFFF_FFFF {
            window if window == Self::Shared.window() => Self::Shared,
            window if window != Self::Local.window() => Self::Global,
            _ if address as u32 >= PARAM_START => Self::Param,
            _ => Self::Local,
        }
    }
}

/// The local address of the bottom of a thread's stack.
pub const STACK_START: u32 = 0x0100_0000;
/// The address of a kernel's first parameter. It shares local memory's window, so that `ld.param`
/// can take a pointer to either kind of parameter.
pub const PARAM_START: u32 = 0x4000_0000;
/// The address of a module's first function, and the distance to the next.
pub const FUNCTION_START: u64 = 0x30 << 32;
pub const FUNCTION_STRIDE: u64 = 16;

const GLOBAL_SLOT_BITS: u32 = 38;
pub const GLOBAL_SLOTS: u64 = 1 << 25;
pub const MAX_ALLOCATION_BYTES: u64 = 1 << (GLOBAL_SLOT_BITS - 1);

/// Slot 0 holds null and the windows.
pub fn global_start(slot: u64) -> u64 {
    slot << GLOBAL_SLOT_BITS | 1 << (GLOBAL_SLOT_BITS - 2)
}

#[inline]
pub fn global_slot(address: u64) -> u64 {
    address >> GLOBAL_SLOT_BITS
}

const SHARED_SLOT_BITS: u32 = 19;
pub const SHARED_SLOTS: u32 = 1 << (32 - SHARED_SLOT_BITS);
/// The slot that all `extern` shared arrays have. Those after it are the other variables'.
pub const DYNAMIC_SHARED_SLOT: u32 = 1;

/// In a kernel that maps addresses between blocks, a shared address has its block's rank in these bits.
pub const RANK_MASK: u32 = u32::MAX << RANK_SHIFT;
pub const RANK_SHIFT: u32 = 28;
/// The slots that this leaves to such a kernel.
pub const RANKED_SLOTS: u32 = 1 << (RANK_SHIFT - SHARED_SLOT_BITS);

pub fn shared_start(slot: u32) -> u32 {
    slot << SHARED_SLOT_BITS | 1 << (SHARED_SLOT_BITS - 2)
}

/// Where a variable starts in a kernel with `wgmma`. A matrix descriptor keeps only the low 18 bits of an
/// address, so those are the variable's `offset` in the block's shared memory.
pub fn described_start(slot: u32, offset: u32) -> u32 {
    (slot << SHARED_SLOT_BITS | 1 << (SHARED_SLOT_BITS - 1)) + offset
}

#[inline]
pub fn shared_slot(address: u32) -> u32 {
    address >> SHARED_SLOT_BITS
}
