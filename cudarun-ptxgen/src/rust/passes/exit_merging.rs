//! Makes one test of a loop's first two, when both count. That is what `zip` and `take` give.
//!
//! ```text
//! before                         after
//! loop {                         end = min(m, n)
//!   if i >= m { first_exit }     loop {
//!   a = load x[i]                  if i >= end { if i >= m { first_exit }; second_exit }
//!   if i >= n { second_exit }      a = load x[i]
//!   ..                             ..
//! }                              }
//! ```

use std::collections::HashSet;

use super::builder::{Builder, edit, hot_regions};
use crate::rust::analysis::{Counted, Defs, Loops, Ranges, Test};
use crate::rust::ir::{Binary, End, Function, Kind, Loop, Node, Op, Type, Value};

/// Each join nests the ways out one deeper.
const MAX_JOINS: usize = 4;

pub fn run(function: &mut Function) -> bool {
    if !function.body.has_loop() {
        return false;
    }
    let (defs, loops, mut has_any) = (Defs::of(function), Loops::of(function), false);
    function.body.regions(&mut |region| {
        if let End::Loop(repeat) = &region.end
            && let Some(one) = loops.counted(repeat, &defs, &function.regs)
            && let Some(place) = after(repeat, &one)
        {
            has_any |= loops.counted_by(repeat, place, &defs, &function.regs).is_some();
        }
    });
    if !has_any {
        return false;
    }
    let ranges = Ranges::of(function, &defs, &loops);
    edit(function, defs, |builder, body| {
        hot_regions(body, &mut |region| {
            let End::Loop(repeat) = &mut region.end else { return };
            let mut counted = loops.counted(repeat, &builder.defs, &builder.function.regs);
            for _ in 0..MAX_JOINS {
                counted =
                    counted.and_then(|counted| join(builder, &loops, &ranges, repeat, counted));
            }
            region.nodes.append(&mut builder.nodes);
        });
    })
}

/// Where a second test would be.
fn after(repeat: &Loop, one: &Counted) -> Option<usize> {
    let is_movable = |node: &Node| matches!(node.kind, Kind::Let(..) | Kind::Load { .. });
    (one.header + 1..repeat.body.nodes.len()).find(|&place| !is_movable(&repeat.body.nodes[place]))
}

fn join(
    builder: &mut Builder,
    loops: &Loops,
    ranges: &Ranges,
    repeat: &mut Loop,
    one: Counted,
) -> Option<Counted> {
    let other =
        loops.counted_by(repeat, after(repeat, &one)?, &builder.defs, &builder.function.regs)?;
    let is_late = late_nodes(&repeat.body.nodes[one.header + 1..=other.header])?;
    builder.loc = repeat.body.nodes[one.header].loc;
    let (one, other) = (made_strict(one), made_strict(other));
    let early = is_late.iter().filter(|&&is_late| !is_late).count();
    // One that takes single steps can stop anywhere, and one that counts up is likely to be the index.
    let rank = |counted: &Counted| (counted.step.bits() == Some(1), !counted.is_down);
    let (lead, led) = if rank(&other) > rank(&one) { (other, one) } else { (one, other) };
    let end = nearer_end(builder, ranges, &lead, &led)?;
    let both = Counted { end, header: one.header + early, ..lead };

    // The new way out tries the two old ones in turn.
    let mut second = repeat.body.nodes.remove(other.header);
    let first = repeat.body.nodes.remove(one.header);
    let mut is_late = is_late.into_iter();
    let moved = one.header..other.header - 1;
    let late: Vec<_> =
        repeat.body.nodes.extract_if(moved, |_| is_late.next() == Some(true)).collect();
    let mut body = std::mem::take(second.kind.body_mut()?);
    body.nodes.insert(0, first);
    let test = builder.region(|builder| {
        let goes_on = builder.op(both.goes_on(Value::Reg(repeat.params[both.param].0)));
        let condition = builder.not(goes_on);
        builder.push(Kind::If { condition, body });
        End::Unreachable
    });
    let header = both.header + test.nodes.len() - 1;
    repeat.body.nodes.splice(both.header..both.header, test.nodes.into_iter().chain(late));
    builder.has_changed = true;
    Some(Counted { header, ..both })
}

