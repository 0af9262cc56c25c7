//! Starts a pipeline's first copies as early as can be: before arithmetic that they do not need, and in a loop over
//! tiles, before the last tile is finished and stored.
//!
//! ```text
//! before                    after
//! loop {                    find a tile, or leave;  start copies
//!   find a tile, or leave   loop {
//!   start copies              multiply
//!   multiply                  more = find the next tile;  if more { start its copies }
//!   store                     store;  if !more { leave }
//! }                         }
//! ```

use std::collections::HashSet;
use std::mem;

use super::builder::{Builder, edit, treat_loops};
use super::rename::Renames;
use crate::rust::analysis::{Defs, PointsTo, Space};
use crate::rust::ir::{End, Function, Intrinsic, Kind, Loop, Node, Reg, Region, Type, Value};

fn position(nodes: &[Node], intrinsic: Intrinsic) -> Option<usize> {
    nodes.iter().position(|node| node.kind.has(|kind| kind.call_of(intrinsic).is_some()))
}

fn inputs(node: &Node, regs: &mut HashSet<Reg>) {
    node.kind.inputs(&mut |value| regs.extend(value.reg()));
    node.kind.body().inspect(|body| body.inputs(&mut |value| regs.extend(value.reg())));
}

/// Moves the arithmetic that the first copies do not need to after them.
pub fn start_early(function: &mut Function) {
    function.body.regions_mut(&mut |region| {
        let Some(copies) = position(&region.nodes, Intrinsic::CopyTensor) else { return };
        if position(&region.nodes, Intrinsic::MbarrierInit).is_none_or(|init| init >= copies) {
            return;
        }
        let (mut needed, mut early, mut late) = (HashSet::new(), Vec::new(), Vec::new());
        for node in region.nodes.drain(..=copies).rev() {
            if matches!(node.kind, Kind::Let(to, _) if !needed.contains(&to)) {
                late.push(node);
            } else {
                inputs(&node, &mut needed);
                early.push(node);
            }
        }
        region.nodes.splice(..0, early.into_iter().rev().chain(late.into_iter().rev()));
    });
}

/// The rest. It says whether it found a loop to do it in.
pub fn run(function: &mut Function) -> bool {
    let points_to = PointsTo::of(function);
    edit(function, Defs::of(function), |builder, body| {
        builder.has_changed = treat_loops(body, &mut |region| {
            let End::Loop(repeat) = &region.end else { return false };
            let Some(plan) = plan(repeat, &points_to) else { return false };
            builder.refill(region, |builder, nodes, end| {
                builder.nodes = nodes;
                if let End::Loop(repeat) = end {
                    rotate(builder, repeat, &plan);
                }
            });
            true
        });
    })
}

/// Positions among the nodes of a loop's body.
struct Plan {
    exit: usize,
    /// Where the opening ends, which finds a tile and starts its copies, and where the pipeline does.
    opening: usize,
    pipeline: usize,
}

/// Whether it may come before the end of the last round, since neither sees what the other does.
fn is_independent(kind: &Kind, points_to: &PointsTo) -> bool {
    use Intrinsic::*;
    match kind {
        Kind::Load { at, .. } | Kind::LoadMany { at, .. } => {
            points_to.space(*at) == Space::ReadOnly
        }
        Kind::Call(call) => matches!(
            call.intrinsic,
            ReserveStages
                | WaitForProducts
                | Elect
                | MbarrierInit
                | ProxyFence
                | Barrier
                | MbarrierExpect
                | CopyTensor
                | CopyStarted
        ),
        Kind::Let(..) | Kind::Cold | Kind::If { .. } | Kind::Block { .. } | Kind::Check(_) => true,
        Kind::Store { .. } | Kind::StoreMany { .. } | Kind::Print { .. } | Kind::Asm(_) => false,
    }
}

