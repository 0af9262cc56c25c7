//! Writes out the loops whose rounds can be counted. That makes their indices constants, which lets local
//! arrays live in registers.
//!
//! ```text
//! before             after
//! for i in 0..3 {    sum += a[0]
//!   sum += a[i]      sum += a[1]
//! }                  sum += a[2]
//! ```

use super::builder::{Builder, edit, treat_loops};
use super::rename::Renames;
use crate::rust::analysis::{Defs, Loops, PointsTo, Space};
use crate::rust::ir::{
    Binary, End, Function, Kind, Loop, Op, Region, Storage, Unroll, Value, eval,
};
use crate::rust::limits::MAX_ARRAY_BYTES;

/// The most rounds of a loop, and the most nodes that they may come to.
struct Limit(usize, usize);

const PLAIN: Limit = Limit(32, 1500);
/// For a loop around loops that stay.
const OUTER: Limit = Limit(16, 400);
/// For a loop that indexes a local array.
const WITH_ARRAY: Limit = Limit(256, 8000);
/// A kernel grows no further by unrolling, so that nests cannot multiply without bound.
const MAX_SIZE: usize = 40_000;

struct Unroller {
    loops: Loops,
    points_to: PointsTo,
    renames: Renames,
    room: usize,
}

/// A loop waits until those inside it have been unrolled and tidied, since only then is its size known.
pub fn run(function: &mut Function) -> bool {
    if !function.body.has_loop() {
        return false;
    }
    let mut unroll = Unroller {
        loops: Loops::of(function),
        points_to: PointsTo::of(function),
        renames: Renames::default(),
        room: MAX_SIZE.saturating_sub(function.body.size()),
    };
    edit(function, Defs::default(), |builder, body| {
        builder.has_changed = treat_loops(body, &mut |region| unroll.region(builder, region))
    })
}

impl Unroller {
    fn region(&mut self, builder: &mut Builder, region: &mut Region) -> bool {
        let End::Loop(repeat) = &region.end else { return false };
        let Some((rounds, exit)) = self.count(builder.function, repeat) else { return false };
        let unrolled = builder.region(|builder| self.write_out(builder, repeat, rounds, exit));
        region.nodes.extend(unrolled.nodes);
        region.end = unrolled.end;
        true
    }

    /// Runs the loop on its constants. It gives the number of whole rounds, and the `If` that then leaves.
    fn count(&mut self, function: &Function, repeat: &Loop) -> Option<(usize, usize)> {
        let next = self.loops.next(repeat)?;
        let Limit(max_rounds, max_size) = self.limit(function, repeat);
        let (regs, mut values): (Vec<_>, Vec<_>) = repeat.params.iter().copied().unzip();
        let (size, mut total) = (repeat.body.size(), 0);
        for round in 0..=max_rounds {
            self.renames.clear();
            self.renames.set_all(&regs, &values);
            let (mut folded, mut is_decided) = (0, false);
            for (index, node) in repeat.body.nodes.iter().enumerate() {
                let known = match node.kind {
                    Kind::Let(to, op) => constant(op.map(|value| self.renames.get(value)))
                        .inspect(|&value| self.renames.set(to, value)),
                    Kind::Check(ref check) => Some(self.renames.get(check.holds)),
                    Kind::If { condition, .. } => match self.renames.get(condition) {
                        Value::TRUE => {
                            self.room = self.room.checked_sub(total)?;
                            return Some((round, index));
                        }
                        known => {
                            is_decided |= known == Value::FALSE;
                            Some(known)
                        }
                    },
                    _ => None,
                };
                folded += usize::from(known.is_some_and(|known| known.reg().is_none()));
            }
            total += size - folded;
            if !is_decided || total > max_size {
                return None;
            }
            // What is not constant stands for itself, and so stays unknown.
            let carried = regs.iter().zip(next).map(|(&reg, &next)| match self.renames.get(next) {
                Value::Reg(_) => Value::Reg(reg),
                known => known,
            });
            values = carried.collect();
        }
        None
    }

    fn limit(&self, function: &Function, repeat: &Loop) -> Limit {
        let indexes_array = |kind: &Kind| match kind.address() {
            Some(&at @ Value::Reg(_)) if self.points_to.space(at) == Space::Local => {
                let object = self.points_to.object(at).map(|object| &function.objects[object]);
                object.is_none_or(|o| o.storage == Storage::Local && o.size <= MAX_ARRAY_BYTES)
            }
            _ => false,
        };
        match repeat.unroll {
            Unroll::Full => Limit(MAX_SIZE, MAX_SIZE),
            Unroll::By(rounds) => Limit(rounds as usize, MAX_SIZE),
            Unroll::Auto if repeat.body.has(indexes_array) => WITH_ARRAY,
            Unroll::Auto if repeat.body.has_loop() => OUTER,
            Unroll::Auto => PLAIN,
        }
    }

    fn write_out(
        &mut self,
        builder: &mut Builder,
        repeat: &Loop,
        rounds: usize,
        exit: usize,
    ) -> End {
        let (regs, mut values): (Vec<_>, Vec<_>) = repeat.params.iter().copied().unzip();
        let nodes = &repeat.body.nodes[usize::from(repeat.body.is_cold())..];
        let exit = exit - usize::from(repeat.body.is_cold());
        self.renames.clear();
        for _ in 0..rounds {
            self.renames.set_all(&regs, &values);
            self.renames.copy(builder, nodes);
            if let End::Jump(_, next) = self.renames.copy_end(builder, &repeat.body.end) {
                values = next;
            }
        }
        self.renames.set_all(&regs, &values);
        self.renames.copy(builder, &nodes[..exit]);
        let Some(last) = nodes[exit].kind.body() else { return End::Unreachable };
        self.renames.copy(builder, &last.nodes);
        self.renames.copy_end(builder, &last.end)
    }
}

fn constant(op: Op) -> Option<Value> {
    match op {
        Op::Binary(Binary::And, Value::FALSE, _) | Op::Binary(Binary::And, _, Value::FALSE) => {
            Some(Value::FALSE)
        }
        Op::Binary(Binary::Or, Value::TRUE, _) | Op::Binary(Binary::Or, _, Value::TRUE) => {
            Some(Value::TRUE)
        }
        _ => eval::eval(op).filter(|value| value.reg().is_none()),
    }
}
