//! Gives a counter to a loop over `a..=b`, in place of the flag that stops it at the end of its type.
//!
//! ```text
//! before                              after
//! loop (i = a, is_over = false) {     for k in 0..b - a + 1 {
//!   if is_over || i > b { leave }       use a + k
//!   use i                             }
//!   next i + 1, i == MAX
//! }
//! ```

use super::builder::{Builder, edit, hot_regions};
use crate::rust::analysis::{Defs, Loops, Ranges};
use crate::rust::ir::{Binary, End, Function, Kind, Loop, Op, Type, Value};

/// A loop whose number takes each value from `first` to `end`, or to `limit` if it has no end.
struct Inclusive {
    header: usize,
    /// The positions of the two parameters.
    number: usize,
    flag: usize,
    end: Option<Value>,
    limit: Value,
    is_down: bool,
    is_signed: bool,
    /// The number's greatest value, if it has under 32 bits.
    mask: Option<u64>,
}

pub fn run(function: &mut Function) -> bool {
    let mut has_flag = false;
    function.body.regions(&mut |region| {
        has_flag |= matches!(&region.end, End::Loop(it) if it.params.iter().any(|it| it.1 == Value::FALSE));
    });
    if !has_flag {
        return false;
    }
    let (defs, loops) = (Defs::of(function), Loops::of(function));
    let ranges = Ranges::of(function, &defs, &loops);
    edit(function, defs, |builder, body| {
        hot_regions(body, &mut |region| {
            if let End::Loop(repeat) = &mut region.end
                && let Some(found) = inclusive(&loops, &builder.defs, repeat)
                && found.mask.is_none_or(|mask| {
                    let ends = [Some(repeat.params[found.number].1), found.end];
                    ends.into_iter().flatten().all(|end| ranges.range(end).high <= mask)
                })
            {
                count(builder, &ranges, repeat, &found);
                region.nodes.append(&mut builder.nodes);
            }
        });
    })
}

fn inclusive(loops: &Loops, defs: &Defs, repeat: &Loop) -> Option<Inclusive> {
    let (nodes, next) = (&repeat.body.nodes, loops.next(repeat)?);
    let header = nodes.iter().position(|node| !matches!(node.kind, Kind::Let(..)))?;
    let Kind::If { condition, body: exit } = &nodes[header].kind else { return None };
    let param = |value| repeat.params.iter().position(|param| Value::Reg(param.0) == value);
    let (is_over, is_past) = match defs.get(*condition) {
        Some(Op::Binary(Binary::Or, a, b)) if param(a).is_some() => (a, Some(b)),
        Some(Op::Binary(Binary::Or, a, b)) => (b, Some(a)),
        _ => (*condition, None),
    };
    let flag = param(is_over).filter(|&flag| repeat.params[flag].1 == Value::FALSE)?;
    let Op::Binary(Binary::Eq, now, limit @ Value::Const(ty, last)) = defs.get(next[flag])? else {
        return None;
    };
    let number = param(now)?;
    let (moved, mask) = match defs.get(next[number])? {
        Op::Binary(Binary::And, moved, Value::Const(_, mask @ (0xff | 0xffff))) => {
            (moved, Some(mask))
        }
        _ => (next[number], None),
    };
    let Op::Binary(Binary::Add, from, Value::Const(_, step)) = defs.get(moved)? else {
        return None;
    };
    let (is_down, most) = (step == ty.mask(), mask.unwrap_or(ty.mask()));
    let unsigned_limit = if is_down { 0 } else { most };
    let is_signed = mask.is_none() && last == unsigned_limit ^ (most ^ most >> 1);
    (from == now && (is_down || step == 1) && (is_signed || last == unsigned_limit))
        .then_some(())?;

    let mut end = None;
    if let Some(is_past) = is_past {
        let Op::Binary(op, less, more) = defs.get(is_past)? else { return None };
        let (own, other) = if is_down { (less, more) } else { (more, less) };
        let is_order = op == if is_signed { Binary::Lt } else { Binary::UnsignedLt };
        end = Some((is_order && own == now && loops.is_fixed(other, repeat)).then_some(other)?);
    }
    // These will be computed only in the rounds that go on.
    let (mut changed, mut is_seen) = (vec![now, is_over], false);
    nodes[..header]
        .iter()
        .for_each(|node| node.kind.outputs(&mut |&to| changed.push(Value::Reg(to))));
    exit.inputs(&mut |value| is_seen |= changed.contains(value));
    (!is_seen).then_some(Inclusive { header, number, flag, end, limit, is_down, is_signed, mask })
}

