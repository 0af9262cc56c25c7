//! Puts off a pipeline step's last product until the next step has started its first. The tensor cores then work on
//! it during the arithmetic between the two, as attention's softmax is. No value changes.
//!
//! ```text
//! before                      after
//! loop (sum) {                s = product q, k;  p = softmax s
//!   s = product q, k          loop (sum, p) {
//!   free the last stage         if done { jump L(product p, v, sum) }
//!   p = softmax s               s = product q, k;  t = product p, v, sum
//!   next product p, v, sum      p' = softmax s
//! }                             free the last stage;  next t, p'
//!                             }
//! ```

use std::collections::HashSet;

use super::builder::{Builder, edit, treat_loops};
use super::rename::Renames;
use crate::rust::analysis::Defs;
use crate::rust::ir::{
    Binary, End, Function, GroupProduct, Intrinsic, Kind, Loop, Node, Op, Reg, Region, Value,
};
use crate::rust::limits;

/// Less arithmetic than this is not worth a second copy of the loop's body.
const MIN_NODES: usize = 100;
/// What a thread needs besides its tiles.
const SPARE_REGISTERS: u64 = 48;

/// Positions among the nodes of a loop's body.
struct Plan {
    exit: usize,
    /// The nodes that free the last step's stage and fill it again, but for their arithmetic.
    refill: Vec<usize>,
    /// The last product, after what only prepares its operands.
    deferred: Vec<usize>,
    /// The parameters that hold its sums, each with the result that it gets next.
    sums: Vec<(Reg, Reg)>,
    /// What else those nodes take from their own step.
    inputs: Vec<Reg>,
}

