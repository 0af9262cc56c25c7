//! How the SPIR-V writer spells a row.

use cudarun_ptx::spirv::matrices::Factors;
use spirv::{GlslStd450Op, Op};

use super::Half;

#[derive(Clone, Copy)]
pub enum Spirv {
    /// It gives its operand.
    Same,
    Integer(Integer),
    /// An `f32` as an integer within these bounds, as by Rust's `as`.
    Clamped(i32, i32),
    /// This instruction, with the result that IEEE 754 asks for.
    Float(GlslStd450Op),
    /// This instruction, as the device has it.
    Approximate(GlslStd450Op),
    Reciprocal,
    /// A call of the device library's routine of this name.
    Routine(&'static str),
    Launch(Launch),
    Address(Address),
    /// An access of so many bytes.
    Volatile(u32),
    /// This atomic instruction, or its like for floats.
    Modify(Op),
    /// The same on 16 bits.
    ModifyHalf(Op),
    AddHalf(Half),
    Acquiring,
    Fence,
    Barrier,
    /// This instruction, among the lanes of a subgroup of 32.
    Subgroup(Op),
    /// A product of cooperative matrices.
    Product(Factors),
    HasPanicked,
    /// A pass that cannot be left out replaces it.
    Lowered,
    /// Only NVIDIA's images have it: the passes and the forms that make it do not run for a shader.
    OnlyPtx,
    /// A kernel that has it cannot run on Vulkan. The text completes "it uses ..".
    Lacking(&'static str),
}

#[derive(Clone, Copy)]
pub enum Integer {
    CountOnes,
    LeadingZeros,
    ReverseBits,
    BitSelect,
    /// The fields of the first operand have so many bits. Then come whether they are signed, and whether the bytes of
    /// the second are.
    Dot(u32, [bool; 2]),
    Permute,
    SignedMulHigh,
    FunnelLeft,
    FunnelRight,
    /// It says whether they are signed.
    AbsoluteDifference(bool),
    ByteDistances,
    SumOfByteDistances,
}

/// What only a launch knows. A number is an axis.
#[derive(Clone, Copy)]
pub enum Launch {
    Thread(u32),
    Threads(u32),
    Group(u32),
    Groups(u32),
    Lane,
    Handed,
    DynamicBytes,
}

/// What is done with generic addresses.
#[derive(Clone, Copy)]
pub enum Address {
    Generic,
    Distance,
    Precedes,
    IsNull,
    Masked,
    GlobalBits,
}

/// What the rows call these.
pub(super) mod names {
    pub use cudarun_ptx::spirv::matrices::Factors;
    pub use spirv::{GlslStd450Op as Glsl, Op as Code};

    pub use super::Address::*;
    pub use super::Integer::*;
    pub use super::Launch::*;
    pub use super::Spirv::{
        self, Address, Approximate, Clamped, Float, Integer, Lacking, Launch, Lowered, Modify,
        ModifyHalf, OnlyPtx, Reciprocal, Routine, Same, Subgroup, Volatile,
    };
}
