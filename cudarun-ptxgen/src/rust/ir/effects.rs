//! What a node does besides giving its results. A pass that moves or drops nodes asks here.

use super::intrinsic::Memory;
use super::{Call, Function, Intrinsic, Kind, Value};

/// Those of the node itself, without its body's.
#[derive(Clone, Copy, PartialEq)]
pub struct Effects {
    pub reads: Footprint,
    pub writes: Footprint,
    pub convergence: Convergence,
    /// Whether it may tell the host something, by a panic or a print.
    pub reports: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Footprint {
    Nothing,
    At(Value),
    Texels,
    Anything,
}

/// The group whose threads run a node together, each waiting for those that have not returned. No pass may
/// change which threads reach such a node.
#[derive(Clone, Copy, PartialEq)]
pub enum Convergence {
    None,
    Warp,
    /// A warp, in a block none of whose threads has ended. `roll_calls` sees to that after a check.
    Intact,
    Block,
}

const PURE: Effects = Effects {
    reads: Footprint::Nothing,
    writes: Footprint::Nothing,
    convergence: Convergence::None,
    reports: false,
};

impl Effects {
    /// Whether the node has to run even if its results are unused. A lane that has no use for a shuffle's
    /// result still owes the others its value.
    pub fn must_run(self) -> bool {
        self.writes != Footprint::Nothing || self.convergence != Convergence::None || self.reports
    }
}

impl Kind {
    pub fn effects(&self) -> Effects {
        match *self {
            Self::Let(..) | Self::Cold | Self::If { .. } | Self::Block { .. } => PURE,
            Self::Load { at, .. } | Self::LoadMany { at, .. } => {
                Effects { reads: Footprint::At(at), ..PURE }
            }
            Self::Store { at, .. } | Self::StoreMany { at, .. } => {
                Effects { writes: Footprint::At(at), ..PURE }
            }
            Self::Check(_) | Self::Print { .. } => Effects { reports: true, ..PURE },
            Self::Call(ref call) => call.effects(),
            Self::Asm(ref asm) if asm.is_pure => PURE,
            Self::Asm(_) => Effects {
                reads: Footprint::Anything,
                writes: Footprint::Anything,
                convergence: Convergence::Block,
                reports: false,
            },
        }
    }

    /// Whether it is an intrinsic at which the whole block waits.
    pub fn is_barrier(&self) -> bool {
        matches!(self, Self::Call(call) if call.intrinsic.row().convergence == Convergence::Block)
    }

    /// Whether it is an intrinsic that waits for other threads, of its warp or its block.
    pub fn is_collective(&self) -> bool {
        matches!(self, Self::Call(call) if call.intrinsic.row().convergence != Convergence::None)
    }
}

impl Call {
    fn effects(&self) -> Effects {
        let row = self.intrinsic.row();
        let [reads, writes] = [row.reads, row.writes].map(|memory| match memory {
            Memory::Nothing => Footprint::Nothing,
            Memory::Operand(index) | Memory::Flag(index) => Footprint::At(self.operands[index]),
            Memory::Texels => Footprint::Texels,
            Memory::Anything => Footprint::Anything,
        });
        Effects { reads, writes, convergence: row.convergence, reports: false }
    }

    /// Whether one thread alone reads and writes one address, and touches nothing else.
    pub fn is_atomic(&self) -> bool {
        let Effects { reads, writes, convergence, .. } = self.effects();
        matches!(reads, Footprint::At(_)) && reads == writes && convergence == Convergence::None
    }
}

impl Function {
    /// Whether it has a barrier over the whole grid.
    pub fn syncs_grid(&self) -> bool {
        self.body.has(|kind| kind.call_of(Intrinsic::GridBarrier).is_some())
    }
}
