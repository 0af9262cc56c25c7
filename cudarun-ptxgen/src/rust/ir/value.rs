//! Operands, and the numbers that name things.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u32);

/// A block, which a jump leaves, or a loop, which a jump repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub u32);

/// A place that panics or prints, in the host's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SiteId(pub u32);

/// A place in the user's source: an index into a list of [`Location`](super::Location)s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loc(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    Bool,
    I32,
    I64,
    F32,
    F64,
    /// Into any memory. Which one follows from where it came from, and may differ between paths.
    Ptr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    Reg(Reg),
    /// Its bits, with zeros above them. A `Ptr` constant is a filler that is never accessed.
    Const(Type, u64),
    /// So many bytes into an object.
    Address(ObjectId, i64),
}

/// A scalar in memory, aligned to its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    /// One byte.
    Bool,
    U8,
    S8,
    U16,
    S16,
    I32,
    I64,
    F32,
    F64,
    Ptr,
}

impl Reg {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl SiteId {
    /// That of a check which ends its thread with no report, since another thread has made one.
    pub const QUIET: Self = Self(u32::MAX);
}

impl Label {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl ObjectId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Type {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 | Self::Ptr => 64,
        }
    }

    /// All its bits set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }
}

impl Value {
    pub const FALSE: Self = Self::Const(Type::Bool, 0);
    pub const TRUE: Self = Self::Const(Type::Bool, 1);

    /// A constant from the low bits of `bits`.
    pub fn new(ty: Type, bits: u64) -> Self {
        Self::Const(ty, bits & ty.mask())
    }

    pub fn i32(bits: u32) -> Self {
        Self::Const(Type::I32, bits.into())
    }

    pub fn i64(bits: u64) -> Self {
        Self::Const(Type::I64, bits)
    }

    pub fn reg(self) -> Option<Reg> {
        match self {
            Self::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    pub fn bits(self) -> Option<u64> {
        match self {
            Self::Const(_, bits) => Some(bits),
            _ => None,
        }
    }
}

impl Cell {
    pub fn size(self) -> u64 {
        match self {
            Self::Bool | Self::U8 | Self::S8 => 1,
            Self::U16 | Self::S16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 | Self::Ptr => 8,
        }
    }

    /// What a load gives. A store takes the same, already extended as a load would.
    pub fn ty(self) -> Type {
        match self {
            Self::Bool => Type::Bool,
            Self::U8 | Self::S8 | Self::U16 | Self::S16 | Self::I32 => Type::I32,
            Self::I64 => Type::I64,
            Self::F32 => Type::F32,
            Self::F64 => Type::F64,
            Self::Ptr => Type::Ptr,
        }
    }
}
