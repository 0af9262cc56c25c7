//! Loads a cell once before a counted loop, when each round would read it at the same address.
//!
//! If the loop also writes the cell, as in `y[i] += ..`, the value goes round in a register. It is stored at the end,
//! unless something in the loop may see it.
//!
//! ```text
//! before                 after
//! for k in 0..n {        v = load p, if 0 < n
//!   v = load p           for k in 0..n {
//!   store p, v + x[k]      v += x[k]
//! }                      }
//!                        store p, v, if 0 < n
//! ```

use super::builder::{Builder, edit_loops};
use crate::rust::analysis::{Defs, Loops, PointsTo};
use crate::rust::ir::{Cell, End, Footprint, Function, Kind, Loop, Node, Op, Reg, Region, Value};

/// The most cells that one loop is searched for.
const MAX_CELLS: usize = 32;

/// A cell at an address that a loop does not change.
struct Place<'a> {
    cell: Cell,
    at: Value,
    defs: &'a Defs,
    points_to: &'a PointsTo,
}

pub fn run(function: &mut Function) -> bool {
    let points_to = PointsTo::of(function);
    edit_loops(function, &mut |builder, loops, repeat| {
        _ = hoist_loads(builder, loops, &points_to, repeat)
    })
}

fn hoist_loads(
    builder: &mut Builder,
    loops: &Loops,
    points_to: &PointsTo,
    repeat: &mut Loop,
) -> Option<()> {
    let counted = loops.counted(repeat, &builder.defs, &builder.function.regs)?;
    let round = &repeat.body.nodes[counted.header + 1..];
    let has_one_end = !round.iter().any(|node| node.kind.may_leave());
    // A load may rely on a check or a way out before it, and on the loop being entered at all.
    let nodes =
        (counted.header + 1..).zip(round).take_while(|(_, node)| node.kind.is_transparent());
    let loads = nodes.filter_map(|(index, node)| match node.kind {
        Kind::Load { to, cell, at } if loops.is_fixed(at, repeat) => Some((index, to, cell, at)),
        _ => None,
    });
    let mut sunk = Vec::new();
    for (index, to, cell, at) in loads.take(MAX_CELLS).collect::<Vec<_>>() {
        let place = Place { cell, at, defs: &builder.defs, points_to };
        let is_new = place.loaded_by(&repeat.body.nodes[index].kind) == Some(to);
        let Some(stored) =
            place.last_stored(&repeat.body, counted.header, index).filter(|_| is_new)
        else {
            continue;
        };
        let first = builder.function.new_reg(cell.ty());
        let now = if stored.is_some() { builder.function.new_reg(cell.ty()) } else { first };
        place.forward(&mut repeat.body.nodes[counted.header + 1..], Value::Reg(now));
        let sinks = has_one_end && !place.is_seen(&repeat.body.nodes[counted.header + 1..]);
        builder.loc = repeat.body.nodes[index].loc;
        let guard = builder.op(counted.goes_on(counted.first));
        builder.push(Kind::LoadMany { to: vec![first], cell, at, guard });
        if let (Some(stored), End::Jump(_, next)) = (stored, &mut repeat.body.end) {
            repeat.params.push((now, Value::Reg(first)));
            next.push(stored);
            let kind = Kind::StoreMany { cell, at, values: vec![Value::Reg(now)], guard };
            sunk.extend(sinks.then_some(Node { kind, loc: builder.loc }));
        }
        builder.has_changed = true;
    }
    let is_sunk = |at| sunk.iter().any(|node| node.kind.address() == Some(&at));
    repeat.body.nodes.retain(|node| !matches!(node.kind, Kind::Store { at, .. } if is_sunk(at)));
    let exit = repeat.body.nodes[counted.header].kind.body_mut()?;
    let start = usize::from(exit.is_cold());
    exit.nodes.splice(start..start, sunk);
    Some(())
}

impl Place<'_> {
    fn loaded_by(&self, kind: &Kind) -> Option<Reg> {
        let (to, cell, at) = match *kind {
            Kind::Load { to, cell, at } => (to, cell, at),
            Kind::LoadMany { ref to, cell, at, .. } if to.len() == 1 => (to[0], cell, at),
            _ => return None,
        };
        ((cell, at) == (self.cell, self.at)).then_some(to)
    }

    /// Gives the loads of the cell what it holds, which is `value` at first.
    fn forward(&self, nodes: &mut [Node], mut value: Value) {
        for node in nodes {
            if let Some(to) = self.loaded_by(&node.kind) {
                node.kind = Kind::Let(to, Op::copy(value));
            } else if let Kind::Store { at, value: stored, .. } = node.kind {
                value = if at == self.at { stored } else { value };
            } else if let Some(body) = node.kind.body_mut() {
                self.forward(&mut body.nodes, value);
            }
        }
    }

    /// Whether a node is a plain access to other bytes of the same element or array.
    fn is_beside(&self, kind: &Kind) -> bool {
        let (at, bytes) = match kind {
            Kind::Load { at, cell, .. } | Kind::Store { at, cell, .. } => (*at, cell.size()),
            Kind::LoadMany { at, cell, to, .. } => (*at, cell.size() * to.len() as u64),
            Kind::StoreMany { at, cell, values, .. } => (*at, cell.size() * values.len() as u64),
            _ => return false,
        };
        let ((base, own), (other, offset)) =
            (self.defs.displaced(self.at), self.defs.displaced(at));
        let ahead = offset.wrapping_sub(own) as u64;
        base == other && ahead >= self.cell.size() && ahead.wrapping_neg() >= bytes
    }

    /// What a round leaves in the cell, if it writes it. The outer `None` says that it is not known: something
    /// may change the cell other than plain stores to it after the node at `load`.
    fn last_stored(&self, body: &Region, header: usize, load: usize) -> Option<Option<Value>> {
        let own = self.points_to.pointee(self.at);
        let changes = |kind: &Kind| {
            self.points_to.changed_by(kind).is_some_and(|it| it.overlaps(own))
                && !self.is_beside(kind)
        };
        let mut stored = None;
        for (index, node) in body.nodes.iter().enumerate() {
            match node.kind {
                Kind::Store { cell, at, value }
                    if (cell, at) == (self.cell, self.at) && index > load =>
                {
                    stored = Some(value)
                }
                // What the loop's exit does comes after its last round.
                _ if index == header => {}
                ref kind if changes(kind) || kind.body().is_some_and(|body| body.has(changes)) => {
                    return None;
                }
                _ => {}
            }
        }
        Some(stored)
    }

    /// Whether anything in a round may read the cell, or let another thread do so.
    fn is_seen(&self, round: &[Node]) -> bool {
        let own = self.points_to.pointee(self.at);
        let sees = |kind: &Kind| {
            kind.is_collective()
                || match kind.effects().reads {
                    Footprint::Nothing | Footprint::Texels => false,
                    Footprint::At(at) => {
                        self.points_to.pointee(at).overlaps(own) && !self.is_beside(kind)
                    }
                    Footprint::Anything => true,
                }
        };
        round.iter().any(|node| sees(&node.kind) || node.kind.body().is_some_and(|it| it.has(sees)))
    }
}