fn plan(repeat: &Loop, points_to: &PointsTo) -> Option<Plan> {
    let (nodes, End::Jump(label, next)) = (&repeat.body.nodes, &repeat.body.end) else {
        return None;
    };
    let (opening, pipeline) = (
        position(nodes, Intrinsic::CopyTensor)? + 1,
        position(nodes, Intrinsic::MbarrierInvalidate)? + 1,
    );
    let exit = nodes.iter().position(|node| node.kind.may_leave())?;
    let mut own = HashSet::new();
    nodes[..exit]
        .iter()
        .for_each(|node| node.kind.outputs(&mut |&reg| _ = own.insert(Value::Reg(reg))));
    let only_leaves = |body: &Region| match &body.end {
        End::Jump(to, values) => {
            to != label && !values.iter().any(|it| own.contains(it)) && body.nodes.is_empty()
        }
        end => matches!(end, End::Return) && body.nodes.is_empty(),
    };
    let is_regular = *label == repeat.label
        && exit < opening
        && opening < pipeline
        && matches!(&nodes[exit].kind, Kind::If { body, .. } if only_leaves(body))
        && nodes[exit + 1..].iter().all(|node| !node.kind.may_leave())
        && nodes[..opening]
            .iter()
            .all(|node| !node.kind.has(|kind| !is_independent(kind, points_to)))
        && nodes[..opening]
            .iter()
            .filter(|node| node.kind.call_of(Intrinsic::ReserveStages).is_some())
            .count()
            == 1
        && position(&nodes[pipeline..], Intrinsic::CopyTensor).is_none()
        // Else the end that was found is that of a pipeline inside this one.
        && position(&nodes[pipeline..], Intrinsic::MbarrierInvalidate).is_none()
        && nodes[pipeline..].iter().any(|node| {
            node.kind.has(|kind| matches!(kind, Kind::Store { .. } | Kind::StoreMany { .. }))
        });
    let (mut taken, mut is_late) = (HashSet::new(), false);
    for (at, node) in nodes[..opening].iter().enumerate() {
        match node.kind {
            Kind::If { condition, .. } if at == exit => taken.extend(condition.reg()),
            _ => inputs(node, &mut taken),
        }
    }
    for node in &nodes[pipeline..] {
        node.kind.outputs(&mut |&reg| {
            is_late |= repeat
                .params
                .iter()
                .zip(next)
                .any(|(param, value)| taken.contains(&param.0) && value.reg() == Some(reg));
        });
    }
    (is_regular && !is_late).then_some(Plan { exit, opening, pipeline })
}

/// Adds the first opening to the builder's nodes, and makes the loop end each round with the next one's.
fn rotate(builder: &mut Builder, repeat: &mut Loop, plan: &Plan) {
    let Region { nodes: mut opening, end: End::Jump(label, next) } = mem::take(&mut repeat.body)
    else {
        return;
    };
    let ending = opening.split_off(plan.pipeline);
    let pipeline = opening.split_off(plan.opening);
    let Kind::If { condition, body: mut leave } = opening[plan.exit].kind.clone() else { return };
    let mut at_end = Renames::default();
    repeat.params.iter().zip(&next).for_each(|(param, &value)| at_end.set(param.0, value));
    at_end.region(&mut leave);
    // The stages are now in use all through the loop.
    let (stages, opening): (Vec<_>, Vec<_>) =
        opening.into_iter().partition(|node| node.kind.call_of(Intrinsic::ReserveStages).is_some());
    builder.nodes.extend(stages);
    let mut taken: HashSet<_> = next.iter().filter_map(|value| value.reg()).collect();
    pipeline.iter().chain(&ending).for_each(|node| inputs(node, &mut taken));
    let mut kept = Vec::new();
    opening.iter().for_each(|node| node.kind.outputs(&mut |reg| kept.extend(taken.get(reg))));

    // They become the loop's parameters.
    kept.iter().for_each(|&reg| builder.defs.forget(reg));
    let open = |builder: &mut Builder,
                opening: &[Node],
                params: &mut dyn Iterator<Item = (Reg, Value)>| {
        let mut names = Renames::default();
        params.for_each(|(param, value)| names.set(param, value));
        names.copy(builder, opening);
        kept.iter().map(|&reg| names.get(Value::Reg(reg))).collect::<Vec<_>>()
    };
    let first = open(builder, &opening, &mut repeat.params.iter().copied());
    let (found, types) = (
        builder.function.new_label(),
        kept.iter().map(|&reg| builder.type_of(Value::Reg(reg))).collect::<Vec<_>>(),
    );
    let none = types.iter().map(|&ty| Value::Const(ty, 0)).chain([Value::TRUE]).collect();
    let mut again = opening;
    for node in again.iter_mut().filter(|node| node.kind.may_leave()).take(1) {
        node.kind = Kind::If {
            condition,
            body: Region { nodes: Vec::new(), end: End::Jump(found, Vec::clone(&none)) },
        };
    }
    repeat.body = builder.region(|builder| {
        builder.nodes = pipeline;
        let body = builder.region(|builder| {
            let mut values = open(
                builder,
                &again,
                &mut repeat.params.iter().map(|param| param.0).zip(next.iter().copied()),
            );
            values.push(Value::FALSE);
            End::Jump(found, values)
        });
        let results: Vec<_> =
            types.iter().chain([&Type::Bool]).map(|&ty| builder.function.new_reg(ty)).collect();
        let mut values: Vec<_> = results.iter().copied().map(Value::Reg).collect();
        builder.push(Kind::Block { label: found, results, body });
        builder.nodes.extend(ending);
        let condition = values.pop().unwrap_or(Value::TRUE);
        builder.push(Kind::If { condition, body: leave });
        End::Jump(label, next.into_iter().chain(values).collect())
    });
    repeat.params.extend(kept.into_iter().zip(first));
}
