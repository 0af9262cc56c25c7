//! Folds the count of a warp or a block whose threads are all there. Reductions choose their path by it.
//! Where that is not certain, the path for a warp with lanes missing is marked as seldom run. A part of a warp
//! waits for the whole warp where all of that comes along anyway.
//!
//! ```text
//! before                        after
//! live = ballot true            live = 0xffffffff
//! count = barrier_count true    barrier
//!                               count = 256, the declared block
//! mask = company own            mask = 0xffffffff
//! ```

use super::builder::{Builder, edit};
use crate::rust::analysis::{Defs, PointsTo, Space, Uniformity};
use crate::rust::ir::{Binary, Call, End, Function, Intrinsic, Kind, Node, Op, Reg, Type, Value};

pub const ALL_LANES: Value = Value::Const(Type::I32, u32::MAX as u64);

struct Folder {
    points_to: PointsTo,
    /// These two are sorted.
    counts: Vec<Reg>,
    full: Vec<Reg>,
    parts_keep_step: bool,
}

pub fn run(function: &mut Function) -> bool {
    let (mut counts, mut meetings, mut has_parts) = (Vec::new(), Vec::new(), false);
    function.body.walk(&mut |node| {
        counts.extend(head_count(&node.kind));
        if let Kind::Call(call) = &node.kind
            && matches!(
                call.intrinsic,
                Intrinsic::Company | Intrinsic::Ballot | Intrinsic::MatchAny
            )
        {
            meetings.push(call.results[0]);
            has_parts |= call.intrinsic == Intrinsic::Company;
        }
    });
    if counts.is_empty() && !has_parts {
        return false;
    }
    let (defs, points_to) = (Defs::of(function), PointsTo::of(function));
    let Uniformity { full_groups: mut full, mut whole_warps, .. } =
        Uniformity::of(function, &defs, &points_to);
    for list in [&mut counts, &mut full, &mut whole_warps] {
        list.sort_unstable();
    }
    // Lanes that meet apart from the rest may be waiting for those to return, which must then not wait in turn.
    let parts_keep_step = has_parts
        && meetings.iter().all(|it| whole_warps.binary_search(it).is_ok())
        && !may_spin(function);
    let folder = Folder { points_to, counts, full, parts_keep_step };
    edit(function, defs, |builder, body| {
        body.regions_mut(&mut |region| {
            builder.refill(region, |builder, nodes, _| {
                nodes.into_iter().for_each(|node| folder.node(builder, node));
            });
        });
    })
}

/// The result of a vote in which all say yes.
pub fn head_count(kind: &Kind) -> Option<Reg> {
    match kind {
        Kind::Call(Call {
            intrinsic: Intrinsic::Ballot | Intrinsic::PartBallot | Intrinsic::BarrierCount,
            results,
            operands,
        }) if operands[0] == Value::TRUE => Some(results[0]),
        _ => None,
    }
}

/// Whether a loop may wait for another thread. That may be in another part of its warp.
fn may_spin(function: &Function) -> bool {
    let (is_used, mut found) = (function.used_regs(), false);
    function.body.regions(&mut |region| {
        let End::Loop(repeat) = &region.end else { return };
        found |= repeat.body.has(|kind| match kind {
            Kind::Call(call) => {
                call.intrinsic.row().acquires() && call.results.iter().any(|it| is_used[it.index()])
            }
            Kind::Asm(asm) => !asm.is_pure,
            _ => false,
        });
    });
    found
}

impl Folder {
    fn node(&self, builder: &mut Builder, mut node: Node) {
        let has = |list: &[Reg], reg: Reg| list.binary_search(&reg).is_ok();
        builder.loc = node.loc;
        match &mut node.kind {
            Kind::Call(Call { intrinsic: Intrinsic::Company, results, .. })
                if self.parts_keep_step =>
            {
                builder.has_changed = true;
                return builder.define(results[0], Op::copy(ALL_LANES));
            }
            Kind::Call(call @ Call { intrinsic: Intrinsic::PartBallot, .. }) => {
                let mask = call.operands[1];
                if mask != ALL_LANES && builder.defs.get(mask) != Some(Op::copy(ALL_LANES)) {
                    return builder.nodes.push(node);
                }
                call.intrinsic = Intrinsic::Ballot;
                call.operands.pop();
                builder.has_changed = true;
            }
            Kind::If { condition, body } if !body.is_cold() => {
                let is_count = |value: Value| value.reg().is_some_and(|reg| has(&self.counts, reg));
                let is_local = |kind: &Kind| {
                    kind.address().is_some_and(|&at| self.points_to.space(at) == Space::Local)
                };
                // Loops that seldom run are not unrolled, so their arrays must be in registers first.
                if let Some(Op::Binary(Binary::Ne, a, b)) = builder.defs.get(*condition)
                    && (is_count(a) || is_count(b))
                    && !body.has(|kind| is_local(kind) || kind.is_barrier())
                {
                    body.nodes.insert(0, Node { kind: Kind::Cold, loc: node.loc });
                }
            }
            _ => {}
        }
        match head_count(&node.kind).filter(|&to| has(&self.full, to)) {
            Some(to) => fold(builder, to, &node.kind),
            None => builder.nodes.push(node),
        }
    }
}

fn fold(builder: &mut Builder, to: Reg, vote: &Kind) {
    let mut all = ALL_LANES;
    if let Some(block) = builder.function.block.filter(|_| vote.is_barrier()) {
        let (results, operands) = Default::default();
        builder.push(Kind::Call(Call { intrinsic: Intrinsic::Barrier, results, operands }));
        builder.function.zeroed.append(&mut builder.function.totals);
        all = Value::i32(block.iter().product());
    }
    builder.define(to, Op::copy(all));
    builder.has_changed = true;
}
