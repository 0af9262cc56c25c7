//! What changes in which loop, and the loops that count.

use super::Defs;
use crate::rust::ir::{Binary, End, Function, Kind, Loop, Op, Reg, Region, Type, Value, eval};

pub struct Loops {
    /// How many loops are around each register's definition.
    depths: Vec<u32>,
    /// For a loop's label, the depth of its body.
    bodies: Vec<u32>,
    jumps: Vec<u32>,
}

/// When a counted loop goes on, said of one that counts up.
#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Below,
    AtMost,
    /// The step is 1.
    Differs,
}

/// A loop that starts by comparing a counter with a fixed end, and repeats only at its own end.
#[derive(Clone, Copy)]
pub struct Counted {
    /// The position of the `If` that leaves. Only `Let`s come before it.
    pub header: usize,
    /// The counter's position among the parameters.
    pub param: usize,
    pub first: Value,
    pub end: Value,
    /// It is subtracted if the loop counts down, and then it is a constant.
    pub step: Value,
    pub test: Test,
    pub is_signed: bool,
    pub is_down: bool,
    pub saturates: bool,
}

impl Counted {
    /// Its first value and its end, the one that should be less first.
    pub fn span(&self) -> (Value, Value) {
        if self.is_down { (self.end, self.first) } else { (self.first, self.end) }
    }

    /// Whether the loop goes on with the counter at `now`.
    pub fn goes_on(&self, now: Value) -> Op {
        let op = match (self.test, self.is_signed) {
            (Test::Differs, _) => Binary::Ne,
            (Test::Below, true) => Binary::Lt,
            (Test::Below, false) => Binary::UnsignedLt,
            (Test::AtMost, true) => Binary::Le,
            (Test::AtMost, false) => Binary::UnsignedLe,
        };
        let (low, high) = Self { first: now, ..*self }.span();
        Op::Binary(op, low, high)
    }
}

impl Loops {
    pub fn of(function: &Function) -> Self {
        let labels = vec![0; function.labels as usize];
        let mut loops =
            Self { depths: vec![0; function.regs.len()], bodies: labels.clone(), jumps: labels };
        loops.region(&function.body, 0);
        loops
    }

    fn region(&mut self, region: &Region, depth: u32) {
        for node in &region.nodes {
            if depth > 0 {
                node.kind.outputs(&mut |reg| self.depths[reg.index()] = depth);
            }
            if let Some(body) = node.kind.body() {
                self.region(body, depth);
            }
        }
        match &region.end {
            End::Loop(repeat) => {
                self.bodies[repeat.label.index()] = depth + 1;
                repeat.params.iter().for_each(|param| self.depths[param.0.index()] = depth + 1);
                self.region(&repeat.body, depth + 1);
            }
            End::Jump(label, _) => self.jumps[label.index()] += 1,
            End::Return | End::Unreachable => {}
        }
    }

    /// A register that is made after the analysis is deeper than any.
    pub fn depth(&self, value: Value) -> u32 {
        value.reg().map_or(0, |reg| *self.depths.get(reg.index()).unwrap_or(&u32::MAX))
    }

    /// Whether a value that `repeat` uses is defined before it.
    pub fn is_fixed(&self, value: Value, repeat: &Loop) -> bool {
        self.bodies.get(repeat.label.index()).is_some_and(|&body| self.depth(value) < body)
    }

