//! Lets shuffles and reductions that follow each other share one count of the warp's lanes, where `vote_folding` could not tell it.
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
    Binary, Call, Convergence, End, Function, Intrinsic, Kind, Node, Reg, Region, Value,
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
        let has = |group| kind.has(|kind| kind.effects().convergence == group);
        size += 1 + kind.body().map_or(0, |body| body.size());
        if size > MAX_SIZE
            || has(Convergence::Block)
            || kind.may_leave()
            || kind.body().is_some_and(has_hot_loop)
        {
            break;
        }
        if count(kind).is_some() {
            has_count = true;
        } else if has_count && has(Convergence::Warp) {
            end = Some(index + 1);
        }
    }
    end
}

fn has_hot_loop(region: &Region) -> bool {
    let mut bodies = region.nodes.iter().filter_map(|node| node.kind.body());
    !region.is_cold() && (matches!(region.end, End::Loop(_)) || bodies.any(has_hot_loop))
}

fn merge(builder: &mut Builder, renames: &mut Renames, live: Value, nodes: &[Node]) {
    let has_gaps = builder.binary(Binary::Ne, live, ALL_LANES);
    renames.fork(builder, has_gaps, nodes, &mut |builder, renames, is_usual| {
        let known = if is_usual { ALL_LANES } else { live };
        renames.set_all(live.reg().as_slice(), &[known]);
        for node in nodes {
            match count(&node.kind) {
                Some(to) => renames.set(to, known),
                None => renames.copy(builder, std::slice::from_ref(node)),
            }
        }
    });
}
