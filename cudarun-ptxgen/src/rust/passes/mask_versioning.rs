//! Skips a tile's mask where one test shows that it hides none of a thread's elements. Under a causal mask that is
//! every step but the last.
//!
//! ```text
//! before                          after
//! a = x + 0 <= y ? s0 : -inf      if x + 121 <= y, and neither side wraps { a, b, .. = s0, s1, .. }
//! b = x + 1 <= y ? s1 : -inf      else { the same as before }
//! ..
//! ```

use std::collections::{BTreeMap, HashMap};

use super::builder::Builder;
use super::gathering::{self, MIN_ELEMENTS, Versions};
use crate::rust::analysis::Defs;
use crate::rust::ir::{Binary, Function, Kind, Node, Op, Reg, Type, Unary, Value, eval};

/// The most different tests that may stand for the conditions.
const MAX_TESTS: usize = 4;
const MAX_DEPTH: u32 = 8;
/// Constants that lie further apart are no places in a tile.
const MAX_SPREAD: i64 = 1 << 20;

/// A sum of registers, each with a factor. It wraps.
type Terms = BTreeMap<Reg, i64>;

/// Comparisons that differ only in a constant on each side, and the outcome that shows an element.
#[derive(Clone, PartialEq)]
struct Family {
    op: Binary,
    ty: Type,
    sides: [Terms; 2],
    shows: bool,
}

/// What is enough for an element to show.
#[derive(Clone, PartialEq)]
enum Test {
    /// A condition has this value.
    Is(Value, bool),
    /// All of a family agree.
    All(Family),
    Both(Box<[Self; 2]>),
    Either(Box<[Self; 2]>),
}

/// Each family's least and greatest constant on each side.
type Spreads = Vec<(Family, [(i64, i64); 2])>;

pub fn run(function: &mut Function) -> bool {
    gathering::each_run(function, &mut version)
}

/// Adds `factor` times `value` to the terms, and gives its constant part.
fn expand(defs: &Defs, value: Value, factor: i64, terms: &mut Terms, depth: u32) -> i64 {
    let mut part = |value, by: i64| expand(defs, value, factor.wrapping_mul(by), terms, depth + 1);
    match (value, defs.get(value).filter(|_| depth < MAX_DEPTH)) {
        (Value::Const(ty, bits), _) => eval::signed(ty, bits).wrapping_mul(factor),
        (_, Some(Op::Binary(Binary::Add, a, b))) => part(a, 1).wrapping_add(part(b, 1)),
        (_, Some(Op::Binary(Binary::Sub, a, b))) => part(a, 1).wrapping_add(part(b, -1)),
        (_, Some(Op::Unary(Unary::Truncate, a))) => part(a, 1),
        _ => {
            value.reg().inspect(|&reg| *terms.entry(reg).or_default() += factor);
            0
        }
    }
}

/// A comparison's family, and its own constants.
fn member(builder: &Builder, condition: Value, shows: bool) -> Option<(Family, [i64; 2])> {
    use Binary::{Le, Lt, UnsignedLe, UnsignedLt};
    let Op::Binary(op @ (Lt | Le | UnsignedLt | UnsignedLe), a, b) = builder.defs.get(condition)?
    else {
        return None;
    };
    let (ty, mut sides) = (builder.type_of(a), [Terms::new(), Terms::new()]);
    let constants =
        [(0, a), (1, b)].map(|(side, value)| expand(&builder.defs, value, 1, &mut sides[side], 0));
    let is_near = constants.iter().all(|it| (-MAX_SPREAD..MAX_SPREAD).contains(it));
    (ty.is_integer() && is_near).then_some((Family { op, ty, sides, shows }, constants))
}

fn test(
    builder: &Builder,
    condition: Value,
    shows: bool,
    spreads: &mut Spreads,
    depth: u32,
) -> Test {
    if let Some((family, constants)) = member(builder, condition, shows) {
        match spreads.iter_mut().find(|known| known.0 == family) {
            Some((_, spread)) => {
                *spread = [0, 1].map(|side| {
                    (spread[side].0.min(constants[side]), spread[side].1.max(constants[side]))
                })
            }
            None => spreads.push((family.clone(), constants.map(|it| (it, it)))),
        }
        return Test::All(family);
    }
    match builder.defs.get(condition).filter(|_| depth < MAX_DEPTH) {
        Some(Op::Unary(Unary::Not, opposite)) => {
            test(builder, opposite, !shows, spreads, depth + 1)
        }
        Some(Op::Binary(op @ (Binary::And | Binary::Or), a, b)) => {
            let parts = Box::new([a, b].map(|part| test(builder, part, shows, spreads, depth + 1)));
            if (op == Binary::And) == shows { Test::Both(parts) } else { Test::Either(parts) }
        }
        _ => Test::Is(condition, shows),
    }
}

/// The condition of a selection between an element and a constant, that element, and the outcome that shows it.
fn mask(builder: &Builder, op: Op) -> Option<(Value, Value, bool)> {
    match op {
        Op::Select(_, a, _) if !builder.type_of(a).is_float() => None,
        Op::Select(condition, shown @ Value::Reg(_), Value::Const(..)) => {
            Some((condition, shown, true))
        }
        Op::Select(condition, Value::Const(..), shown @ Value::Reg(_)) => {
            Some((condition, shown, false))
        }
        _ => None,
    }
}

