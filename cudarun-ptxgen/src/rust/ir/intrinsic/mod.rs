//! The device's special instructions. Each is one [`Row`] of `table`, and all that the compiler knows of
//! it is in that row: the front end, the verifier, the passes and the writer ask it.

mod fold;
#[cfg(feature = "spirv")]
pub mod spirv;
mod table;

use cudarun_ptx::{Target, Version};
pub use table::Intrinsic;

use super::{Convergence, Type};

/// It has no `Default`, so a row that leaves a field out does not compile.
pub struct Row {
    /// The function that stands for it in the device library.
    pub name: &'static str,
    pub form: Form,
    /// What [`Slot::T`] may be. It is empty if the signature has no `T`.
    pub types: &'static [Type],
    pub operands: &'static [Slot],
    pub results: &'static [Slot],
    pub reads: Memory,
    pub writes: Memory,
    pub convergence: Convergence,
    pub uniformity: Uniform,
    /// Those of its results, as unsigned integers.
    pub bounds: Bounds,
    pub cost: Cost,
    /// `None` if only a device can tell its result.
    pub fold: Option<Fold>,
    /// The oldest architecture that has it: 80 for `sm_80`.
    pub sm: u32,
    /// The oldest version of PTX that has it.
    pub isa: (u32, u32),
    pub ptx: Ptx,
    #[cfg(feature = "spirv")]
    pub spirv: spirv::Spirv,
}

/// Gives the result's bits from the first operand's type and the bits of all operands.
pub type Fold = fn(Type, [u64; 3]) -> u64;

/// Which calls of its function a row is for, since several rows may have one name.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Only,
    /// The call's last argument is this constant, which is not an operand.
    Immediate(u64),
    /// The function's type argument is a signed integer, or is not.
    Signed,
    Unsigned,
}

/// The type of an operand or a result.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Is(Type),
    /// One of the row's `types`, and the same throughout a call.
    T,
    /// The last of the operands: any further ones. As the results: any number, with the types of the last operands.
    Rest,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    Nothing,
    /// What the operand at this position points to. A row has at most one such operand.
    Operand(usize),
    /// The same, read as a flag: a thread that uses the result also sees all that another published before
    /// it stored that value.
    Flag(usize),
    /// Those of a texture or a surface, which no pointer reaches.
    Texels,
    /// An instruction after which other threads' writes may show counts as reading and writing this.
    Anything,
}

/// Which threads are sure to get the same results.
#[derive(Clone, Copy, PartialEq)]
pub enum Uniform {
    /// Those of a block that have the same operands.
    ByOperands,
    /// Those that take part. The results follow from all their operands, and from nothing else.
    Participants,
    /// Those in one row of the block, which differ only along x.
    ByRow,
    /// None, but it counts up from zero along a row.
    AlongRow,
    Never,
}

