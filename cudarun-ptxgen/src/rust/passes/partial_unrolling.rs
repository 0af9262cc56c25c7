//! Unrolls part of a short counted loop, so that several rounds' loads are in flight at once.
//!
//! A new loop takes the rounds in batches, with no test between them, and the old one takes what is left. A tiny
//! round gets two new loops, the first with longer batches.
//!
//! ```text
//! before                   after
//! while i < n {            while i + 1 < n {
//!   sum += x[i]; i += 1      sum += x[i]; sum += x[i + 1]; i += 2
//! }                        }
//!                          while i < n { sum += x[i]; i += 1 }
//! ```

use super::batch_size::{batch_size, long_batch, total_rounds};
use super::builder::{Builder, edit, hot_regions};
use super::rename::Renames;
use crate::rust::analysis::{Counted, Defs, Loops, PointsTo, Ranges, Uniformity, likely_to_differ};
use crate::rust::ir::{Binary, End, Function, Kind, Loop, Node, Op, Reg, Region, Unroll, Value};

pub fn run(function: &mut Function) -> bool {
    if !function.body.has_loop() {
        return false;
    }
    let (defs, loops) = (Defs::of(function), Loops::of(function));
    let (ranges, mut renames) = (Ranges::of(function, &defs, &loops), Renames::default());
    let points_to = PointsTo::of(function);
    let uniformity = Uniformity::of(function, &defs, &points_to);
    let is_own = likely_to_differ(function, &points_to);
    edit(function, defs, |builder, body| {
        hot_regions(body, &mut |region| {
            if let End::Loop(repeat) = &mut region.end
                && let Some(counted) = loops.counted(repeat, &builder.defs, &builder.function.regs)
                && let Some(rounds) = batch_size(repeat, &counted, &points_to, &is_own)
                && stays_together(repeat, &counted, &uniformity)
            {
                builder.loc = repeat.body.nodes[counted.header].loc;
                if let Some(long) = long_batch(repeat, &counted, &ranges, &points_to) {
                    add_batches(builder, &mut renames, &ranges, repeat, &counted, long);
                }
                add_batches(builder, &mut renames, &ranges, repeat, &counted, rounds);
                repeat.body.nodes.insert(0, Node { kind: Kind::Cold, loc: builder.loc });
                region.nodes.append(&mut builder.nodes);
                builder.has_changed = true;
            }
        });
    })
}

/// Whether the threads that meet in the loop all have as many rounds. Otherwise some would wait in the new loop,
/// and the others in the old one.
fn stays_together(repeat: &Loop, counted: &Counted, uniformity: &Uniformity) -> bool {
    let bounds = [counted.first, counted.end, counted.step];
    !repeat.body.has(|kind| {
        bounds.iter().any(|&bound| !uniformity.agree(kind.effects().convergence, bound))
    })
}

/// The condition on which a counter has less than a whole batch to go.
fn is_short(
    builder: &mut Builder,
    ranges: &Ranges,
    counted: &Counted,
    counter: Value,
    rounds: u64,
) -> Value {
    let ty = builder.type_of(counter);
    let reach = builder.binary(Binary::Mul, counted.step, Value::Const(ty, rounds - 1));
    let lowest = Value::new(ty, if counted.is_signed { !(ty.mask() >> 1) } else { 0 });
    let (min, max, at_most) = match counted.is_signed {
        true => (Binary::Min, Binary::Max, Binary::Le),
        false => (Binary::UnsignedMin, Binary::UnsignedMax, Binary::UnsignedLe),
    };
    // The end moves in by the batch's reach, as far as its type allows.
    if counted.is_down {
        let highest = builder.not(lowest);
        let room = builder.binary(Binary::Sub, highest, reach);
        let end = builder.binary(min, counted.end, room);
        let end = builder.binary(Binary::Add, end, reach);
        return builder.binary(at_most, counter, end);
    }
    let room = builder.binary(Binary::Add, lowest, reach);
    let mut end = builder.binary(max, counted.end, room);
    // It also stays a step short of saturating, so that a plain sum will do.
    if counted.saturates
        && ranges
            .range(counted.end)
            .high
            .checked_add(ranges.range(counted.step).high)
            .is_none_or(|sum| sum > ty.mask())
    {
        let highest = builder.not(counted.step);
        end = builder.binary(min, end, highest);
    }
    end = builder.binary(Binary::Sub, end, reach);
    let longest = ty.mask() / 2 / rounds;
    if ranges.range(counted.step).high > longest {
        let fits = builder.binary(Binary::UnsignedLe, counted.step, Value::Const(ty, longest));
        end = builder.op(Op::Select(fits, end, lowest));
    }
    builder.binary(at_most, end, counter)
}

