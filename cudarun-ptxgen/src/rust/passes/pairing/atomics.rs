//! Joins atomic additions to neighbouring halves. A GPU adds a pair in one step, and a lone half in a loop.

use super::formats::{HALVES, is_available};
use crate::rust::analysis::{Defs, Loops, PointsTo, Ranges, Space};
use crate::rust::ir::{Architecture, Call, Function, Kind, Value};
use crate::rust::passes::builder::{Builder, edit, hot_regions};

pub fn join(function: &mut Function, architecture: &Architecture) {
    let format = |call: &Call| HALVES.iter().find(|half| half.atomic_add == call.intrinsic);
    if !function.body.has(|kind| matches!(kind, Kind::Call(call) if format(call).is_some())) {
        return;
    }
    let (defs, points_to, is_used) =
        (Defs::of(function), PointsTo::of(function), function.used_regs());
    let ranges = Ranges::of(function, &defs, &Loops::of(function));
    let is_joinable = |call: &Call| {
        format(call).is_some()
            && !is_used[call.results[0].index()]
            && matches!(points_to.space(call.operands[0]), Space::Global | Space::Shared)
    };
    edit(function, defs, |builder, body| {
        hot_regions(body, &mut |region| {
            builder.refill(region, |builder, nodes, _| {
                // An addition that may still move down to its neighbour, and its position.
                let mut open: Option<(usize, Call)> = None;
                for mut node in nodes {
                    builder.loc = node.loc;
                    match &mut node.kind {
                        Kind::Let(..) => {}
                        Kind::Load { at, .. } | Kind::LoadMany { at, .. } => {
                            let read = points_to.pointee(*at);
                            open.take_if(|it| points_to.pointee(it.1.operands[0]).overlaps(read));
                        }
                        Kind::Call(call) if is_joinable(call) => {
                            let earlier = open.replace((builder.nodes.len(), call.clone()));
                            if let Some((position, earlier)) = earlier
                                && let Some(pair) = format(call).map(|half| half.atomic_add_pair)
                                && let Some([low, high]) =
                                    in_order(builder, &ranges, &earlier, call)
                                && is_available(pair, architecture)
                            {
                                builder.nodes.remove(position);
                                let word =
                                    super::pack_plainly(builder, low.operands[1], high.operands[1]);
                                (call.operands, call.intrinsic) =
                                    (vec![low.operands[0], word], pair);
                                open = None;
                            }
                        }
                        _ => open = None,
                    }
                    builder.nodes.push(node);
                }
            });
        });
    });
}

/// The two by their addresses, if they are alike and share an aligned word.
fn in_order<'a>(
    builder: &Builder,
    ranges: &Ranges,
    a: &'a Call,
    b: &'a Call,
) -> Option<[&'a Call; 2]> {
    let [(base, first), (other, second)] = [a, b].map(|it| builder.defs.displaced(it.operands[0]));
    let is_aligned = match base {
        Value::Address(object, start) => {
            (builder.function.objects[object.index()].align.max(1) | start as u64).is_multiple_of(4)
        }
        _ => ranges.range(base).zeros >= 2,
    };
    let shares_word = base == other && first ^ second == 2 && first % 2 == 0 && is_aligned;
    (a.intrinsic == b.intrinsic && shares_word).then_some(if first < second {
        [a, b]
    } else {
        [b, a]
    })
}
