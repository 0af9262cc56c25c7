//! Tests only the last of a thread's few elements against the end, where each has its own test. All but one thread
//! then take a path without tests, on which `vectorisation` can join the accesses.
//!
//! ```text
//! before                            after, where i is a multiple of 4
//! if i < n { y[i] = a }             if i + 3 >= n { cold; as before }
//! ..                                else { y[i] = a; ..; y[i + 3] = d }
//! if i + 3 < n { y[i + 3] = d }
//! ```

use super::builder::{Builder, edit, hot_regions};
use super::rename::Renames;
use crate::rust::analysis::{Defs, Loops, Ranges};
use crate::rust::ir::{Binary, Convergence, Function, Kind, Node, Op, Reg, Value};

/// The fewest tests that are worth it, and the most elements that they may span.
const MIN_TESTS: usize = 3;
const MAX_SPAN: u64 = 16;
/// The most nodes that are written twice.
const MAX_SIZE: usize = 400;

/// The comparison `start + ahead < end`, or its opposite.
#[derive(Clone, Copy)]
struct Guard {
    start: Value,
    ahead: u64,
    end: Value,
    is_within: bool,
}

pub fn run(function: &mut Function) -> bool {
    let defs = Defs::of(function);
    let is_far =
        |kind: &Kind| Guard::on(&defs, kind).is_some_and(|it| it.ahead + 1 >= MIN_TESTS as u64);
    if !function.body.has(is_far) {
        return false;
    }
    let (ranges, mut renames) =
        (Ranges::of(function, &defs, &Loops::of(function)), Renames::default());
    edit(function, defs, |builder, body| {
        hot_regions(body, &mut |region| {
            builder.refill(region, |builder, nodes, _| {
                let mut rest = &nodes[..];
                while let [first, later @ ..] = rest {
                    if let Some((len, last)) = reach(builder, &ranges, rest) {
                        merge(builder, &mut renames, last, &rest[..len]);
                        rest = &rest[len..];
                    } else {
                        builder.nodes.push(first.clone());
                        rest = later;
                    }
                }
            });
        });
    })
}

impl Guard {
    fn of(defs: &Defs, condition: Value) -> Option<Self> {
        let (index, end, is_within) = match defs.get(condition)? {
            Op::Binary(Binary::UnsignedLt | Binary::Lt, index, end) => (index, end, true),
            Op::Binary(Binary::UnsignedLe | Binary::Le, end, index) => (index, end, false),
            _ => return None,
        };
        let (start, ahead) = match defs.get(index) {
            Some(Op::Binary(Binary::Add, start, Value::Const(_, ahead @ ..MAX_SPAN))) => {
                (start, ahead)
            }
            _ => (index, 0),
        };
        Some(Self { start, ahead, end, is_within })
    }

    /// That on which a node does its work.
    fn on(defs: &Defs, kind: &Kind) -> Option<Self> {
        match kind {
            Kind::LoadMany { guard: it, .. }
            | Kind::StoreMany { guard: it, .. }
            | Kind::If { condition: it, .. } => Self::of(defs, *it),
            Kind::Block { body, .. } => Self::on(
                defs,
                &body.nodes.iter().find(|node| !matches!(node.kind, Kind::Let(..)))?.kind,
            ),
            _ => None,
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.start, self.end) == (other.start, other.end)
    }
}

/// How many nodes are worth writing twice, and the furthest of their tests.
fn reach(builder: &Builder, ranges: &Ranges, nodes: &[Node]) -> Option<(usize, Guard)> {
    let mut last = Guard::on(&builder.defs, &nodes[0].kind)?;
    let (ty, start) = (builder.type_of(last.start), ranges.range(last.start));
    // Then no sum wraps, and it does not matter whether a comparison is signed.
    let is_plain = start.zeros >= 2
        && start.high < ty.mask() / 2 - MAX_SPAN
        && ranges.range(last.end).is_natural(ty);
    (ty.is_integer() && is_plain).then_some(())?;
    let (mut len, mut size, mut seen, mut has_left) = (0, 0, 0u32, false);
    for (index, Node { kind, .. }) in nodes.iter().enumerate() {
        let meets = |kind: &Kind| kind.effects().convergence != Convergence::None;
        size += 1 + kind.body().map_or(0, |body| body.size());
        if size > MAX_SIZE || kind.has(meets) || kind.body().is_some_and(|body| body.has_loop()) {
            break;
        }
        if let Some(guard) = Guard::on(&builder.defs, kind).filter(|it| it.is_like(&last)) {
            (len, seen, has_left) = (index + 1, seen | 1 << guard.ahead, kind.may_leave());
            last.ahead = last.ahead.max(guard.ahead);
        } else if kind.body().is_some() {
            has_left = false;
        } else if has_left && kind.address().is_some() {
            // What follows a way out is under its test too.
            len = index + 1;
        }
    }
    (seen.count_ones() as usize >= MIN_TESTS).then_some((len, last))
}

fn merge(builder: &mut Builder, renames: &mut Renames, last: Guard, nodes: &[Node]) {
    // What needs nothing from the accesses goes before them, where later addresses can still be taken apart.
    let (mut late, mut rest) = (Vec::<Reg>::new(), Vec::new());
    for node in nodes {
        let mut is_late = !matches!(node.kind, Kind::Let(..));
        node.kind
            .inputs(&mut |value| is_late |= value.reg().is_some_and(|reg| late.contains(&reg)));
        if is_late {
            node.kind.outputs(&mut |&reg| late.push(reg));
        }
        if is_late { &mut rest } else { &mut builder.nodes }.push(node.clone());
    }
    let mut decided = Vec::new();
    let mut note = |&value: &Value| {
        let guard = Guard::of(&builder.defs, value)
            .filter(|it| it.is_like(&last) && it.ahead <= last.ahead);
        decided.extend(value.reg().zip(guard));
    };
    for node in &rest {
        node.kind.inputs(&mut note);
        node.kind.body().into_iter().for_each(|body| body.inputs(&mut note));
    }
    builder.loc = nodes[0].loc;
    let index = builder.binary(
        Binary::Add,
        last.start,
        Value::new(builder.type_of(last.start), last.ahead),
    );
    let is_cut_short = builder.binary(Binary::UnsignedLe, last.end, index);
    renames.fork(builder, is_cut_short, &rest, &mut |builder, renames, is_usual| {
        for &(reg, guard) in decided.iter().filter(|_| is_usual) {
            renames.set(reg, if guard.is_within { Value::TRUE } else { Value::FALSE });
        }
        renames.copy(builder, &rest);
    });
}
