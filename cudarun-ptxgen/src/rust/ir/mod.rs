//! The typed form between Rust and PTX: single assignment, with structured control flow.
//!
//! A register is visible from its definition to the end of its region, nested regions included. Every
//! region ends in an [`End`], so control never falls out of one: `if c { a } else { b }` is
//! `block L { if c { jump L(a) }; jump L(b) }`. There are no calls and no aggregates. Integers of
//! under 32 bits live in an `I32`, extended by their sign, and a half-precision float as its bits.

mod architecture;
pub mod bytes;
mod display;
mod effects;
pub mod eval;
pub mod intrinsic;
mod node;
mod op;
mod product;
mod value;
mod verify;
mod visit;

use cudarun_ptx::precondition::Field;
use cudarun_ptx::tiles::TensorMap;

pub use architecture::Architecture;
pub use effects::{Convergence, Effects, Footprint};
pub use intrinsic::Intrinsic;
pub use node::{Asm, AsmPiece, Call, Check, End, Kind, Loop, Node, Region, Unroll};
pub use op::{Binary, Op, Unary};
pub use product::GroupProduct;
pub use value::{Cell, Label, Loc, ObjectId, Reg, SiteId, Type, Value};
pub use verify::{MAX_DEPTH, verify, verify_within};

/// One kernel, with all that it calls inlined.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Its symbol.
    pub name: String,
    pub params: Vec<Param>,
    /// The tensor maps that it takes after those.
    pub maps: Vec<TensorMap>,
    pub objects: Vec<Object>,
    /// The shared objects that must read as zeros until they are written.
    pub zeroed: Vec<ObjectId>,
    /// Those in which warps leave their totals for the block. While its threads are counted at run time, none
    /// is read unwritten. Once a pass takes the count for granted, a thread that panics may leave a gap.
    pub totals: Vec<ObjectId>,
    /// The type of each [`Reg`].
    pub regs: Vec<Type>,
    /// How many [`Label`]s there are.
    pub labels: u32,
    pub body: Region,
    /// The block's size, if every launch has the same.
    pub block: Option<[u32; 3]>,
    /// How many blocks must fit on a multiprocessor at once.
    pub min_blocks: Option<u32>,
    /// The most registers that a thread may have.
    pub max_registers: Option<u32>,
    /// The parameters that the launch is known to keep below 2^31, each with its place among the arguments.
    pub sizes: Vec<(Reg, Field)>,
    /// The sizes of the axes of the arrays that it is always given. A launch in which one is 0 needs no speed.
    pub axes: Vec<Reg>,
    /// Its copies of the grouped arguments that it has a `&mut` to, each with the place that fills it. Nothing else
    /// may write them.
    pub borrowed_groups: Vec<(ObjectId, Loc)>,
    /// Whether it has a `&mut` to a slice of slices, which it must not change.
    pub has_mutable_table: bool,
    /// Whether its slices may be taken to start at multiples of 16.
    pub has_aligned_slices: bool,
    /// Whether some access rests on the user's word, and so perhaps on any check that comes before it.
    pub has_unchecked_access: bool,
    /// Whether the same bytes of a local object may be accessed with different cells.
    pub reinterprets: bool,
    /// Whether a product of halves may be fused with a sum. The front end has fused those of wider floats.
    pub may_fuse: bool,
    /// Whether it makes a tile call, so that its blocks must keep in step. The first pass finds that out.
    pub has_tiles: bool,
}

/// What the launcher passes, in order.
#[derive(Clone, Debug)]
pub enum Param {
    /// A number or a `bool`.
    Scalar { reg: Reg, cell: Cell },
    /// A struct or an array: `size` bytes, with a register for each scalar at its offset.
    Bytes { size: u64, align: u64, fields: Vec<(Reg, u64, Cell)> },
    /// The address of a slice in global memory. The kernel writes it only if it `is_mutable`, and no other
    /// kernel does once this one may read it. Two slices overlap only if neither is mutable. `size` and `align`
    /// are those of its elements.
    Pointer { reg: Reg, size: u64, align: u64, is_mutable: bool },
    /// A slice's length, an `I64` of at most [`MAX_LEN`].
    Length { reg: Reg },
}

/// No slice that a kernel is given has more elements.
pub const MAX_LEN: u64 = 1 << 48;

/// Memory that the kernel declares.
#[derive(Clone, Debug)]
pub struct Object {
    pub storage: Storage,
    pub size: u64,
    /// The least that it needs. More is always allowed.
    pub align: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    /// One for each thread, with unspecified contents at first. Its bytes are accessed with the same
    /// cells, unless the function [reinterprets](Function::reinterprets).
    Local,
    /// One for each block, with unspecified contents at first unless it is [zeroed](Function::zeroed).
    Shared,
    /// The launch's dynamic shared memory. A function has at most one, and its `size` is 0.
    DynamicShared,
    /// Never written.
    Table(Vec<u8>),
    /// The same in the constant bank. Only passes make this and the next, and a pointer into one is only loaded from,
    /// and never may lead elsewhere.
    Constant(Vec<u8>),
    /// The bytes of the parameter at this position.
    Argument(usize),
}

/// What a [`Loc`] stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: std::sync::Arc<str>,
    pub line: u32,
    pub column: u32,
}

impl Function {
    pub fn new_reg(&mut self, ty: Type) -> Reg {
        self.regs.push(ty);
        Reg(self.regs.len() as u32 - 1)
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    pub fn new_object(&mut self, object: Object) -> ObjectId {
        self.objects.push(object);
        ObjectId(self.objects.len() as u32 - 1)
    }

    pub fn type_of(&self, value: Value) -> Type {
        match value {
            Value::Reg(reg) => self.regs[reg.0 as usize],
            Value::Const(ty, _) => ty,
            Value::Address(..) => Type::Ptr,
        }
    }
}
