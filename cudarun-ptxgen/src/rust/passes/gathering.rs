//! Gathers the operations that a thread does on each of a tile's elements, so that one branch can choose a quicker
//! form for all of them.

use std::collections::HashSet;
use std::mem;

use super::builder::{Builder, edit, hot_regions};
use crate::rust::analysis::Defs;
use crate::rust::ir::{End, Function, Kind, Node, Op, Value};

/// Fewer operations are not worth a branch.
pub const MIN_ELEMENTS: usize = 16;

type Quick<'a> = Box<dyn FnOnce(&mut Builder) -> Vec<Value> + 'a>;
type Slow<'a> = Box<dyn FnMut(&mut Builder, Op) -> Value + 'a>;

pub struct Versions<'a> {
    /// It usually holds.
    pub condition: Value,
    /// Gives all the results if it does.
    pub quick: Quick<'a>,
    /// Gives one operation's if not.
    pub slow: Slow<'a>,
}

/// Has `version` add each run of nodes that have no effects, in the code of a tile kernel that often runs.
pub fn each_run(function: &mut Function, version: &mut dyn FnMut(&mut Builder, Vec<Node>)) -> bool {
    function.has_tiles
        && edit(function, Defs::of(function), |builder, body| {
            hot_regions(body, &mut |region| {
                builder.refill(region, |builder, nodes, _| {
                    let mut run = Vec::new();
                    for node in nodes {
                        if matches!(node.kind, Kind::Let(..) | Kind::Load { .. }) {
                            run.push(node);
                        } else {
                            version(builder, mem::take(&mut run));
                            builder.nodes.push(node);
                        }
                    }
                    version(builder, run);
                });
            });
        })
}

/// Adds such a run, with the `Let`s at the `chosen` positions in one branch if `versions` has two forms of them.
pub fn branch<'a>(
    builder: &mut Builder,
    mut nodes: Vec<Node>,
    chosen: Vec<usize>,
    versions: &mut dyn FnMut(&mut Builder, &[Op]) -> Option<Versions<'a>>,
) {
    if chosen.len() < MIN_ELEMENTS {
        return builder.nodes.append(&mut nodes);
    }
    // What depends on a chosen operation waits for the branch, and so cannot be in it.
    let (mut later, mut gathered, mut after) = (HashSet::new(), Vec::new(), Vec::new());
    for (position, node) in nodes.into_iter().enumerate() {
        let mut is_later = Some(&position) > chosen.last();
        node.kind
            .inputs(&mut |value| is_later |= value.reg().is_some_and(|reg| later.contains(&reg)));
        if !is_later && !chosen.contains(&position) {
            builder.nodes.push(node);
            continue;
        }
        node.kind.outputs(&mut |&reg| _ = later.insert(reg));
        if is_later { &mut after } else { &mut gathered }.push(node);
    }
    let each = gathered
        .iter()
        .filter_map(|node| if let Kind::Let(to, op) = node.kind { Some((to, op)) } else { None });
    let (results, ops): (Vec<_>, Vec<_>) = each.unzip();
    builder.loc = gathered[0].loc;
    if ops.len() >= MIN_ELEMENTS
        && let Some(Versions { condition, quick, mut slow }) = versions(builder, &ops)
    {
        let (condition, label) = (builder.not(condition), builder.function.new_label());
        let body = builder.region(|builder| {
            let body = builder.region(|builder| {
                builder.push(Kind::Cold);
                End::Jump(label, ops.iter().map(|&op| slow(builder, op)).collect())
            });
            builder.push(Kind::If { condition, body });
            End::Jump(label, quick(builder))
        });
        results.iter().for_each(|&result| builder.defs.forget(result));
        builder.push(Kind::Block { label, results, body });
        builder.has_changed = true;
    } else {
        builder.nodes.append(&mut gathered);
    }
    builder.nodes.append(&mut after);
}
