//! Where all of a block's threads run together, which values they agree on, and why not. Tile calls rest on it.
//!
//! A branch on a value that differs *splits* the block. Its threads are then apart, until all have come to the outermost
//! label that any of them jumps to. A thread that panics is left out of account, and `roll_calls` sees to it.

mod memory;
mod sweep;
mod values;

use crate::rust::ir::{End, Function, Kind, Label, Loc, Region, Value};

/// What makes a value differ between threads in the first place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Position,
    Warp,
    Atomic,
    Ptx,
    /// Shared memory that is read and written between the same two barriers.
    Shared,
    /// Global memory that the kernel writes.
    Buffer,
}

#[derive(Clone, Copy, Debug)]
pub struct Cause {
    pub source: Source,
    pub loc: Loc,
}

/// A branch that some threads may take and others not.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub condition: Value,
    pub loc: Loc,
    pub cause: Cause,
}

/// How a marker's demand is not met.
#[derive(Clone, Copy, Debug)]
pub enum Breach {
    Apart(Split),
    Differs(Cause),
}

pub struct Divergence {
    /// Why each register may differ between the threads that have it.
    causes: Vec<Option<Cause>>,
    /// Why only some threads may go on from each label: after its block, or in its loop.
    splits: Vec<Option<Split>>,
    /// The first marker that fails.
    pub breach: Option<(Loc, Breach)>,
    /// Whether the block is together at every barrier.
    pub barriers_are_aligned: bool,
}

impl Divergence {
    /// The `trusted` values are taken to be the same in all threads.
    pub fn of(function: &Function, trusted: &[Value]) -> Self {
        sweep::run(function, trusted)
    }

    pub fn cause(&self, value: Value) -> Option<Cause> {
        self.causes.get(value.reg()?.index()).copied().flatten()
    }

    pub fn split(&self, label: Label) -> Option<Split> {
        self.splits[label.index()]
    }
}

/// Whether every thread that enters the body of an `If` panics in it.
pub fn is_doomed(body: &Region) -> bool {
    let (mut inner, mut has_exit) = (Vec::new(), false);
    body.regions(&mut |region| {
        for node in &region.nodes {
            if let Kind::Block { label, .. } = node.kind {
                inner.push(label);
            }
        }
        match &region.end {
            End::Loop(repeat) => inner.push(repeat.label),
            End::Jump(label, _) => has_exit = has_exit || !inner.contains(label),
            End::Return => has_exit = true,
            End::Unreachable => {}
        }
    });
    !has_exit && body.has(|kind| matches!(kind, Kind::Check(_)))
}