/// Which of the nodes before the last, the second test, have to follow the merged one: the loads, which may
/// rest on the first test, and all that uses them. `None` if the second test or its arm needs one.
fn late_nodes(nodes: &[Node]) -> Option<Vec<bool>> {
    let (test, between) = nodes.split_last()?;
    let (mut results, mut late) = (HashSet::new(), Vec::new());
    for node in between {
        let mut is_late = !matches!(node.kind, Kind::Let(..));
        node.kind.inputs(&mut |value| is_late |= results.contains(value));
        if is_late {
            node.kind.outputs(&mut |&to| results.extend([Value::Reg(to)]));
        }
        late.push(is_late);
    }
    let mut is_needed = false;
    test.kind.inputs(&mut |value| is_needed |= results.contains(value));
    test.kind.body()?.inputs(&mut |value| is_needed |= results.contains(value));
    (!is_needed).then_some(late)
}

/// Turns `counter >= 4` into `counter > 3`, which is how a slice that shrinks is tested, and `counter != 0`
/// into `counter > 0`, which is how `take` is.
fn made_strict(counted: Counted) -> Counted {
    match counted.end {
        Value::Const(ty, end @ 1..)
            if counted.test == Test::AtMost && counted.is_down && !counted.is_signed =>
        {
            Counted { end: Value::Const(ty, end - 1), test: Test::Below, ..counted }
        }
        Value::Const(_, 0) if counted.test == Test::Differs && counted.is_down => {
            Counted { test: Test::Below, ..counted }
        }
        _ => counted,
    }
}

/// Whether its counter stops at its end, and cannot step over it and wrap around.
fn is_exact(ranges: &Ranges, counted: &Counted) -> bool {
    match (counted.test, counted.step.bits(), counted.end.bits()) {
        (Test::AtMost, ..) => false,
        (_, Some(1), _) => true,
        (_, Some(step), _) if !counted.is_down => {
            let Value::Const(ty, _) = counted.step else { return false };
            counted.saturates
                || ranges.range(counted.end).high.saturating_add(step) <= ty.mask() >> 1
        }
        (_, Some(step), Some(end)) => !counted.is_signed && end >= step - 1,
        _ => false,
    }
}

fn rounds(builder: &mut Builder, counted: &Counted, ty: Type) -> Value {
    let ((low, high), one) = (counted.span(), Value::Const(ty, 1));
    if counted.step == one
        && (counted.test == Test::Differs || low.bits() == Some(0) && !counted.is_signed)
    {
        return builder.binary(Binary::Sub, high, low);
    }
    let distance = builder.binary(Binary::Sub, high, low);
    let last = builder.binary(Binary::Sub, distance, one);
    let last = builder.binary(Binary::UnsignedDiv, last, counted.step);
    let (is_entered, rounds) =
        (builder.op(counted.goes_on(counted.first)), builder.binary(Binary::Add, last, one));
    builder.op(Op::Select(is_entered, rounds, Value::Const(ty, 0)))
}

/// The end at which `one` would stop as soon as either does.
fn nearer_end(
    builder: &mut Builder,
    ranges: &Ranges,
    one: &Counted,
    other: &Counted,
) -> Option<Value> {
    let ty = builder.type_of(one.first);
    if builder.type_of(other.first) != ty {
        return None;
    }
    let are_strict = one.test == Test::Below && other.test == Test::Below;
    if are_strict && one.param == other.param && one.is_signed == other.is_signed {
        let op = match (one.is_down, one.is_signed) {
            (false, false) => Binary::UnsignedMin,
            (false, true) => Binary::Min,
            (true, false) => Binary::UnsignedMax,
            (true, true) => Binary::Max,
        };
        return Some(builder.binary(op, one.end, other.end));
    }
    // The new end of a counter that saturates could lie beyond its type.
    let may_overshoot = one.saturates && one.step.bits() != Some(1);
    if may_overshoot || !is_exact(ranges, one) || !is_exact(ranges, other) {
        return None;
    }
    let [a, b] = [one, other].map(|counted| rounds(builder, counted, ty));
    let fewer = builder.binary(Binary::UnsignedMin, a, b);
    let distance = builder.binary(Binary::Mul, fewer, one.step);
    Some(builder.binary(if one.is_down { Binary::Sub } else { Binary::Add }, one.first, distance))
}
