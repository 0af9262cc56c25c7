//! Statements and control flow.

use super::{Cell, Intrinsic, Label, Loc, Op, Reg, SiteId, Value};

#[derive(Clone, Debug, Default)]
pub struct Region {
    pub nodes: Vec<Node>,
    pub end: End,
}

#[derive(Clone, Debug, Default)]
pub enum End {
    /// To an enclosing block or loop, with its results or its next parameters.
    Jump(Label, Vec<Value>),
    Loop(Box<Loop>),
    /// The thread is done.
    #[default]
    Return,
    /// No thread gets here. It follows a check that always fails, for one.
    Unreachable,
}

/// It is left only by a jump to a label further out.
#[derive(Clone, Debug)]
pub struct Loop {
    pub label: Label,
    /// Each with its first value.
    pub params: Vec<(Reg, Value)>,
    pub body: Region,
    pub unroll: Unroll,
}

/// What a loop's `#[unroll]` asks for. A copy of the loop keeps it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Unroll {
    /// The passes and the assembler choose.
    #[default]
    Auto,
    /// All rounds, if they can be counted.
    Full,
    /// So many rounds at a time, and no more.
    By(u32),
}

impl Unroll {
    pub const NEVER: Self = Self::By(1);
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub loc: Loc,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Let(Reg, Op),
    Load {
        to: Reg,
        cell: Cell,
        at: Value,
    },
    /// `value` is just what a load of the cell would give, so a narrow one is already masked or extended.
    Store {
        cell: Cell,
        at: Value,
        value: Value,
    },
    /// One, two or four cells in a row, aligned to their whole size. If `guard` is false, it reads
    /// nothing and gives any values. Only passes make this and the next.
    LoadMany {
        to: Vec<Reg>,
        cell: Cell,
        at: Value,
        guard: Value,
    },
    /// If `guard` is false, it writes nothing.
    StoreMany {
        cell: Cell,
        at: Value,
        values: Vec<Value>,
        guard: Value,
    },
    Call(Call),
    Check(Check),
    /// Hands values to the host, as a [`Check`] does, and goes on.
    Print {
        site: SiteId,
        values: Vec<Value>,
    },
    Asm(Box<Asm>),
    /// Does nothing. As a region's first node, it says that the region is seldom entered or repeated.
    Cold,
    /// Enters `body` if `condition` is true, and otherwise goes on.
    If {
        condition: Value,
        body: Region,
    },
    /// Runs `body`, and goes on when that jumps to `label`.
    Block {
        label: Label,
        results: Vec<Reg>,
        body: Region,
    },
}

/// An intrinsic that cannot be an [`Op`]: it has an effect, or too many operands or results.
#[derive(Clone, Debug)]
pub struct Call {
    pub intrinsic: Intrinsic,
    pub results: Vec<Reg>,
    pub operands: Vec<Value>,
}

/// Unless `holds`, the thread panics: it reports the site and the values' bits, and has no further effect.
#[derive(Clone, Debug)]
pub struct Check {
    pub holds: Value,
    pub site: SiteId,
    /// No pointers.
    pub values: Vec<Value>,
}

/// A user's PTX.
#[derive(Clone, Debug)]
pub struct Asm {
    pub pieces: Vec<AsmPiece>,
    /// A `Ptr` is given as a generic address.
    pub inputs: Vec<Value>,
    /// Each with the value that it starts with, if it is read too.
    pub outputs: Vec<(Reg, Option<Value>)>,
    /// Whether it only computes its outputs from its inputs. Otherwise it may touch any memory that it
    /// can reach, and wait for other threads.
    pub is_pure: bool,
}

impl Asm {
    /// Whether its text has this anywhere.
    pub fn mentions(&self, word: &str) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, AsmPiece::Text(text) if text.contains(word)))
    }
}

#[derive(Clone, Debug)]
pub enum AsmPiece {
    Text(String),
    Input(usize),
    Output(usize),
}
