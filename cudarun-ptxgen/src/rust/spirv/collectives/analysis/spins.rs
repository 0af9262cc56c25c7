//! Finds the loops that may wait for another thread: those whose end depends on an atomic inside them.

use super::parting::{Observer, Parting, Place};
use crate::rust::analysis::{PointsTo, Space};
use crate::rust::ir::{End, Function, Kind, Label, Node};
use crate::rust::spirv::collectives::meeting::polls;

/// It takes only what follows from an atomic to differ.
struct Polled<'a> {
    points_to: &'a PointsTo,
    /// Whether such a value has gone into a variable in memory.
    is_stored: bool,
}

pub fn spin_loops(function: &Function, points_to: &PointsTo) -> Vec<Label> {
    let mut spins = Vec::new();
    if !function.body.has(polls) {
        return spins;
    }
    function.body.regions(&mut |region| {
        let End::Loop(repeat) = &region.end else { return };
        let mut polled = Polled { points_to, is_stored: false };
        let ends_by_poll =
            |polled: &mut Polled| Parting::new(function, polled).run(&[], &region.end);
        // A store may feed a load that comes before it.
        if repeat.body.has(polls)
            && (ends_by_poll(&mut polled) || polled.is_stored && ends_by_poll(&mut polled))
        {
            spins.push(repeat.label);
        }
    });
    spins
}

impl Observer for Polled<'_> {
    fn differs(&mut self, node: &Node, operands_differ: bool, open: &[Place]) -> bool {
        let is_variable = node.kind.address().is_some_and(|&at| {
            !matches!(self.points_to.space(at), Space::Global | Space::ReadOnly)
        });
        match &node.kind {
            Kind::Store { .. } | Kind::StoreMany { .. } => {
                let is_apart = open.iter().any(|place| place.is_awaited);
                self.is_stored |= is_variable && (operands_differ || is_apart);
                false
            }
            kind => operands_differ || polls(kind) || is_variable && self.is_stored,
        }
    }
}
