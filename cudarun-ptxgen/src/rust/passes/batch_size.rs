//! How many rounds `partial_unrolling` takes at a time.

use super::requested_unrolling;
use crate::rust::analysis::{Counted, PointsTo, Ranges, Space, Test};
use crate::rust::ir::intrinsic::Cost;
use crate::rust::ir::{Kind, Loop, Unroll};

/// The most nodes in a batch.
const MAX_SIZE: usize = 420;
/// The most nodes in a round that gains little.
const MAX_ROUND: usize = 48;
/// The same when the number of rounds is unknown. A larger batch tends to cost registers.
const USUAL_SIZE: usize = 280;
/// The most rounds in a batch when their number is unknown. With more, a short loop would miss out.
const USUAL_ROUNDS: u64 = 4;
/// The rounds in a batch that comes before those, and the most nodes and loaded words in each.
const LONG_ROUNDS: u64 = 16;
const MAX_TINY_ROUND: usize = 24;
const MAX_TINY_WORDS: u64 = 2;

/// How many rounds there are, if that is a constant.
pub fn total_rounds(counted: &Counted) -> Option<u64> {
    let (first, end, step) = (counted.first.bits()?, counted.end.bits()?, counted.step.bits()?);
    let distance = if counted.is_down { first.checked_sub(end) } else { end.checked_sub(first) }?;
    (counted.test != Test::AtMost && first.max(end).max(step) < 1 << 24)
        .then(|| distance.div_ceil(step))
}

pub fn batch_size(
    repeat: &Loop,
    counted: &Counted,
    points_to: &PointsTo,
    is_own: &[bool],
) -> Option<u64> {
    let body = &repeat.body;
    let is_slow = |kind: &Kind| match kind {
        Kind::Call(call) => call.intrinsic.row().cost == Cost::Slow,
        _ => matches!(kind, Kind::Print { .. }),
    };
    if body.is_cold()
        || body.has_loop()
        || body.nodes[counted.header + 1..].iter().any(|node| node.kind.may_leave())
        || counted.step.bits().is_some_and(|step| step >= 1 << 24)
    {
        return None;
    }
    if let Unroll::By(rounds) = repeat.unroll {
        return requested_unrolling::suits(repeat, rounds).then_some(rounds.into());
    }
    let branches = body.has(|kind| matches!(kind, Kind::Block { .. }));
    let waits = body.has(|kind| {
        matches!(*kind, Kind::Load { at, .. } | Kind::LoadMany { at, .. } if matches!(points_to.space(at), Space::Global | Space::ReadOnly))
    });
    let diverges = [counted.first, counted.end]
        .iter()
        .any(|&it| it.reg().is_some_and(|reg| is_own.get(reg.index()) == Some(&true)));
    let most = match counted.step.bits() {
        // Some lanes would be in the new loop while others are in the old one.
        Some(1) if branches && diverges => 0,
        Some(_) if body.has(Kind::is_collective) || !body.has(|it| it.address().is_some()) => {
            MAX_ROUND
        }
        Some(_) if !branches => MAX_SIZE,
        Some(_) if waits => 2 * MAX_ROUND,
        Some(_) => MAX_ROUND,
        // In a loop over a whole grid, the other threads hide most of the wait.
        None if waits && !branches => MAX_ROUND,
        None => 0,
    };
    if body.size() > most || body.has(is_slow) {
        return None;
    }
    let suits = |&rounds: &u64| {
        rounds as usize * body.size()
            <= if total_rounds(counted).is_some() { MAX_SIZE } else { USUAL_SIZE }
            && total_rounds(counted).map_or(rounds <= USUAL_ROUNDS, |total| {
                total % rounds == 0 || rounds <= USUAL_ROUNDS && rounds < total
            })
    };
    [16, 8, 4, 2].into_iter().find(suits)
}

/// A tiny round does little but wait for its loads. So longer batches go first, if there may be enough rounds.
pub fn long_batch(
    repeat: &Loop,
    counted: &Counted,
    ranges: &Ranges,
    points_to: &PointsTo,
) -> Option<u64> {
    let (mut words, mut only_loads) = (0, true);
    for node in &repeat.body.nodes[counted.header + 1..] {
        match node.kind {
            Kind::Load { cell, at, .. } if points_to.space(at) != Space::Local => {
                words += cell.size().div_ceil(4)
            }
            Kind::Let(..) => {}
            _ => only_loads = false,
        }
    }
    let (near, far) = counted.span();
    let most =
        ranges.range(far).high.saturating_sub(ranges.range(near).low) / counted.step.bits()?.max(1);
    (only_loads
        && (1..=MAX_TINY_WORDS).contains(&words)
        && repeat.body.size() <= MAX_TINY_ROUND
        && repeat.unroll == Unroll::Auto
        && total_rounds(counted).is_none()
        && most >= 2 * LONG_ROUNDS)
        .then_some(LONG_ROUNDS)
}
