//! The groups that a warp's lanes split into, and which of them runs next.
//!
//! The group that is furthest behind runs first, so groups meet again where their code does. One that
//! spins gives way to the rest, so every thread makes progress.

use std::rc::Rc;

use crate::lanes::Lanes;
use crate::program::op::Pc;
use crate::program::{FrameLayout, Kernel};

/// One call of a function.
pub(super) struct Frame {
    pub function: usize,
    /// The calling frame and its `call`.
    pub caller: Option<(Rc<Frame>, Pc)>,
    pub depth: u32,
    /// In a function from the toolkit's headers, the site of the call that left the user's code.
    pub entered_at: Option<u32>,
    pub first_row: u32,
    /// Offsets in the stack.
    pub start: u32,
    pub locals: u32,
    pub end: u32,
}

impl Frame {
    pub fn of_kernel(kernel: &Kernel) -> Self {
        let FrameLayout { locals, bytes: end, .. } = kernel.entry().frame;
        let function = kernel.function;
        Self {
            function,
            caller: None,
            depth: 1,
            entered_at: None,
            first_row: 0,
            start: 0,
            locals,
            end,
        }
    }

    /// Whether both came by the same calls.
    pub fn matches(mut self: &Self, mut other: &Self) -> bool {
        while !std::ptr::eq(self, other) {
            match (&self.caller, &other.caller) {
                (Some(ours), Some(theirs))
                    if ours.1 == theirs.1 && self.function == other.function =>
                {
                    (self, other) = (&ours.0, &theirs.0);
                }
                (ours, theirs) => return ours.is_none() && theirs.is_none(),
            }
        }
        true
    }
}

/// Lanes that are at the same instruction of the same call.
#[derive(Clone)]
pub(super) struct Path {
    pub pc: Pc,
    pub lanes: Lanes,
    pub frame: Rc<Frame>,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Ready,
    /// Done until the warp's next turn.
    Yielded,
    AtBarrier {
        id: usize,
        threads: Option<u32>,
    },
    AtCollective {
        members: Lanes,
    },
    /// At a `barrier.cluster.wait`.
    AtCluster,
}

pub(super) struct Paths {
    pub all: Vec<Path>,
    /// The lanes that have not exited.
    pub alive: Lanes,
}

impl Paths {
    /// Adds a path, or joins it to one in the same place and state.
    #[inline(always)]
    pub fn add(&mut self, path: Path) {
        let is_same = |other: &&mut Path| {
            other.pc == path.pc && other.state == path.state && other.frame.matches(&path.frame)
        };
        match self.all.iter_mut().find(is_same) {
            Some(other) => other.lanes |= path.lanes,
            None if path.lanes.is_empty() => {}
            None => self.all.push(path),
        }
    }

    #[inline(always)]
    pub fn take_next(&mut self) -> Option<Path> {
        if let [Path { state: State::Ready, .. }] = self.all[..] {
            return self.all.pop();
        }
        let (mut next, mut least) = (None, u64::MAX);
        for (index, path) in self.all.iter().enumerate() {
            // The deepest call comes first, and then the lowest instruction.
            let rank = u64::from(!path.frame.depth) << 32 | u64::from(path.pc);
            if path.state == State::Ready && rank < least {
                (next, least) = (Some(index), rank);
            }
        }
        Some(self.all.swap_remove(next?))
    }

    /// The lowest instruction at which another path of this depth is ready.
    #[inline]
    pub fn next_meeting(&self, depth: u32) -> Pc {
        let peers =
            self.all.iter().filter(|path| path.state == State::Ready && path.frame.depth == depth);
        peers.map(|path| path.pc).min().unwrap_or(Pc::MAX)
    }

    #[inline]
    pub fn can_run(&self) -> bool {
        self.all.iter().any(|path| matches!(path.state, State::Ready | State::Yielded))
    }

    /// Makes the paths that `is_due` picks ready, `step` instructions further on.
    #[inline]
    pub fn resume(&mut self, step: Pc, is_due: impl Fn(&Path) -> bool) {
        if let [path] = &mut self.all[..] {
            if path.state != State::Ready && is_due(path) {
                (path.pc, path.state) = (path.pc + step, State::Ready);
            }
            return;
        }
        while let Some(index) =
            self.all.iter().position(|path| path.state != State::Ready && is_due(path))
        {
            let path = self.all.swap_remove(index);
            self.add(Path { pc: path.pc + step, state: State::Ready, ..path });
        }
    }
}