/// How many numbers there are from `low` to `high`, in a type that is wide enough.
fn rounds(
    builder: &mut Builder,
    ranges: &Ranges,
    found: &Inclusive,
    low: Value,
    high: Value,
) -> Value {
    let (own, least) = (builder.type_of(low), ranges.range(low));
    let fits = if found.is_signed { least.is_natural(own) } else { least.low > 0 };
    let ty = if fits { own } else { Type::I64 };
    let distance = builder.binary(Binary::Sub, high, low);
    let distance = builder.resize(distance, ty);
    // No loop gets through 2^64 rounds, so one less is as good.
    let add = if fits || own != ty { Binary::Add } else { Binary::UnsignedAddSat };
    let mut rounds = builder.binary(add, distance, Value::new(ty, 1));
    if found.end.is_some() {
        let at_most = if found.is_signed { Binary::Le } else { Binary::UnsignedLe };
        let is_entered = builder.binary(at_most, low, high);
        rounds = builder.op(Op::Select(is_entered, rounds, Value::new(ty, 0)));
    }
    // The ranges do not follow a signed comparison.
    if found.is_signed && fits {
        let most = (own.mask() >> 1) - least.low + 1;
        rounds = builder.binary(Binary::UnsignedMin, rounds, Value::new(ty, most));
    }
    rounds
}

fn count(builder: &mut Builder, ranges: &Ranges, repeat: &mut Loop, found: &Inclusive) {
    let &Inclusive { header, number, flag, is_down, .. } = found;
    builder.loc = repeat.body.nodes[header].loc;
    let ((now, first), end) = (repeat.params[number], found.end.unwrap_or(found.limit));
    let (own, (low, high)) =
        (builder.type_of(first), if is_down { (end, first) } else { (first, end) });
    // Where it cannot wrap, the counter goes over `low..high + 1`. Otherwise it counts the rounds.
    let is_direct = !found.is_signed && ranges.range(high).high < own.mask();
    let (low, past) = if is_direct {
        (low, builder.binary(Binary::Add, high, Value::new(own, 1)))
    } else {
        let rounds = rounds(builder, ranges, found, low, high);
        (Value::new(builder.type_of(rounds), 0), rounds)
    };
    let (ty, falls) = (builder.type_of(past), is_direct && is_down);

    // The test comes first, so that the ranges of all the rest follow from it.
    let (reg, mut exit) = (builder.function.new_reg(ty), repeat.body.nodes.remove(header));
    let (counter, mut next) = (Value::Reg(reg), first);
    let start = builder.region(|builder| {
        if let Kind::If { condition, .. } = &mut exit.kind {
            let (more, less) = if falls { (counter, low) } else { (past, counter) };
            *condition = builder.binary(Binary::UnsignedLe, more, less);
        }
        builder.nodes.push(exit);
        next = builder.binary(
            if falls { Binary::Sub } else { Binary::Add },
            counter,
            Value::new(ty, 1),
        );
        let mut value = if falls { next } else { counter };
        if !is_direct {
            let travel = builder.resize(counter, own);
            value = builder.binary(if is_down { Binary::Sub } else { Binary::Add }, first, travel);
        }
        builder.define(now, Op::copy(value));
        builder.define(repeat.params[flag].0, Op::copy(Value::FALSE));
        End::Unreachable
    });
    repeat.params[number] = (reg, if falls { past } else { low });
    repeat.params.remove(flag);
    if let End::Jump(_, values) = &mut repeat.body.end {
        values[number] = next;
        values.remove(flag);
    }
    repeat.body.nodes.splice(..0, start.nodes);
    builder.has_changed = true;
}
