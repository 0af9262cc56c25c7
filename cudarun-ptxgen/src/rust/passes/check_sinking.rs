//! Keeps branches from between loads whose checks depend on earlier loads, as in `x[index[i]]`.
//!
//! Each load happens only if all checks so far hold, and one branch follows the last. The stores of the run
//! wait until after it.
//!
//! ```text
//! before               after
//! check i < m          j = load index[i], if i < m
//! j = load index[i]    v = load x[j], if i < m && j < n
//! check j < n          if !(i < m && j < n) { check i < m; check j < n }
//! v = load x[j]
//! ```

use super::builder::{Builder, edit, hot_regions};
use super::check_hoisting::PanicBarriers;
use crate::rust::analysis::{Defs, PointsTo};
use crate::rust::ir::Binary::{Div, Rem, UnsignedDiv, UnsignedRem};
use crate::rust::ir::{Function, Kind, Node, Op, Value};

/// Each check keeps its values in registers until the branch.
const MAX_CHECKS: usize = 10;
/// More checks in a row are better served by one test for them all.
const MAX_ADJACENT: usize = 3;

/// How many of the values that follow from a run's loads are kept track of.
const MAX_LOADED: usize = 64;

struct Sinking {
    points_to: PointsTo,
    panic_barriers: PanicBarriers,
    is_used: Vec<bool>,
}

pub fn run(function: &mut Function) -> bool {
    if !function.body.has(|kind| matches!(kind, Kind::Check(_))) {
        return false;
    }
    let pass = Sinking {
        points_to: PointsTo::of(function),
        panic_barriers: PanicBarriers::of(function),
        is_used: function.used_regs(),
    };
    edit(function, Defs::default(), |builder, body| {
        hot_regions(body, &mut |region| {
            builder.refill(region, |builder, nodes, _| {
                let mut rest = nodes.into_iter();
                while rest.len() > 0 {
                    match pass.run_length(rest.as_slice()) {
                        Some(length) => sink_checks(builder, rest.by_ref().take(length)),
                        None => {
                            let length = adjacent_checks(rest.as_slice()).max(1);
                            builder.nodes.extend(rest.by_ref().take(length));
                        }
                    }
                }
            });
        });
    })
}

fn adjacent_checks(nodes: &[Node]) -> usize {
    nodes.iter().take_while(|node| matches!(node.kind, Kind::Check(_))).count()
}

impl Sinking {
    /// Whether it is a write that may move down past the loads of other memory.
    fn may_wait(&self, kind: &Kind) -> bool {
        match kind {
            Kind::Call(call) => {
                call.is_atomic()
                    && !call.results.iter().any(|to| self.is_used[to.index()])
                    && !self.panic_barriers.has(kind)
            }
            _ => matches!(kind, Kind::Store { .. } | Kind::StoreMany { .. }),
        }
    }

    /// The run from a check to its last load, if a later check comes between two of its loads.
    fn run_length(&self, nodes: &[Node]) -> Option<usize> {
        let (mut checks, mut has_load, mut is_interrupted, mut length) = (0, false, false, None);
        let (mut writes, mut loaded, mut gains) = (Vec::new(), Vec::new(), false);
        for (index, node) in nodes.iter().enumerate() {
            let mut waits = false;
            node.kind.inputs(&mut |value| waits |= loaded.contains(value));
            if loaded.len() < MAX_LOADED && (waits || node.kind.address().is_some()) {
                node.kind.outputs(&mut |&to| loaded.push(Value::Reg(to)));
            }
            match node.kind {
                Kind::Check(_)
                    if checks < MAX_CHECKS && adjacent_checks(&nodes[index..]) <= MAX_ADJACENT =>
                {
                    (checks, is_interrupted) = (checks + 1, has_load);
                }
                _ if checks == 0 => break,
                // A later check may need its result, and the loads behind that check would wait for it.
                Kind::Let(
                    _,
                    Op::Binary(Div | Rem | UnsignedDiv | UnsignedRem, _, Value::Reg(_)),
                ) if waits => {
                    break;
                }
                Kind::Let(..) => {}
                Kind::Load { at, .. } | Kind::LoadMany { at, .. } => {
                    if writes.iter().any(|&write| self.points_to.pointee(at).overlaps(write)) {
                        break;
                    }
                    // A load that waits for another anyway loses nothing by a branch.
                    (has_load, gains) = (true, gains || is_interrupted && !waits);
                    length = gains.then_some(index + 1);
                }
                ref kind if self.may_wait(kind) && writes.len() < 4 * MAX_CHECKS => {
                    writes.extend(self.points_to.changed_by(kind));
                }
                _ => break,
            }
        }
        length
    }
}

fn sink_checks(builder: &mut Builder, run: impl Iterator<Item = Node>) {
    let (mut all_hold, mut checks, mut writes) = (Value::TRUE, Vec::new(), Vec::new());
    for node in run {
        builder.loc = node.loc;
        match node.kind {
            Kind::Check(ref check) => {
                all_hold = builder.and(all_hold, check.holds);
                checks.push(node);
            }
            Kind::Store { .. } | Kind::StoreMany { .. } | Kind::Call(_) => writes.push(node),
            _ => builder.add_under(all_hold, node),
        }
    }
    builder.fail_unless(all_hold, checks);
    builder.nodes.append(&mut writes);
    builder.has_changed = true;
}
