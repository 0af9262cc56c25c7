//! Moves loads from buffers up, past stores to other memory, slow arithmetic and shuffles, so that they wait together.
//! The assembler cannot: it does not know that two slices are apart, and a division is a branch to it.
//!
//! ```text
//! before              after
//! a = load x[i]       a = load x[i]
//! store x[i], f(a)    b = load y[i]
//! b = load y[i]       store x[i], f(a)
//! ```

use super::builder::hot_regions;
use crate::rust::analysis::{Defs, Pointee, PointsTo, Space, UNKNOWN};
use crate::rust::ir::intrinsic::Cost;
use crate::rust::ir::{Binary, Function, Kind, Node, Op, Type, Value};

/// How many registers the loads that move to one place may fill.
const MAX_WORDS: u64 = 8;
/// The most operations that move with one load, and the most nodes that it passes.
const MAX_OPERATIONS: usize = 12;
const MAX_DISTANCE: usize = 200;

struct Scheduler {
    defs: Defs,
    points_to: PointsTo,
}

/// Some bytes from a base, in some memory.
struct Span(Pointee, Value, std::ops::Range<i64>);

pub fn run(function: &mut Function) -> bool {
    let (pass, mut has_changed) =
        (Scheduler { defs: Defs::of(function), points_to: PointsTo::of(function) }, false);
    hot_regions(&mut function.body, &mut |region| {
        has_changed |= pass.schedule(&mut region.nodes, &function.regs)
    });
    has_changed
}

impl Scheduler {
    fn span(&self, kind: &Kind) -> Option<Span> {
        let (at, bytes) = match kind {
            Kind::Load { at, cell, .. } | Kind::Store { at, cell, .. } => (*at, cell.size()),
            Kind::LoadMany { at, cell, to, .. } => (*at, cell.size() * to.len() as u64),
            Kind::StoreMany { at, cell, values, .. } => (*at, cell.size() * values.len() as u64),
            _ => return None,
        };
        let (base, offset) = self.defs.displaced(at);
        Some(Span(self.points_to.pointee(at), base, offset..offset + bytes as i64))
    }

    fn schedule(&self, nodes: &mut [Node], types: &[Type]) -> bool {
        // The place of the first obstacle since the last wall, and what has been stored since then.
        let (mut slot, mut stored, mut words, mut has_changed) =
            (None, Vec::<Span>::new(), 0, false);
        for index in 0..nodes.len() {
            let kind = &nodes[index].kind;
            let space = kind.address().map(|&at| self.points_to.space(at));
            let is_obstacle = match kind {
                Kind::Let(to, Op::Binary(Binary::Div, ..)) => types[to.index()].is_float(),
                Kind::Let(_, Op::Intrinsic(intrinsic, _)) => intrinsic.row().cost == Cost::Slow,
                Kind::Let(..) => false,
                Kind::Store { .. } | Kind::StoreMany { .. } => {
                    stored.extend(
                        self.span(kind).filter(|_| slot.is_some() || space == Some(Space::Global)),
                    );
                    space == Some(Space::Global)
                }
                Kind::Load { .. } | Kind::LoadMany { .. } => {
                    let (Some(start), Some(own)) = (slot, self.span(kind)) else { continue };
                    let clashes = |other: &Span| match own.1 == other.1 {
                        true => own.2.start < other.2.end && other.2.start < own.2.end,
                        false => own.0.overlaps(other.0),
                    };
                    if matches!(space, Some(Space::Global | Space::ReadOnly))
                        && !stored.iter().any(clashes)
                    {
                        let count = lift(&mut nodes[start..=index]);
                        words +=
                            if count > 0 { (own.2.end - own.2.start + 3) as u64 / 4 } else { 0 };
                        (slot, has_changed) = (Some(start + count), has_changed || count > 0);
                    }
                    false
                }
                // Only what nothing writes may pass.
                Kind::Call(_) if kind.is_collective() => {
                    stored.push(Span(UNKNOWN, Value::FALSE, 0..0));
                    true
                }
                Kind::Block { body, .. }
                    if !kind.may_leave()
                        && !body.has_loop()
                        && !body.has(|kind| kind.effects().must_run()) =>
                {
                    true
                }
                _ => {
                    words = MAX_WORDS;
                    false
                }
            };
            if words >= MAX_WORDS || slot.is_some_and(|slot| index > slot + MAX_DISTANCE) {
                (slot, words) = (None, 0);
                stored.clear();
            } else if is_obstacle {
                slot = slot.or(Some(index));
            }
        }
        has_changed
    }
}

/// Moves the last node to the front, after the operations that it needs, and gives how many have moved.
fn lift(nodes: &mut [Node]) -> usize {
    let (mut needed, mut places) = (Vec::new(), Vec::new());
    for (place, node) in nodes.iter().enumerate().rev() {
        let mut is_needed = places.is_empty();
        node.kind.outputs(&mut |&to| is_needed |= needed.contains(&Value::Reg(to)));
        if is_needed {
            let may_move = places.is_empty() || place > 0 && matches!(node.kind, Kind::Let(..));
            if !may_move || places.len() > MAX_OPERATIONS {
                return 0;
            }
            node.kind.inputs(&mut |&value| needed.push(value));
            places.push(place);
        }
    }
    for (moved, &place) in places.iter().rev().enumerate() {
        nodes[moved..=place].rotate_right(1);
    }
    places.len()
}
