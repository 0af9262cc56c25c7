//! Makes one store of those that end each arm of a branch, if they have one address. A warp whose lanes take
//! different arms then writes once, and the arms' loads wait together.
//!
//! ```text
//! before                               after
//! block L {                            v = block L {
//!   if c { store p, x[i]; jump L }       if c { jump L(x[i]) }
//!   store p, y[j]; jump L                jump L(y[j])
//! }                                    }
//!                                      store p, v
//! ```

use super::builder::{Builder, edit, hot_regions};
use crate::rust::analysis::{Defs, PointsTo, Space};
use crate::rust::ir::{Cell, End, Function, Kind, Label, Node, Region, Type, Value};

/// How deep two addresses are compared.
const MAX_DEPTH: u32 = 5;

pub fn run(function: &mut Function) -> bool {
    let has_stores = |kind: &Kind| matches!(kind, Kind::Block { label, body, .. } if stores(body, *label).is_some());
    if !function.body.has(has_stores) {
        return false;
    }
    let points_to = PointsTo::of(function);
    edit(function, Defs::of(function), |builder, body| {
        hot_regions(body, &mut |region| {
            builder.refill(region, |builder, nodes, _| {
                for mut node in nodes {
                    let store = sink(builder, &points_to, &mut node.kind);
                    builder.nodes.push(node);
                    builder.nodes.extend(store);
                }
            });
        });
    })
}

/// The position of a region's last node that is more than arithmetic.
fn last_effect(region: &Region) -> Option<usize> {
    region.nodes.iter().rposition(|node| !matches!(node.kind, Kind::Let(..)))
}

/// The store before each jump to `label`, if there are several and all have one.
fn stores(body: &Region, label: Label) -> Option<Vec<(Cell, Value)>> {
    let mut found = Vec::new();
    body.regions(&mut |region| {
        if matches!(region.end, End::Jump(to, _) if to == label) {
            found.push(last_effect(region).and_then(|last| match region.nodes[last].kind {
                Kind::Store { cell, at, .. } => Some((cell, at)),
                _ => None,
            }));
        }
    });
    (found.len() > 1).then(|| found.into_iter().collect())?
}

fn is_same(defs: &Defs, a: Value, b: Value, depth: u32) -> bool {
    let (Some(one), Some(other), 1..) = (defs.get(a), defs.get(b), depth) else { return a == b };
    let mut others = Vec::new();
    other.inputs(&mut |&value| others.push(value));
    let mut others = others.into_iter();
    let alike = |own| others.next().filter(|&it| is_same(defs, own, it, depth - 1)).unwrap_or(own);
    one == other || one.map(alike) == other
}

/// Takes the stores out of a block, and gives the one that follows it.
fn sink(builder: &mut Builder, points_to: &PointsTo, block: &mut Kind) -> Option<Node> {
    let Kind::Block { label, results, body } = block else { return None };
    let stores = stores(body, *label)?;
    let (cell, mut at) = stores[0];
    let is_alike = |it: &(Cell, Value)| it.0 == cell && is_same(&builder.defs, at, it.1, MAX_DEPTH);
    (points_to.space(at) == Space::Global && stores.iter().all(is_alike)).then_some(())?;

    let mut is_inside = stores.iter().any(|store| store.1 != at);
    body.walk(&mut |node| node.kind.outputs(&mut |&to| is_inside |= at == Value::Reg(to)));
    body.regions(&mut |region| {
        is_inside |= matches!(&region.end, End::Loop(repeat) if repeat.params.iter().any(|it| at == Value::Reg(it.0)));
    });
    let mut loc = builder.loc;
    body.regions_mut(&mut |region| {
        if let Some(last) = last_effect(region)
            && let End::Jump(to, values) = &mut region.end
            && to == label
            && let Node { kind: Kind::Store { at, value, .. }, loc: own } =
                region.nodes.remove(last)
        {
            values.push(value);
            values.extend(is_inside.then_some(at));
            loc = own;
        }
    });
    let mut result = |ty| {
        results.push(builder.function.new_reg(ty));
        Value::Reg(results[results.len() - 1])
    };
    let value = result(cell.ty());
    if is_inside {
        at = result(Type::Ptr);
    }
    builder.has_changed = true;
    Some(Node { kind: Kind::Store { cell, at, value }, loc })
}
