//! Sends a jump straight to the side of a branch that its constant values decide. That is what becomes of
//! an `Option` that is matched at once, and of `&&` in a condition.
//!
//! ```text
//! before                         after
//! some, v = block L {            if c { return }
//!   if c { jump L(false, 0) }    use x
//!   jump L(true, x)
//! }                              (once `simplify_cfg` has run)
//! if !some { return }
//! use v
//! ```

use super::builder::{Builder, edit};
use super::rename::Renames;
use crate::rust::analysis::Defs;
use crate::rust::ir::{End, Function, Kind, Label, Node, Op, Reg, Region, Value, eval};

/// The most operations between a block and the branch.
const MAX_LETS: usize = 4;
/// Each rewrite nests the block two levels deeper, until the flow is straightened.
const MAX_DEPTH: usize = 64;

pub fn run(function: &mut Function) -> bool {
    edit(function, Defs::default(), |builder, body| {
        sink_blocks(body, builder.function.regs.len());
        region(builder, &mut Renames::default(), body, 0);
    })
}

/// Moves a block into the next one, where that starts with a branch which the first one's jumps decide. That is how
/// a `match` with a value follows a call.
fn sink_blocks(body: &mut Region, regs: usize) {
    let mut pairs = 0;
    body.regions(&mut |region| {
        pairs += (0..region.nodes.len()).filter_map(|at| follower(&region.nodes[at..])).count()
    });
    if pairs == 0 {
        return;
    }
    let mut uses = vec![0; regs];
    body.inputs(&mut |value| value.reg().into_iter().for_each(|reg| uses[reg.index()] += 1));
    body.regions_mut(&mut |region| {
        let mut start = 0;
        while start < region.nodes.len() {
            if let Some(distance) = follower(&region.nodes[start..]) {
                let (run, mut defined, mut inside) =
                    (&region.nodes[start..=start + distance], Vec::new(), 0);
                run[..distance]
                    .iter()
                    .for_each(|node| node.kind.outputs(&mut |&reg| defined.push(reg)));
                let mut count = |value: &Value| {
                    inside += usize::from(value.reg().is_some_and(|reg| defined.contains(&reg)))
                };
                run[1..distance].iter().for_each(|node| node.kind.inputs(&mut count));
                innermost(&mut region.nodes[start + distance]).inputs(&mut count);
                if inside == defined.iter().map(|reg| uses[reg.index()]).sum() {
                    let moved: Vec<_> = region.nodes.drain(start..start + distance).collect();
                    innermost(&mut region.nodes[start]).nodes.splice(..0, moved);
                }
            }
            start += 1;
        }
    });
}

/// The body of the last of the blocks that start together.
fn innermost(block: &mut Node) -> &mut Region {
    let body = block.kind.body_mut().expect("`follower` has found a block");
    if matches!(body.nodes[0].kind, Kind::Block { .. }) {
        innermost(&mut body.nodes[0])
    } else {
        body
    }
}

/// How far on the block is that the first node could move into.
fn follower(nodes: &[Node]) -> Option<usize> {
    let Kind::Block { label, results, body } = &nodes[0].kind else { return None };
    let distance = 1 + nodes[1..]
        .iter()
        .take(MAX_LETS + 1)
        .position(|node| !matches!(node.kind, Kind::Let(..)))?;
    let Kind::Block { body: next, .. } = &nodes[distance].kind else { return None };
    let mut next = next;
    while let Kind::Block { body, .. } = &next.nodes.first()?.kind {
        next = body;
    }
    let Kind::If { condition, .. } = next.nodes[0].kind else { return None };
    let (lets, mut is_decided) = (lets(&nodes[1..distance]), false);
    let regs: Vec<_> = results.iter().copied().chain(lets.iter().map(|it| it.0)).collect();
    if !results.is_empty() {
        body.regions(&mut |region| {
            is_decided |= decide(&region.end, *label, &regs, &lets, condition).is_some()
        });
    }
    is_decided.then_some(distance)
}

fn lets(nodes: &[Node]) -> Vec<(Reg, Op)> {
    let as_let =
        |node: &Node| if let Kind::Let(to, op) = node.kind { Some((to, op)) } else { None };
    nodes.iter().filter_map(as_let).take(MAX_LETS + 1).collect()
}