/// The loads of indices for later checks, as in `x[index[i]]`, with all that they need. They depend only on
/// the counter and precede every check, so no round has to wait for the checks of the one before.
fn early_loads(repeat: &Loop, counted: &Counted) -> Vec<Node> {
    // The library's own loads may rest on an assertion, though not on one about what this round has loaded.
    let mut loaded = Vec::new();
    repeat.body.walk(&mut |node| {
        let mut is_loaded = matches!(node.kind, Kind::Load { .. });
        if let Kind::Let(_, op) = node.kind {
            op.inputs(&mut |value| is_loaded |= loaded.contains(value));
        }
        node.kind.outputs(&mut |&to| loaded.extend(is_loaded.then_some(Value::Reg(to))));
    });
    let is_index = |kind: &Kind| matches!(kind, Kind::Check(check) if check.values.len() == 2);
    let is_other = |kind: &Kind| {
        matches!(kind, Kind::Check(check) if !loaded.contains(&check.holds)) && !is_index(kind)
    };
    let mut early = Vec::new();
    if !repeat.body.has(is_index) || repeat.body.has(is_other) {
        return early;
    }
    let mut late: Vec<_> = repeat.params.iter().map(|param| Value::Reg(param.0)).collect();
    late.remove(counted.param);
    for (_, node) in
        repeat.body.nodes.iter().enumerate().filter(|&(place, _)| place != counted.header)
    {
        let mut is_late = false;
        node.kind.inputs(&mut |value| is_late |= late.contains(value));
        match node.kind {
            Kind::Let(to, _) | Kind::Load { to, .. } if is_late => late.push(Value::Reg(to)),
            Kind::Let(..) | Kind::Load { .. } => early.push(node.clone()),
            _ => break,
        }
    }
    early
}

fn add_batches(
    builder: &mut Builder,
    renames: &mut Renames,
    ranges: &Ranges,
    repeat: &mut Loop,
    counted: &Counted,
    rounds: u64,
) {
    let regs: Vec<_> = repeat.params.iter().map(|param| param.0).collect();
    let mut fresh = || -> Vec<Reg> {
        regs.iter()
            .map(|reg| builder.function.new_reg(builder.function.regs[reg.index()]))
            .collect()
    };
    let (params, results) = (fresh(), fresh());
    let (label, done) = (builder.function.new_label(), builder.function.new_label());
    let mut values: Vec<_> = params.iter().copied().map(Value::Reg).collect();
    let (counter, ty) = (values[counted.param], builder.type_of(counted.first));
    let advance = |builder: &mut Builder, from: Value, steps: u64| {
        let distance = builder.binary(Binary::Mul, counted.step, Value::Const(ty, steps));
        builder.binary(if counted.is_down { Binary::Sub } else { Binary::Add }, from, distance)
    };

    renames.clear();
    let body = builder.region(|builder| {
        let condition = is_short(builder, ranges, counted, counter, rounds);
        builder.push(Kind::If {
            condition,
            body: Region { nodes: Vec::new(), end: End::Jump(done, values.clone()) },
        });
        // The rounds' own copies of these loads are then shared with them.
        let is_allowed = !builder.function.has_unchecked_access;
        let early = if is_allowed { early_loads(repeat, counted) } else { Vec::new() };
        for round in 0..rounds {
            renames.set(regs[counted.param], advance(builder, counter, round));
            renames.copy(builder, &early);
        }
        for round in 1..=rounds {
            renames.set_all(&regs, &values);
            renames.copy(builder, &repeat.body.nodes[..counted.header]);
            renames.copy(builder, &repeat.body.nodes[counted.header + 1..]);
            if let End::Jump(_, next) = renames.copy_end(builder, &repeat.body.end) {
                values = next;
            }
            values[counted.param] = advance(builder, counter, round);
        }
        End::Jump(label, values)
    });
    let params = params.into_iter().zip(repeat.params.iter().map(|param| param.1)).collect();
    let unroll = if matches!(repeat.unroll, Unroll::By(_)) { Unroll::NEVER } else { Unroll::Auto };
    let end = End::Loop(Box::new(Loop { label, params, body, unroll }));
    let body = Region { nodes: Vec::new(), end };
    repeat
        .params
        .iter_mut()
        .zip(&results)
        .for_each(|(param, &result)| param.1 = Value::Reg(result));
    builder.push(Kind::Block { label: done, results, body });

    // A constant here lets the old loop be unrolled in full.
    if let Some(total) = total_rounds(counted) {
        repeat.params[counted.param].1 = advance(builder, counted.first, total - total % rounds);
    }
}