    /// The parameters' next values, if the loop repeats only at its own end.
    pub fn next<'a>(&self, repeat: &'a Loop) -> Option<&'a [Value]> {
        match &repeat.body.end {
            End::Jump(label, values) if *label == repeat.label => {
                (self.jumps.get(label.index()) == Some(&1)).then_some(values)
            }
            _ => None,
        }
    }

    /// The fixed amount that each round adds to a parameter, and whether the sum saturates.
    pub fn step(&self, repeat: &Loop, param: usize, defs: &Defs) -> Option<(Value, bool)> {
        let (a, b, saturates) = match defs.get(self.next(repeat)?[param])? {
            Op::Binary(Binary::Add, a, b) | Op::Offset(a, b) => (a, b, false),
            Op::Binary(Binary::UnsignedAddSat, a, b) => (a, b, true),
            _ => return None,
        };
        let own = Value::Reg(repeat.params[param].0);
        let step = if a == own { b } else { (b == own).then_some(a)? };
        self.is_fixed(step, repeat).then_some((step, saturates))
    }

    /// The most that a round adds to a parameter, if each adds a small constant or nothing.
    pub fn most_gained(&self, repeat: &Loop, param: usize, defs: &Defs) -> Option<u64> {
        let own = Value::Reg(repeat.params[param].0);
        gained(self.next(repeat)?[param], own, &repeat.body, defs, &mut 64)
    }

    pub fn counted(&self, repeat: &Loop, defs: &Defs, types: &[Type]) -> Option<Counted> {
        let nodes = &repeat.body.nodes;
        let header = nodes.iter().position(|n| !matches!(n.kind, Kind::Let(..) | Kind::Cold))?;
        self.counted_by(repeat, header, defs, types)
    }

    /// The same, taking the node at `header` for the loop's test.
    pub fn counted_by(
        &self,
        repeat: &Loop,
        header: usize,
        defs: &Defs,
        types: &[Type],
    ) -> Option<Counted> {
        let Kind::If { condition, .. } = repeat.body.nodes[header].kind else { return None };
        let Op::Binary(leaves, a, b) = defs.get(condition)? else { return None };
        let test = match leaves {
            Binary::Le | Binary::UnsignedLe => Test::Below,
            Binary::Lt | Binary::UnsignedLt => Test::AtMost,
            Binary::Eq => Test::Differs,
            _ => return None,
        };
        let counter_is_left = self.is_fixed(b, repeat);
        let (counter, end) = if counter_is_left { (a, b) } else { (b, a) };
        let param = repeat.params.iter().position(|param| Value::Reg(param.0) == counter)?;
        let (Reg(counter), first) = repeat.params[param];
        let (ty, (mut step, saturates)) =
            (types[counter as usize], self.step(repeat, param, defs)?);
        let constant = step.bits().map(|bits| eval::signed(ty, bits));
        let is_down = !saturates && constant.is_some_and(|step| step < 0);
        if is_down {
            step = Value::new(ty, constant?.unsigned_abs());
        }
        let is_signed = matches!(leaves, Binary::Le | Binary::Lt);
        let makes_for_end = match test {
            Test::Differs => step.bits() == Some(1) && !saturates,
            _ => counter_is_left == is_down && step.bits() != Some(0) && !(is_signed && saturates),
        };
        (ty.is_integer() && makes_for_end && self.is_fixed(end, repeat)).then_some(Counted {
            header,
            param,
            first,
            end,
            step,
            test,
            is_signed,
            is_down,
            saturates,
        })
    }
}

/// How much more than `base` a value may be. It is never less, unless a sum wraps.
fn gained(value: Value, base: Value, body: &Region, defs: &Defs, fuel: &mut u32) -> Option<u64> {
    if value == base {
        return Some(0);
    }
    *fuel = fuel.checked_sub(1)?;
    let mut of = |value, base| gained(value, base, body, defs, fuel);
    match (value, defs.get(value)) {
        (Value::Const(ty, bits @ ..0x1_0000), _) => (base == Value::Const(ty, 0)).then_some(bits),
        (_, Some(Op::Select(_, a, b))) => Some(of(a, base)?.max(of(b, base)?)),
        (_, Some(Op::Binary(Binary::Add, a, b))) => {
            let first = of(a, base)?;
            let step = [Type::I32, Type::I64].into_iter().find_map(|ty| of(b, Value::Const(ty, 0)));
            Some(first + step?)
        }
        (Value::Reg(reg), None) => {
            let (mut place, mut most) = (None, Some(0));
            body.walk(&mut |node| {
                if let Kind::Block { label, results, .. } = &node.kind {
                    place =
                        place.or(results.iter().position(|&it| it == reg).map(|at| (*label, at)));
                }
            });
            let (label, at) = place?;
            body.regions(&mut |region| {
                if let End::Jump(to, values) = &region.end
                    && *to == label
                {
                    most = most.and_then(|most: u64| Some(most.max(of(values[at], base)?)));
                }
            });
            most
        }
        _ => None,
    }
}