fn version(builder: &mut Builder, nodes: Vec<Node>) {
    let (mut masked, mut spreads) = (Vec::new(), Spreads::new());
    for (position, node) in nodes.iter().enumerate().filter(|_| nodes.len() >= MIN_ELEMENTS) {
        if let Kind::Let(_, op) = node.kind
            && let Some((condition, _, shows)) = mask(builder, op)
        {
            masked.push((position, test(builder, condition, shows, &mut spreads, 0)));
        }
    }
    let is_common =
        |test: &Test| masked.iter().filter(|other| other.1 == *test).count() >= MIN_ELEMENTS / 2;
    let chosen =
        masked.iter().filter(|it| !matches!(it.1, Test::Is(..)) && is_common(&it.1)).map(|it| it.0);
    gathering::branch(builder, nodes, chosen.collect(), &mut |builder, ops| {
        let masks: Vec<_> = ops.iter().filter_map(|&op| mask(builder, op)).collect();
        let (mut tests, mut spreads) = (Vec::new(), Spreads::new());
        for &(condition, _, shows) in &masks {
            let test = test(builder, condition, shows, &mut spreads, 0);
            tests.extend((!tests.contains(&test)).then_some(test));
        }
        let condition = (tests.len() <= MAX_TESTS).then(|| {
            tests.iter().fold(Value::TRUE, |all, test| {
                let holds = evaluate(builder, test, &spreads);
                builder.and(all, holds)
            })
        })?;
        let mut known = Known::new();
        Some(Versions {
            condition,
            quick: Box::new(move |_| masks.iter().map(|mask| mask.1).collect()),
            slow: Box::new(move |builder, op| {
                let op = op.map(|value| recompute(builder, value, &mut known, 0));
                builder.op(op)
            }),
        })
    });
}

/// Operations that are done once in the branch, by what they compute.
type Known = HashMap<Op, Value>;

fn once(builder: &mut Builder, op: Op, known: &mut Known) -> Value {
    *known.entry(op).or_insert_with(|| builder.op(op))
}

fn sum(builder: &mut Builder, terms: &Terms, ty: Type, constant: i64, known: &mut Known) -> Value {
    let mut total = Value::new(ty, 0);
    for (&reg, &factor) in terms {
        let mut term = Value::Reg(reg);
        if builder.type_of(term) != ty {
            term = once(builder, Op::Unary(Unary::Truncate, term), known);
        }
        term = once(builder, Op::Binary(Binary::Mul, term, Value::new(ty, factor as u64)), known);
        total = once(builder, Op::Binary(Binary::Add, total, term), known);
    }
    once(builder, Op::Binary(Binary::Add, total, Value::new(ty, constant as u64)), known)
}

/// A condition, computed anew from its terms. Each element's own place would take a register all through a loop.
fn recompute(builder: &mut Builder, condition: Value, known: &mut Known, depth: u32) -> Value {
    if let Some((Family { op, ty, sides, .. }, constants)) = member(builder, condition, true) {
        let [a, b] = [0, 1].map(|side| sum(builder, &sides[side], ty, constants[side], known));
        return once(builder, Op::Binary(op, a, b), known);
    }
    match builder.defs.get(condition).filter(|_| depth < MAX_DEPTH) {
        Some(op @ (Op::Unary(Unary::Not, _) | Op::Binary(Binary::And | Binary::Or, ..))) => {
            let op = op.map(|part| recompute(builder, part, known, depth + 1));
            once(builder, op, known)
        }
        _ => condition,
    }
}

fn evaluate(builder: &mut Builder, test: &Test, spreads: &Spreads) -> Value {
    let family = match test {
        Test::Is(condition, true) => return *condition,
        Test::Is(condition, false) => return builder.not(*condition),
        Test::Both(parts) | Test::Either(parts) => {
            let [a, b] = [0, 1].map(|part| evaluate(builder, &parts[part], spreads));
            return builder.binary(
                if matches!(test, Test::Both(_)) { Binary::And } else { Binary::Or },
                a,
                b,
            );
        }
        Test::All(family) => family,
    };
    let Some((Family { op, ty, sides, shows }, spread)) = spreads.iter().find(|it| it.0 == *family)
    else {
        return Value::FALSE;
    };
    let known = &mut Known::new();
    let [left, right] = [0, 1].map(|side| {
        [spread[side].0, spread[side].1].map(|it| sum(builder, &sides[side], *ty, it, known))
    });
    // A side that has not wrapped between its ends has all of its values between them.
    let at_most =
        if matches!(op, Binary::Lt | Binary::Le) { Binary::Le } else { Binary::UnsignedLe };
    let [left_rises, right_rises] =
        [left, right].map(|[least, most]| builder.binary(at_most, least, most));
    let hardest = builder.binary(*op, left[usize::from(*shows)], right[usize::from(!shows)]);
    let hardest = if *shows { hardest } else { builder.not(hardest) };
    let both_rise = builder.and(left_rises, right_rises);
    builder.and(both_rise, hardest)
}
