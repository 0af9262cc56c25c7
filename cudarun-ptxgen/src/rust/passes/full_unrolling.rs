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
use super::peeling::Peeler;
use super::rename::Renames;
use crate::rust::analysis::{Counted, Defs, Loops, PointsTo, Ranges, Space, Test};
use crate::rust::ir::{
    Binary, End, Function, Kind, Label, Loop, Op, Region, Storage, Unroll, Value, eval,
};
use crate::rust::limits::MAX_ARRAY_BYTES;

/// The most rounds of a loop, and the most nodes that they may come to.
struct Limit(usize, usize);

const PLAIN: Limit = Limit(32, 1500);
/// For a loop around loops that stay.
const OUTER: Limit = Limit(16, 400);
/// For a loop that indexes a local array.
const WITH_ARRAY: Limit = Limit(256, 8000);
/// For a loop whose rounds keep their tests.
const MAX_BOUNDED: Limit = Limit(16, 800);
/// A kernel grows no further by unrolling, so that nests cannot multiply without bound.
const MAX_SIZE: usize = 40_000;

struct Unroller {
    loops: Loops,
    points_to: PointsTo,
    /// The loops with only a few rounds, and how many they have at least and at most.
    bounded: Vec<(Label, Counted, usize, usize)>,
    renames: Renames,
    room: usize,
}

/// A loop waits until those inside it have been unrolled and tidied, since only then is its size known.
pub fn run(function: &mut Function) -> bool {
    if !function.body.has_loop() {
        return false;
    }
    let loops = Loops::of(function);
    let mut unroll = Unroller {
        bounded: bounded(function, &loops),
        loops,
        points_to: PointsTo::of(function),
        renames: Renames::default(),
        room: MAX_SIZE.saturating_sub(function.body.size()),
    };
    edit(function, Defs::default(), |builder, body| {
        builder.has_changed = treat_loops(body, &mut |region| unroll.region(builder, region))
    })
}

fn bounded(function: &Function, loops: &Loops) -> Vec<(Label, Counted, usize, usize)> {
    let (defs, mut ranges, mut found) = (Defs::of(function), None, Vec::new());
    function.body.regions(&mut |region| {
        let End::Loop(repeat) = &region.end else { return };
        let Some(counted) = loops.counted(repeat, &defs, &function.regs) else { return };
        let (Some(step @ ..0x1000_0000), Test::Below) = (counted.step.bits(), counted.test) else {
            return;
        };
        let is_bounded = match (counted.first.bits(), counted.end.bits()) {
            (None, Some(_)) => true,
            (_, None) => matches!(
                defs.get(counted.end),
                Some(Op::Binary(Binary::UnsignedMin | Binary::And, _, Value::Const(..)))
            ),
            _ => false,
        };
        if !is_bounded || counted.is_down {
            return;
        }
        let ranges = ranges.get_or_insert_with(|| Ranges::of(function, &defs, loops));
        let (first, end) = (ranges.range(counted.first), ranges.range(counted.end));
        let rounds = |first: u64, end: u64| end.saturating_sub(first).div_ceil(step) as usize;
        if first.high.max(end.high) < 1 << 30 && rounds(first.low, end.high) <= MAX_BOUNDED.0 {
            found.push((
                repeat.label,
                counted,
                rounds(first.high, end.low),
                rounds(first.low, end.high),
            ));
        }
    });
    found
}

impl Unroller {
    fn region(&mut self, builder: &mut Builder, region: &mut Region) -> bool {
        let End::Loop(repeat) = &region.end else { return false };
        let unrolled = match self
            .count(builder.function, repeat)
            .or_else(|| self.bound(builder.function, repeat))
        {
            Some((rounds, exit)) => {
                builder.region(|builder| self.write_out(builder, repeat, rounds, exit))
            }
            None => match self.peel(builder, repeat) {
                Some(unrolled) => unrolled,
                None => return false,
            },
        };
        region.nodes.extend(unrolled.nodes);
        region.end = unrolled.end;
        true
    }

    /// As `count`, for a loop such as `(thread..1024).step_by(256)`, whose rounds are known to within one. Each
    /// keeps its test. So does each of up to three, which are too few for `partial_unrolling`. One that indexes an array
    /// may have any number up to a few.
    fn bound(&mut self, function: &Function, repeat: &Loop) -> Option<(usize, usize)> {
        let &(_, counted, least, most) = self.bounded.iter().find(|it| it.0 == repeat.label)?;
        let Limit(max_rounds, max_size) = self.limit(function, repeat);
        let is_worth = most <= (least + 1).max(3) || max_rounds > PLAIN.0;
        let size = most * repeat.body.size();
        (is_worth && most <= max_rounds && size <= max_size.min(MAX_BOUNDED.1)).then_some(())?;
        self.room = self.room.checked_sub(size)?;
        Some((most, counted.header))
    }

    /// For a loop whose test is hidden in a block.
    fn peel(&mut self, builder: &mut Builder, repeat: &Loop) -> Option<Region> {
        let first = repeat.body.nodes.iter().find(|node| !matches!(node.kind, Kind::Let(..)))?;
        let is_hidden =
            matches!(first.kind, Kind::Block { .. }) || self.loops.next(repeat).is_none();
        let has_constant = repeat.params.iter().any(|param| param.1.reg().is_none());
        (is_hidden && has_constant && repeat.unroll != Unroll::NEVER).then_some(())?;
        let Limit(rounds, size) = self.limit(builder.function, repeat);
        let (rounds, room) = (4 * rounds.max(PLAIN.0), size.max(PLAIN.1).min(self.room));
        self.renames.clear();
        let (mut peeler, mut is_done) =
            (Peeler { renames: &mut self.renames, rounds, room }, false);
        let region = builder.region(|builder| {
            peeler.write_out(builder, repeat).inspect(|_| is_done = true).unwrap_or_default()
        });
        self.room -= if is_done { room - peeler.room } else { 0 };
        is_done.then_some(region)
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
