//! Decoded instructions. One PTX instruction becomes one or a few of them.

use super::asynchronous::Async;
use super::collective::{Barrier, Collective};
use super::formula::{Formula, LaneFormula};
use super::image::ImageAccess;
use super::matrix::Matrix;
use crate::lanes::low_bits;
use crate::memory::address::Space;
use crate::row::{join, split};

/// An instruction's index in its module.
pub type Pc = u32;

pub struct Instruction {
    pub guard: Option<Guard>,
    pub op: Op,
}

#[derive(Clone, Copy)]
pub struct Guard {
    pub predicate: Register,
    pub is_negated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Register {
    /// Its row, counted from the first of the function's.
    pub row: u32,
    pub bits: u32,
    /// Whether it is a destination whose value only the lanes that write it can need. See
    /// [`allocate_locals`](super::allocate_locals).
    pub is_local: bool,
}

impl Register {
    pub fn new(row: u32, bits: u32) -> Self {
        Self { row, bits, is_local: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Register(Register),
    /// Its low word, and its high one.
    Constant([u32; 2]),
}

impl Source {
    pub const ZERO: Self = Self::constant(0);

    pub const fn constant(value: u64) -> Self {
        Self::Constant(split(value))
    }

    /// Its value, if it is a constant.
    #[inline(always)]
    pub fn known(self) -> Option<u64> {
        if let Self::Constant([low, high]) = self { Some(join(low, high)) } else { None }
    }

    /// The bits that belong to it.
    #[inline]
    pub fn mask(self) -> u64 {
        match self {
            Self::Register(register) => low_bits(register.bits),
            Self::Constant(_) => u64::MAX,
        }
    }
}

// A plain tag is quicker to dispatch on than one that hides in a field.
#[repr(u8)]
pub enum Op {
    Compute(Compute),
    /// Stands for a copy that nothing reads any more. It still takes its time.
    Nothing,
    Special(Register, Special),
    /// Takes the local address of a place in the frame.
    FrameAddress(Register, FramePlace),
    Load(Access, Box<[Register]>),
    Store(Access, Box<[Source]>),
    Atomic(Box<Atomic>),
    Fence(MemoryOrder),
    Branch(Pc),
    BranchIndexed(Source, Box<[Pc]>),
    Call(Box<Call>),
    Return,
    Exit,
    Trap,
    /// Notes that the thread has reported a panic through its launch's channel.
    Panicked,
    Barrier(Box<Barrier>),
    ClusterArrive(MemoryOrder),
    ClusterWait(MemoryOrder),
    Collective(Box<Collective>),
    Matrix(Box<Matrix>),
    Async(Box<Async>),
    Image(Box<ImageAccess>),
    ActiveMask(Register),
    /// `nanosleep`
    Sleep(Source),
}

/// Sets a register from up to four values of the same lane.
pub struct Compute {
    pub to: Register,
    pub from: [Source; 4],
    pub formula: Formula,
    pub propagation: Propagation,
    /// Whether it is part of a `mov`.
    pub is_move: bool,
}

/// Which bits of a result depend on an operand's bits that hold no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Propagation {
    /// It moves and masks bits, so trying both values of them tells.
    Bits,
    /// The lowest such bit and all above it, as in an integer sum.
    Upward,
    /// Each half of a word depends on that half of the operands.
    Halves,
    Whole,
}

#[derive(Clone, Copy)]
pub enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Lane,
    Warp,
    /// The lanes for which this holds of their number and the reader's.
    LaneMask(fn(&usize, &usize) -> bool),
    Multiprocessor,
    DynamicSharedBytes,
    TotalSharedBytes,
    /// The address of the shared variable in this slot.
    SharedVariable(u32),
    /// The 32 bits from this one up of the grid barrier's address, which is 0 unless the launch is
    /// cooperative.
    GridWorkspace(u32),
    Cycles,
    Nanoseconds,
    Cluster(ClusterSpecial),
}

#[derive(Clone, Copy)]
pub enum ClusterSpecial {
    /// Along an axis: the cluster's place in the grid, and the grid's size in clusters.
    Cluster(usize),
    Clusters(usize),
    /// The block's place in the cluster, and the cluster's size.
    Block(usize),
    Blocks(usize),
    /// The same two, over all axes.
    Rank,
    Ranks,
    IsExplicit,
}

/// A frame has its call parameters first, so that running off its local variables leaves the stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Area {
    Params,
    Locals,
}

#[derive(Clone, Copy)]
pub struct FramePlace {
    pub area: Area,
    pub offset: u32,
}

/// A parameter or a result in a frame's [`Area::Params`].
#[derive(Clone, Copy)]
pub struct Slot {
    pub offset: u32,
    pub bytes: u32,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub space: Space,
    pub base: Source,
    pub offset: i64,
    /// The bytes in each element of the vector.
    pub size: u8,
    pub is_signed: bool,
    /// It has one if it is *strong*, which is atomic or volatile, and so may race with others that are.
    pub order: Option<MemoryOrder>,
    /// Whether it goes through the read-only cache, which does not see the launch's own writes.
    pub is_noncoherent: bool,
    /// Its index among the module's accesses and calls.
    pub site: u32,
}

impl Access {
    /// The generic address that a value of its base leads to.
    #[inline]
    pub fn address_from(&self, base: u64) -> u64 {
        let address = base.wrapping_add_signed(self.offset);
        match self.space.window() {
            0 => address,
            window => window | address & 0xFFFF_FFFF,
        }
    }
}

pub struct Atomic {
    pub access: Access,
    pub kind: AtomicKind,
    pub elements: Vec<AtomicElement>,
    /// The new value from the old one, the two operands, and 1 if the memory is global.
    pub update: LaneFormula,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AtomicKind {
    Exchange,
    CompareAndSwap,
    /// Adds integers.
    Sum,
    Combine,
}

pub struct AtomicElement {
    /// `red` has none.
    pub to: Option<Register>,
    pub operands: [Source; 2],
}

/// What a fence or a strong access orders.
#[derive(Clone, Copy)]
pub struct MemoryOrder {
    pub scope: Scope,
    pub acquires: bool,
    pub releases: bool,
}

/// The threads that a fence or a strong access is meant for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Block,
    Cluster,
    Device,
}

pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Slot>,
    pub results: Vec<Slot>,
    pub site: u32,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Function(usize),
    Pointer(Source),
    Syscall(Syscall),
}

/// The functions that the driver gives every module.
#[derive(Clone, Copy)]
pub enum Syscall {
    Printf,
    AssertFail,
    Malloc,
    Free,
}