/// Gives the depth of the deepest region inside.
fn region(builder: &mut Builder, renames: &mut Renames, this: &mut Region, depth: usize) -> usize {
    let mut deepest = depth;
    builder.refill(this, |builder, nodes, end| {
        // That of the latest node that has a body.
        let mut latest = depth;
        for mut node in nodes {
            let inner = node.kind.body_mut().map(|body| region(builder, renames, body, depth + 1));
            builder.loc = node.loc;
            if let Kind::If { condition, body } = &mut node.kind
                && latest < MAX_DEPTH
                && thread(builder, renames, *condition, body).is_some()
            {
                latest = latest.max(inner.unwrap_or(0)) + 2;
                builder.has_changed = true;
            } else {
                latest = inner.unwrap_or(latest);
                builder.nodes.push(node);
            }
            deepest = deepest.max(latest);
        }
        if let End::Loop(repeat) = end {
            deepest = deepest.max(region(builder, renames, &mut repeat.body, depth + 1));
        }
    });
    deepest
}

/// Makes `block past { block taken { block; lets; if condition { jump taken }; jump past }; arm }`, where
/// each of the two new blocks gives the old one's results and those of the `Let`s.
fn thread(
    builder: &mut Builder,
    renames: &mut Renames,
    condition: Value,
    arm: &mut Region,
) -> Option<()> {
    let start = builder.nodes.iter().rposition(|node| !matches!(node.kind, Kind::Let(..)))?;
    let Kind::Block { label, results, body } = &builder.nodes[start].kind else { return None };
    let lets = lets(&builder.nodes[start + 1..]);
    let (label, mut regs) = (*label, results.clone());
    regs.extend(lets.iter().map(|&(to, _)| to));
    let mut is_decided = false;
    if lets.len() <= MAX_LETS {
        body.regions(&mut |region| {
            is_decided |= decide(&region.end, label, &regs, &lets, condition).is_some()
        });
    }
    if !is_decided {
        return None;
    }

    let (taken, past) = (builder.function.new_label(), builder.function.new_label());
    let mut nodes = builder.nodes.split_off(start);
    nodes[0].kind.body_mut()?.regions_mut(&mut |region| {
        if let Some((holds, mut values)) = decide(&region.end, label, &regs, &lets, condition) {
            // The operations that its values do not decide are repeated before the jump.
            for (index, &(to, op)) in lets.iter().enumerate() {
                let place = regs.len() - lets.len() + index;
                if values[place] == Value::Reg(to) {
                    let copy = builder.function.new_reg(builder.function.regs[to.index()]);
                    let kind = Kind::Let(copy, op.map(|value| known(&regs, &values, value)));
                    region.nodes.push(Node { kind, loc: builder.loc });
                    values[place] = Value::Reg(copy);
                }
            }
            region.end = End::Jump(if holds { taken } else { past }, values);
        }
    });

    // The code that follows keeps the old names, so the arm and the test get new ones.
    let mut rename = |renames: &mut Renames| -> Vec<Reg> {
        let fresh: Vec<_> = regs
            .iter()
            .map(|reg| builder.function.new_reg(builder.function.regs[reg.index()]))
            .collect();
        renames.clear();
        regs.iter().zip(&fresh).for_each(|(&old, &new)| renames.set(old, Value::Reg(new)));
        fresh
    };
    let results = rename(renames);
    renames.region(arm);
    let values: Vec<_> = rename(renames).into_iter().map(Value::Reg).collect();
    for node in &mut nodes {
        renames.node(&mut node.kind);
        node.kind
            .outputs_mut(&mut |reg| *reg = renames.get(Value::Reg(*reg)).reg().unwrap_or(*reg));
    }
    let body = Region { nodes: Vec::new(), end: End::Jump(taken, values.clone()) };
    nodes.push(Node {
        kind: Kind::If { condition: renames.get(condition), body },
        loc: builder.loc,
    });
    let kind =
        Kind::Block { label: taken, results, body: Region { nodes, end: End::Jump(past, values) } };
    arm.nodes.insert(0, Node { kind, loc: builder.loc });
    builder.push(Kind::Block { label: past, results: regs, body: std::mem::take(arm) });
    Some(())
}

fn known(regs: &[Reg], values: &[Value], value: Value) -> Value {
    regs.iter().position(|&reg| Value::Reg(reg) == value).map_or(value, |index| values[index])
}

/// If `end` jumps to `label` and makes a constant of the condition, gives that and the values of `regs`. A `Let`
/// that is no constant stands for itself.
fn decide(
    end: &End,
    label: Label,
    regs: &[Reg],
    lets: &[(Reg, Op)],
    condition: Value,
) -> Option<(bool, Vec<Value>)> {
    let mut values = match end {
        End::Jump(to, values) if *to == label => values.clone(),
        _ => return None,
    };
    for &(to, op) in lets {
        let value = eval::eval(op.map(|value| known(regs, &values, value)));
        values.push(value.filter(|value| value.reg().is_none()).unwrap_or(Value::Reg(to)));
    }
    Some((known(regs, &values, condition).bits()? == 1, values))
}
