//! Replaces by selections a short nest of branches in a loop, such as a state machine's `match` on a pair gives.
//! Loads in it run under their conditions, and ways out of it follow it.
//!
//! ```text
//! before                               after
//! v = block L {                        v = select !a && b, x, y
//!   block M {
//!     if a { jump M }
//!     if b { jump L(x) }
//!     jump M
//!   }
//!   jump L(y)
//! }
//! ```

use super::builder::{Builder, edit, hot_regions};
use super::if_conversion::cost;
use crate::rust::analysis::{Defs, PointsTo, likely_to_differ};
use crate::rust::ir::{Binary, End, Function, Kind, Label, Node, Op, Region, Value};

/// The most operations, branches and results in the nest, all of which each thread will run.
const MAX_COST: usize = 16;
/// The same where it loads and the lanes of a warp may part, as each arm would wait for its own loads in turn.
const MAX_COST_WITH_LOADS: usize = 28;

/// A jump, with the condition on which it is taken.
type Way = (Label, Value, Vec<Value>);

pub fn run(function: &mut Function) -> bool {
    if !function.body.has_loop() {
        return false;
    }
    let points_to = PointsTo::of(function);
    let differs = likely_to_differ(function, &points_to);
    let is_short_nest = |node: &Node| is_short_nest(node, &differs);
    edit(function, Defs::of(function), |builder, body| {
        hot_regions(body, &mut |region| {
            let End::Loop(repeat) = &mut region.end else { return };
            if repeat.body.nodes.iter().any(is_short_nest) {
                builder.refill(&mut repeat.body, |builder, nodes, _| {
                    for node in nodes {
                        if is_short_nest(&node) {
                            let region = Region { nodes: vec![node], end: End::Unreachable };
                            let (start, mut exits) = (builder.nodes.len(), Vec::new());
                            flatten(builder, region, Value::TRUE, &mut exits);
                            share_loads(builder, start);
                            for (label, condition, values) in exits {
                                let body =
                                    Region { nodes: Vec::new(), end: End::Jump(label, values) };
                                builder.push(Kind::If { condition, body });
                            }
                        } else {
                            builder.nodes.push(node);
                        }
                    }
                });
                builder.has_changed = true;
            }
        });
    })
}

fn is_short_nest(node: &Node, differs: &[bool]) -> bool {
    let Kind::Block { body, results, .. } = &node.kind else { return false };
    let (mut total, mut branches, mut only_jumps) = (results.len(), 0, true);
    let (mut parts_lanes, mut loads) = (false, false);
    body.walk(&mut |node| match &node.kind {
        Kind::Block { results, .. } => total += results.len(),
        Kind::If { condition, .. } => {
            branches += 1;
            parts_lanes |= condition.reg().is_some_and(|it| differs.get(it.index()) == Some(&true));
        }
        Kind::Load { .. } => (total, loads) = (total + 1, true),
        kind => total += cost(kind, false).unwrap_or(MAX_COST_WITH_LOADS),
    });
    body.regions(&mut |region| only_jumps &= matches!(region.end, End::Jump(..)));
    let pays = match loads {
        true => parts_lanes && total + branches <= MAX_COST_WITH_LOADS,
        false => total + branches <= MAX_COST && !node.kind.may_leave(),
    };
    branches > 1 && only_jumps && pays
}

fn flatten(builder: &mut Builder, region: Region, mut is_reached: Value, ways: &mut Vec<Way>) {
    for node in region.nodes {
        builder.loc = node.loc;
        match node.kind {
            Kind::If { condition, body } => {
                let (is_taken, opposite) =
                    (builder.and(is_reached, condition), builder.not(condition));
                flatten(builder, body, is_taken, ways);
                is_reached = builder.and(is_reached, opposite);
            }
            Kind::Block { label, results, body } => {
                let before = ways.len();
                flatten(builder, body, is_reached, ways);
                let own: Vec<_> = ways.extract_if(.., |way| way.0 == label).collect();
                for (index, to) in results.into_iter().enumerate() {
                    let zero = Value::Const(builder.type_of(Value::Reg(to)), 0);
                    let chosen = choose(builder, &own, index).unwrap_or(zero);
                    builder.define(to, Op::copy(chosen));
                }
                for way in &ways[before..] {
                    let stays = builder.not(way.1);
                    is_reached = builder.and(is_reached, stays);
                }
            }
            Kind::Let(to, op) => builder.define(to, op),
            _ => builder.add_under(is_reached, node),
        }
    }
    if let End::Jump(label, values) = region.end {
        ways.push((label, is_reached, values));
    }
}

/// The conditions of which `all` says that each holds.
fn conjuncts(defs: &Defs, all: Value, found: &mut Vec<Op>) {
    match defs.get(all) {
        Some(Op::Binary(Binary::And, a, b)) if found.len() < MAX_COST => {
            [a, b].into_iter().for_each(|it| conjuncts(defs, it, found))
        }
        _ if all == Value::TRUE => {}
        op => found.push(op.unwrap_or(Op::copy(all))),
    }
}

/// Each arm of a `match` on a reference loads for itself. It takes an earlier arm's value, where that is sure to be there.
fn share_loads(builder: &mut Builder, start: usize) {
    let mut earlier = Vec::<(_, Vec<Op>, _)>::new();
    for node in &mut builder.nodes[start..] {
        let Kind::LoadMany { ref to, cell, at, guard } = node.kind else { continue };
        let (to, mut own) = (to[0], Vec::new());
        conjuncts(&builder.defs, guard, &mut own);
        match earlier.iter().find(|it| it.0 == (cell, at) && it.1.iter().all(|it| own.contains(it)))
        {
            Some(&(.., loaded)) => node.kind = Kind::Let(to, Op::copy(Value::Reg(loaded))),
            None => earlier.push(((cell, at), own, to)),
        }
    }
}

/// The value that most ways pass needs no condition.
fn choose(builder: &mut Builder, ways: &[Way], index: usize) -> Option<Value> {
    let passing = |value: Value| ways.iter().filter(move |way| way.2[index] == value);
    let mut chosen = ways.iter().map(|way| way.2[index]).max_by_key(|&it| passing(it).count())?;
    let mut done = vec![chosen];
    for value in ways.iter().map(|way| way.2[index]) {
        if !done.contains(&value) {
            let which = passing(value)
                .fold(Value::FALSE, |any, way| builder.binary(Binary::Or, any, way.1));
            chosen = builder.op(Op::Select(which, value, chosen));
            done.push(value);
        }
    }
    Some(chosen)
}