pub fn run(function: &mut Function) -> bool {
    function.has_spare_stage
        && edit(function, Defs::of(function), |builder, body| {
            builder.has_changed = treat_loops(body, &mut |region| {
                let End::Loop(repeat) = &region.end else { return false };
                let Some(plan) = plan(builder.function, repeat) else { return false };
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

fn takes(node: &Node, regs: &HashSet<Reg>) -> bool {
    let mut found = false;
    let mut see = |value: &Value| found |= value.reg().is_some_and(|reg| regs.contains(&reg));
    node.kind.inputs(&mut see);
    node.kind.body().inspect(|body| body.inputs(&mut see));
    found
}

fn plan(function: &Function, repeat: &Loop) -> Option<Plan> {
    let (nodes, End::Jump(label, next)) = (&repeat.body.nodes, &repeat.body.end) else {
        return None;
    };
    let calls = |intrinsic| {
        (0..nodes.len())
            .filter(move |&at| nodes[at].kind.has(|kind| kind.call_of(intrinsic).is_some()))
    };
    let only = |intrinsic| calls(intrinsic).next().filter(|_| calls(intrinsic).count() == 1);
    let (wait, copies) = (only(Intrinsic::WaitForProducts)?, only(Intrinsic::CopyTensor)?);
    let (last, exit) = (
        calls(Intrinsic::WarpgroupProduct).next_back()?,
        nodes.iter().position(|node| node.kind.may_leave())?,
    );
    let call = nodes[last].kind.call_of(Intrinsic::WarpgroupProduct)?;
    let refill: Vec<_> = (wait..=copies)
        .filter(|&at| !matches!(nodes[at].kind, Kind::Let(..) | Kind::Load { .. }))
        .collect();
    let is_simple = |kind: &Kind| match kind {
        Kind::Call(call) => {
            matches!(call.intrinsic, Intrinsic::WaitForProducts | Intrinsic::WarpBarrier)
        }
        kind => matches!(kind, Kind::Block { results, .. } if results.is_empty()),
    };
    // After a barrier, the memory of a tile that the step has made may hold another.
    let is_regular = *label == repeat.label
        && matches!(&nodes[exit].kind, Kind::If { body, .. } if body.nodes.is_empty() && matches!(body.end, End::Jump(..)))
        && nodes[exit + 1..].iter().all(|node| !node.kind.may_leave())
        && !repeat.body.has(Kind::is_barrier)
        && refill.iter().all(|&at| is_simple(&nodes[at].kind));
    if !is_regular
        || exit > wait
        || last < copies + MIN_NODES
        || !has_registers(function, repeat, &GroupProduct::of(call))
    {
        return None;
    }
    let param = |&result: &Reg| {
        Some((repeat.params[next.iter().position(|it| it.reg() == Some(result))?].0, result))
    };
    let sums = call.results.iter().map(param).collect::<Option<Vec<_>>>()?;
    let (mut late, mut deferred) =
        (sums.iter().map(|sum| sum.0).collect::<HashSet<_>>(), Vec::new());
    for (at, node) in nodes.iter().enumerate().filter(|it| it.0 != exit) {
        // A descriptor is cheaper to compute again than to keep.
        let is_descriptor = matches!(node.kind, Kind::Let(to, Op::Binary(Binary::Add, _, Value::Const(..))) if call.operands.contains(&Value::Reg(to)));
        if at == last || takes(node, &late) {
            (at == last || at < last && matches!(node.kind, Kind::Let(..))).then_some(())?;
            node.kind.outputs(&mut |&reg| _ = late.insert(reg));
        } else if !is_descriptor {
            continue;
        }
        deferred.push(at);
    }
    let leaves_early = |value: &Value| {
        value.reg().is_some_and(|reg| late.contains(&reg) && sums.iter().all(|sum| sum.0 != reg))
    };
    let mut is_seen =
        next.iter().filter(|it| it.reg().is_some_and(|reg| late.contains(&reg))).count()
            != sums.len();
    nodes[exit]
        .kind
        .inputs(&mut |value| is_seen |= value.reg().is_some_and(|reg| late.contains(&reg)));
    nodes[exit].kind.body()?.inputs(&mut |value| is_seen |= leaves_early(value));
    let mut own: HashSet<_> =
        repeat.params.iter().map(|param| param.0).filter(|reg| !late.contains(reg)).collect();
    for at in (0..last).filter(|at| !deferred.contains(at)) {
        nodes[at].kind.outputs(&mut |&reg| _ = own.insert(reg));
    }
    let mut inputs = Vec::new();
    for &at in &deferred {
        nodes[at]
            .kind
            .inputs(&mut |value| inputs.extend(value.reg().filter(|reg| own.remove(reg))));
    }
    (!is_seen).then_some(Plan { exit, refill, deferred, sums, inputs })
}

/// Whether a thread can hold the sums of all the products, and the deferred one's factors from two steps.
fn has_registers(function: &Function, repeat: &Loop, last: &GroupProduct<'_>) -> bool {
    let mut needed = if last.is_left_in_registers() { 2 * 4 * last.steps().count() } else { 0 };
    repeat.body.walk(&mut |node| {
        needed +=
            node.kind.call_of(Intrinsic::WarpgroupProduct).map_or(0, |call| call.results.len())
    });
    needed as u64 + SPARE_REGISTERS <= limits::registers(function)
}

/// Adds the first step to the builder's nodes, and makes the loop do the rest.
fn rotate(builder: &mut Builder, repeat: &mut Loop, plan: &Plan) {
    let Region { nodes, end: End::Jump(label, next) } = std::mem::take(&mut repeat.body) else {
        return;
    };
    let pick =
        |positions: &[usize]| positions.iter().map(|&at| nodes[at].clone()).collect::<Vec<_>>();
    let (deferred, mut refill) = (pick(&plan.deferred), pick(&plan.refill));
    if let Kind::Call(wait) = &mut refill[0].kind {
        wait.operands[0] = Value::i32(0);
    }
    // The assembler would move that wait up over all the arithmetic, but it moves nothing over a loop. So the wait
    // for this step's stage, which is one, comes once more.
    let arrival = nodes.iter().find(|node| node.kind.call_of(Intrinsic::MbarrierWait).is_some());
    refill.splice(..0, arrival.cloned());
    let stays = |at: &usize| !plan.refill.contains(at) && Some(at) != plan.deferred.last();
    let [before, after] = [0..plan.refill[0], plan.refill[0]..nodes.len()]
        .map(|range| pick(&range.filter(stays).collect::<Vec<_>>()));
    let passed: Vec<_> =
        next.into_iter().chain(plan.inputs.iter().copied().map(Value::Reg)).collect();

    let mut first = Renames::default();
    repeat.params.iter().for_each(|&(param, value)| first.set(param, value));
    [&before, &after, &refill].into_iter().for_each(|part| first.copy(builder, part));
    plan.sums.iter().for_each(|&(param, result)| first.set(result, first.get(Value::Reg(param))));
    let kept: Vec<_> = plan
        .inputs
        .iter()
        .map(|&reg| builder.function.new_reg(builder.type_of(Value::Reg(reg))))
        .collect();
    let regs = repeat.params.iter().map(|param| param.0).chain(kept.iter().copied());
    repeat.params = regs.zip(passed.iter().map(|&value| first.get(value))).collect();

    // It adds the last step's product, and renames that product's results, or else its parameters, to the new sums.
    let finish = |builder: &mut Builder, as_params: bool| {
        let (mut names, mut sums) = (Renames::default(), Renames::default());
        plan.inputs.iter().zip(&kept).for_each(|(&input, &reg)| names.set(input, Value::Reg(reg)));
        names.copy(builder, &deferred);
        for &(param, result) in &plan.sums {
            sums.set(if as_params { param } else { result }, names.get(Value::Reg(result)));
        }
        sums
    };
    repeat.body = builder.region(|builder| {
        for (at, mut node) in before.into_iter().enumerate() {
            if let Some(body) = node.kind.body_mut().filter(|_| at == plan.exit) {
                builder.refill(body, |builder, _, end| finish(builder, true).end(end));
            }
            builder.nodes.push(node);
        }
        let sums = finish(builder, false);
        builder.nodes.extend(after.into_iter().chain(refill));
        End::Jump(label, passed.iter().map(|&value| sums.get(value)).collect())
    });
}