#[derive(Clone, Copy)]
pub enum Bounds {
    Any,
    Within(u64, u64),
    /// From zero to the number of bits in the first operand.
    Width,
    /// Less than the block's size along this axis.
    BelowBlock(usize),
    /// The block's size along this axis.
    Block(usize),
    /// The same for the grid.
    BelowGrid(usize),
    Grid(usize),
    /// The launch's bytes of dynamic shared memory.
    SharedBytes,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cost {
    Cheap,
    /// It is worth a branch to skip it, and a loop that waits for it gains nothing from unrolling.
    Slow,
}

/// How the PTX writer spells a row.
///
/// `$0`, `$1` and so on are the results and then the operands, and `$r1` is never a literal. A pointer is a generic address,
/// but `$a1` is one in shared memory and `$g1` one in global memory. `$b`, `$s` and `$u` are the type `T` as bits,
/// as signed and as unsigned, and all three give a float's own type. `$w` is `bar` where a block's threads are
/// known to wait at the same instruction, and `barrier` elsewhere. `$v` is the number of the barrier for votes.
#[derive(Clone, Copy)]
pub enum Ptx {
    Text(&'static str),
    /// From this architecture on it is the text, which needs this version of PTX. Below, it is the last.
    Since(Target, (u32, u32), &'static str, &'static Ptx),
    /// The instruction depends on the address space, so the writer puts it together.
    Atomic(Update),
    /// A copy, after a fence if the kernel needs its order.
    Acquiring,
    /// It serves a block that stops after a panic, and depends on the whole kernel.
    Stopping(Stop),
    /// The writer puts these together too.
    GridBarrier,
    TensorCopy,
    Image,
    Product,
    /// A pass that cannot be left out replaces it.
    Replaced,
}

#[derive(Clone, Copy)]
pub enum Stop {
    CopyStarted,
    CopiesDone,
    HasPanicked,
}

/// What an atomic leaves in memory. After the address come the value that it takes, and then the expected one.
#[derive(Clone, Copy)]
pub enum Update {
    /// The old value and the operand, combined by this instruction.
    Combine(&'static str),
    /// Their sum, in 16 bits.
    AddHalf(Half),
    Swap,
    CompareAndSwap,
    Keep,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Half {
    F16,
    Bf16,
}

impl Intrinsic {
    /// The row for a call of the library's function `name`, given its last argument if that is a constant.
    pub fn find(name: &str, immediate: Option<u64>, is_signed: bool) -> Option<Self> {
        Self::ALL.iter().copied().find(|intrinsic| {
            let row = intrinsic.row();
            row.name == name
                && match row.form {
                    Form::Only => true,
                    Form::Immediate(value) => immediate == Some(value),
                    Form::Signed => is_signed,
                    Form::Unsigned => !is_signed,
                }
        })
    }
}

impl Row {
    /// What `T` is in a call, given the type of the operand at each position.
    pub fn instance(&self, operand: impl FnOnce(usize) -> Type) -> Option<Type> {
        self.operands.iter().position(|&slot| slot == Slot::T).map(operand)
    }

    /// The results' types, or `None` if it does not take such operands. `asked` is `T` if no operand is.
    pub fn check(&self, operands: &[Type], asked: Option<Type>) -> Option<Vec<Type>> {
        if operands.len() != self.operands.len() {
            return None;
        }
        let instance =
            self.instance(|index| operands[index]).or(asked).filter(|ty| self.types.contains(ty));
        let resolve = |slot: &Slot| match *slot {
            Slot::Is(ty) => Some(ty),
            Slot::T => instance,
            Slot::Rest => None,
        };
        let fits = self.operands.iter().zip(operands).all(|(slot, &ty)| resolve(slot) == Some(ty));
        self.results.iter().map(resolve).collect::<Option<_>>().filter(|_| fits)
    }

    /// Whether it may be an [`Op`](super::Op): it has no effect, one result and few operands.
    pub fn is_op(&self) -> bool {
        (self.reads, self.writes) == (Memory::Nothing, Memory::Nothing)
            && self.convergence == Convergence::None
            && self.results.len() == 1
            && self.operands.len() <= 3
    }

    /// The position of the operand that it reads or writes through.
    pub fn address(&self) -> Option<usize> {
        [self.reads, self.writes].into_iter().find_map(|memory| match memory {
            Memory::Operand(index) | Memory::Flag(index) => Some(index),
            Memory::Nothing | Memory::Texels | Memory::Anything => None,
        })
    }

    /// Whether a thread that uses its result must see what others have published, though it waits for none.
    pub fn acquires(&self) -> bool {
        matches!(self.reads, Memory::Flag(_) | Memory::Anything)
            && self.convergence == Convergence::None
    }

    /// Whether a thread that acquires may see, through it, what this one wrote before.
    pub fn publishes(&self) -> bool {
        self.writes == Memory::Anything && self.convergence == Convergence::None
    }

    /// The least and the greatest result, given the first operand's type and the block, if it is declared.
    pub fn limits(&self, ty: Type, block: Option<[u32; 3]>) -> Option<(u64, u64)> {
        let threads = |axis: usize| block.map(|block| u64::from(block[axis].max(1)));
        let blocks = |axis: usize| if axis == 0 { 0x7fff_ffff } else { 0xffff };
        Some(match self.bounds {
            Bounds::Any => return None,
            Bounds::Within(least, greatest) => (least, greatest),
            Bounds::Width => (0, ty.bits().into()),
            Bounds::BelowBlock(axis) => (0, threads(axis).unwrap_or(1024) - 1),
            Bounds::BelowGrid(axis) => (0, blocks(axis) - 1),
            Bounds::SharedBytes => (0, 0x7fff_ffff),
            Bounds::Grid(axis) => (1, blocks(axis)),
            Bounds::Block(axis) => threads(axis).map_or((1, 1024), |size| (size, size)),
        })
    }

    pub fn needs(&self) -> (Target, Version) {
        (Target::numbered(self.sm), Version { major: self.isa.0, minor: self.isa.1 })
    }
}
