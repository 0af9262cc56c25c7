//! Replaces short branches by selections, so that the code around them is one straight run.
//!
//! ```text
//! before                  after
//! v = block L {           v = select c, a, b + 1
//!   if c { jump L(a) }
//!   jump L(b + 1)
//! }
//! ```

use super::builder::{Builder, edit, hot_regions};
use crate::rust::analysis::{Defs, PointsTo, Space};
use crate::rust::ir::intrinsic::Cost;
use crate::rust::ir::{Binary, End, Function, Kind, Label, Node, Op, Reg, Region, Type, Value};

/// The most work that both sides may do together, and then of the selections.
const MAX_COST: usize = 8;
/// The same where a side reaches a buffer or has a check, since accesses that overlap repay much more.
const MAX_COST_WITH_MEMORY: usize = 24;

pub fn run(function: &mut Function) -> bool {
    convert(function, None)
}

/// Takes loads, stores and checks along too, under their conditions. It comes after range analysis, which learns
/// from the branches.
pub fn predicate(function: &mut Function) -> bool {
    convert(function, Some(&PointsTo::of(function)))
}

fn convert(function: &mut Function, memory: Option<&PointsTo>) -> bool {
    edit(function, Defs::default(), |builder, body| {
        hot_regions(body, &mut |region| {
            builder.refill(region, |builder, nodes, _| {
                for node in nodes {
                    builder.loc = node.loc;
                    match node.kind {
                        Kind::Block { label, results, body } if is_short(label, &body, memory) => {
                            flatten(builder, &results, body);
                        }
                        Kind::If { condition, body } if memory.is_some() => {
                            add_exit(builder, condition, body)
                        }
                        _ => builder.nodes.push(node),
                    }
                }
            });
        });
    })
}

/// `None` if it must not or should not run when its branch is not taken.
pub fn cost(kind: &Kind, takes_memory: bool) -> Option<usize> {
    use Binary::{Div, Rem, UnsignedDiv, UnsignedRem};
    match kind {
        Kind::Let(_, Op::Binary(Div | Rem | UnsignedDiv | UnsignedRem, _, divisor)) => {
            matches!(divisor, Value::Const(ty, _) if ty.is_integer()).then_some(4)
        }
        Kind::Let(_, Op::Intrinsic(intrinsic, _)) if intrinsic.row().cost == Cost::Slow => None,
        Kind::Let(..) => Some(1),
        Kind::Load { .. }
        | Kind::LoadMany { .. }
        | Kind::Store { .. }
        | Kind::StoreMany { .. }
        | Kind::Check(_) => takes_memory.then_some(1),
        _ => None,
    }
}

fn is_short(label: Label, body: &Region, memory: Option<&PointsTo>) -> bool {
    let takes_memory = memory.is_some();
    let End::Jump(to, last) = &body.end else { return false };
    let total = |nodes: &[Node]| {
        nodes.iter().map(|node| cost(&node.kind, takes_memory)).sum::<Option<usize>>()
    };
    let node_cost = |node: &Node| match &node.kind {
        Kind::If { body: Region { nodes, end: End::Jump(to, values) }, .. } if *to == label => {
            Some(total(nodes)? + values.iter().zip(last).filter(|(a, b)| a != b).count())
        }
        kind => cost(kind, takes_memory),
    };
    // The assembler deals with a store by itself, unless a check's branch is in the way.
    if body.has(|kind| matches!(kind, Kind::Store { .. }))
        && !body.has(|kind| matches!(kind, Kind::Check(_)))
    {
        return false;
    }
    let is_far = |at: &Value| memory.is_some_and(|memory| memory.space(*at) != Space::Shared);
    let has_access =
        || body.has(|kind| matches!(kind, Kind::Check(_)) || kind.address().is_some_and(is_far));
    let cost = body.nodes.iter().map(node_cost).sum::<Option<usize>>();
    *to == label
        && cost.is_some_and(|cost| cost <= MAX_COST || cost <= MAX_COST_WITH_MEMORY && has_access())
}

fn flatten(builder: &mut Builder, results: &[Reg], body: Region) {
    let (mut arms, mut is_reached) = (Vec::new(), Value::TRUE);
    for node in body.nodes {
        builder.loc = node.loc;
        let Kind::If { condition, body } = node.kind else {
            builder.add_under(is_reached, node);
            continue;
        };
        let (is_taken, opposite) = (builder.and(is_reached, condition), builder.not(condition));
        body.nodes.into_iter().for_each(|node| builder.add_under(is_taken, node));
        is_reached = builder.and(is_reached, opposite);
        if let End::Jump(_, values) = body.end {
            arms.push((condition, values));
        }
    }
    let End::Jump(_, last) = body.end else { return };
    // Between two lists of values, one condition serves all the selections.
    if let Some((_, other)) = arms.iter().find(|arm| arm.1 != last)
        && arms.len() > 1
        && results.len() > 1
        && arms.iter().all(|arm| arm.1 == *other || arm.1 == last)
    {
        let is_other = arms.iter().rfold(Value::FALSE, |rest, (which, values)| {
            builder.op(Op::Select(*which, Value::new(Type::Bool, (values == other).into()), rest))
        });
        arms = vec![(is_other, other.clone())];
        is_reached = builder.not(is_other);
    }
    for (index, (&to, &last)) in results.iter().zip(&last).enumerate() {
        let mut choices: Vec<_> =
            arms.iter().map(|(which, values)| (*which, values[index])).collect();
        let chosen = match choices.pop() {
            // That is what `&&` gives.
            Some((_, other)) if choices.iter().all(|choice| choice.1 == other) => {
                builder.op(Op::Select(is_reached, last, other))
            }
            latest => choices
                .iter()
                .chain(&latest)
                .rfold(last, |rest, &(which, value)| builder.op(Op::Select(which, value, rest))),
        };
        builder.define(to, Op::copy(chosen));
    }
    builder.has_changed = true;
}

/// Joins a bare way out to the same one just before it.
fn add_exit(builder: &mut Builder, mut condition: Value, body: Region) {
    let is_same = |other: &Region| match (&body.end, &other.end) {
        _ if !body.nodes.is_empty() || !other.nodes.is_empty() => false,
        (End::Jump(a, x), End::Jump(b, y)) => a == b && x == y,
        (a, b) => matches!((a, b), (End::Return, End::Return)),
    };
    // A loop's own test has to stay as it is.
    let is_header = |before: &[Node], test: Value| {
        let compares = |node: &Node| matches!(node.kind, Kind::Let(to, Op::Binary(op, a, _)) if Value::Reg(to) == test && op.is_comparison() && builder.type_of(a).is_integer());
        !matches!(body.end, End::Return)
            && before.len() <= MAX_COST
            && before.iter().all(|node| matches!(node.kind, Kind::Let(..)))
            && before.iter().any(compares)
    };
    let lets = builder
        .nodes
        .iter()
        .rev()
        .take(4)
        .take_while(|node| cost(&node.kind, false).is_some())
        .count();
    if let Some(place) = builder.nodes.len().checked_sub(lets + 1)
        && let Kind::If { condition: earlier, body: other } = &builder.nodes[place].kind
        && is_same(other)
        && !is_header(&builder.nodes[..place], *earlier)
    {
        condition = builder.binary(Binary::Or, *earlier, condition);
        builder.nodes.remove(place);
        builder.has_changed = true;
    }
    builder.push(Kind::If { condition, body });
}
