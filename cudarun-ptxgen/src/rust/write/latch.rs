//! Keeps a loop's way back to its top apart from the loops inside it.
//!
//! If an inner loop branches straight to the top of an outer one, ptxas 13.0 overlooks that it repeats. In its first
//! round it may then overwrite a value from before it, which later rounds select. So each such way gets an
//! instruction that does nothing, and that the assembler keeps.

use super::Writer;
use crate::rust::analysis::Space;
use crate::rust::ir::{Kind, Label, Node};

const SPACER: &str = "pmevent.mask 0";

/// A loop that is being written.
pub struct OpenLoop {
    pub label: Label,
    /// Whether control may have come from an inner loop, with nothing since that the assembler keeps.
    pub is_exposed: bool,
}

impl Writer<'_> {
    pub fn open_loop(&mut self, label: Label) {
        self.open_loops.iter_mut().for_each(|outer| outer.is_exposed = true);
        self.open_loops.push(OpenLoop { label, is_exposed: false });
    }

    pub fn is_exposed(&self, label: Label) -> bool {
        self.open_loops.iter().any(|it| it.label == label && it.is_exposed)
    }

    pub fn space_jump(&mut self, label: Label) {
        if self.is_exposed(label) {
            self.put(SPACER);
        }
    }

    /// One spacer serves all the jumps in `rest`, which is what the innermost open loop has after its last inner one.
    pub fn space_rest(&mut self, rest: &[Node]) {
        let is_kept = |node: &Node| match node.kind {
            Kind::Store { at, .. } => self.points_to.space(at) != Space::Local,
            ref kind => kind.is_barrier(),
        };
        if !rest.iter().take_while(|node| !node.kind.may_leave()).any(is_kept) {
            self.put(SPACER);
        }
        self.open_loops.last_mut().into_iter().for_each(|own| own.is_exposed = false);
    }
}
