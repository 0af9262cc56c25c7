//! Lets shuffles that follow each other share one count of the warp's lanes, where `vote_folding` could not tell it.
//!
//! ```text
//! before                                   after
//! live = ballot true                       live = ballot true
//! a = shuffle x, (live has 1 ? 1 : own)    if live != 0xffffffff { cold; as before, with one count }
//! live = ballot true                       else {
//! b = shuffle a, (live has 2 ? 2 : own)      a = shuffle x, 1
//!                                            b = shuffle a, 2
//!                                          }
//! ```

use super::builder::{Builder, edit, hot_regions};
use super::rename::Renames;
use super::vote_folding::{ALL_LANES, head_count};
use crate::rust::analysis::Defs;
use crate::rust::ir::{
    Binary, Call, Convergence, End, Function, Intrinsic, Kind, Node, Reg, Value,
};

/// The most nodes that are written twice.
const MAX_SIZE: usize = 2000;

pub fn run(function: &mut Function) -> bool {
    // A tile call must not be written twice, for some warps to take each copy.
    if function.has_tiles || !function.body.has(|kind| count(kind).is_some()) {
        return false;
    }
    let (defs, mut renames) = (Defs::of(function), Renames::default());
    edit(function, defs, |builder, body| {
        hot_regions(body, &mut |region| {
            builder.refill(region, |builder, nodes, _| {
                let mut rest = &nodes[..];
                while let [first, later @ ..] = rest {
                    builder.nodes.push(first.clone());
                    rest = later;
                    if let Some(live) = count(&first.kind)
                        && let Some(end) = reach(later)
                    {
                        merge(builder, &mut renames, Value::Reg(live), &later[..end]);
                        rest = &later[end..];
                    }
                }
            });
        });
    })
}

fn count(kind: &Kind) -> Option<Reg> {
    head_count(kind)
        .filter(|_| matches!(kind, Kind::Call(Call { intrinsic: Intrinsic::Ballot, .. })))
}

/// How many of the nodes after a count are worth writing twice: up to the shuffle after the last count that must be
/// the same, as no lane can have returned.
fn reach(nodes: &[Node]) -> Option<usize> {
    let (mut end, mut size, mut has_count) = (None, 0, false);
    for (index, Node { kind, .. }) in nodes.iter().enumerate() {
        let convergence = kind.effects().convergence;
        let meets = |kind: &Kind| kind.effects().convergence != Convergence::None;
        size += 1 + kind.body().map_or(0, |body| body.size());
        if size > MAX_SIZE
            || convergence == Convergence::Block
            || kind.may_leave()
            || kind.body().is_some_and(|body| body.has(meets) || body.has_loop())
        {
            break;
        }
        if count(kind).is_some() {
            has_count = true;
        } else if has_count && convergence == Convergence::Warp {
            end = Some(index + 1);
        }
    }
    end
}

fn merge(builder: &mut Builder, renames: &mut Renames, live: Value, nodes: &[Node]) {
    let (label, mut results) = (builder.function.new_label(), Vec::new());
    nodes.iter().for_each(|node| node.kind.outputs(&mut |&reg| results.push(reg)));
    let mut copy = |builder: &mut Builder, known: Value| {
        renames.clear();
        renames.set_all(live.reg().as_slice(), &[known]);
        for node in nodes {
            match count(&node.kind) {
                Some(to) => renames.set(to, known),
                None => renames.copy(builder, std::slice::from_ref(node)),
            }
        }
        End::Jump(label, results.iter().map(|&reg| renames.get(Value::Reg(reg))).collect())
    };
    let body = builder.region(|builder| {
        let body = builder.region(|builder| {
            builder.push(Kind::Cold);
            copy(builder, live)
        });
        let condition = builder.binary(Binary::Ne, live, ALL_LANES);
        builder.push(Kind::If { condition, body });
        copy(builder, ALL_LANES)
    });
    builder.push(Kind::Block { label, results, body });
    builder.has_changed = true;
}
