//! Straightens control flow. It leaves the usual path at the top level, with an `If` for each way out of
//! it, and each loop with one jump back, at its end.
//!
//! ```text
//! before                     after
//! block L {                  if !c { return }
//!   if c { work; jump L }    work
//!   return                   rest
//! }
//! rest
//! ```

use std::mem;

use super::builder::{Builder, edit};
use super::rename::Renames;
use crate::rust::analysis::Defs;
use crate::rust::ir::{Check, End, Function, Kind, Label, Loop, Node, Reg, Region, Type, Value};

struct Simplifier {
    renames: Renames,
    is_loop: Vec<bool>,
}

pub fn run(function: &mut Function) -> bool {
    let mut flow =
        Simplifier { renames: Renames::default(), is_loop: vec![false; function.labels as usize] };
    edit(function, Defs::default(), |builder, body| flow.region(builder, body))
}

impl Simplifier {
    fn region(&mut self, builder: &mut Builder, region: &mut Region) {
        builder.refill(region, |builder, nodes, end| {
            let mut rest = nodes.into_iter();
            while let Some(mut node) = rest.next() {
                self.renames.node(&mut node.kind);
                let Some(body) = node.kind.body_mut() else {
                    builder.nodes.push(node);
                    continue;
                };
                self.region(builder, body);
                builder.loc = node.loc;
                let tail = (rest.len() == 0 && self.is_plain(end)).then(|| {
                    self.renames.end(end);
                    &*end
                });
                let earlier = match node.kind {
                    Kind::If { condition, body } => branch(builder, condition, body, tail),
                    Kind::Block { label, results, body } => {
                        self.block(builder, label, results, body, tail)
                    }
                    _ => None,
                };
                if let Some(earlier) = earlier {
                    builder.has_changed = true;
                    *end = earlier;
                    return;
                }
            }
            self.renames.end(end);
            if let End::Loop(repeat) = end
                && let Some(once) = self.repeat(builder, repeat)
            {
                *end = once;
            }
        });
    }

    /// Whether it may be copied to other places. A jump back to a loop may not.
    fn is_plain(&self, end: &End) -> bool {
        match end {
            End::Jump(label, _) => self.is_loop.get(label.index()) != Some(&true),
            End::Loop(_) => false,
            End::Return | End::Unreachable => true,
        }
    }

    /// Adds a block, or what is left of it. `tail` is the end that follows at once, if one does. The result
    /// is a new end for the region, if no thread gets further.
    fn block(
        &mut self,
        builder: &mut Builder,
        label: Label,
        mut results: Vec<Reg>,
        mut body: Region,
        tail: Option<&End>,
    ) -> Option<End> {
        let jumps_in = |node: &Node| node.kind.body().map_or(0, |body| body.jumps_to(label));
        loop {
            let first =
                body.nodes.iter().position(|node| jumps_in(node) > 0).unwrap_or(body.nodes.len());
            builder.nodes.extend(body.nodes.drain(..first));
            let Some(Node { kind: Kind::If { condition, body: arm }, .. }) = body.nodes.first()
            else {
                break;
            };
            if arm.is_cold() || arm.jumps_to(label) < body.jumps_to(label) {
                break;
            }
            // Only the arm leads on, so it takes the place of the rest.
            let condition = builder.not(*condition);
            if let Kind::If { body: arm, .. } = body.nodes.remove(0).kind {
                builder.push(Kind::If { condition, body: mem::replace(&mut body, arm) });
            }
            builder.has_changed = true;
        }
        match &body.end {
            End::Jump(to, values) if body.nodes.is_empty() && *to == label => {
                self.renames.set_all(&results, values);
                builder.has_changed = true;
                return None;
            }
            _ if body.nodes.is_empty() && body.jumps_to(label) == 0 => return Some(body.end),
            _ => {}
        }
        if let Some(tail) = tail {
            body.regions_mut(&mut |region| match &region.end {
                End::Jump(to, values) if *to == label => {
                    region.end = passed_on(tail, &results, values)
                }
                _ => {}
            });
            builder.nodes.append(&mut body.nodes);
            return Some(body.end);
        }
        builder.has_changed |= self.drop_constant_results(label, &mut results, &mut body);
        builder.push(Kind::Block { label, results, body });
        None
    }

    /// Drops the results that all jumps give the same value from outside the block.
    fn drop_constant_results(
        &mut self,
        label: Label,
        results: &mut Vec<Reg>,
        body: &mut Region,
    ) -> bool {
        let mut common: Option<Vec<Option<Value>>> = None;
        body.regions(&mut |region| match &region.end {
            End::Jump(to, values) if *to == label => {
                let common =
                    common.get_or_insert_with(|| values.iter().copied().map(Some).collect());
                for (seen, &value) in common.iter_mut().zip(values) {
                    // A filler is never accessed, so any other pointer will do for it.
                    *seen = match (*seen, value) {
                        (Some(Value::Const(Type::Ptr, _)), _) => Some(value),
                        (_, Value::Const(Type::Ptr, _)) => *seen,
                        _ => seen.filter(|&seen| seen == value),
                    };
                }
            }
            _ => {}
        });
        let Some(mut common) = common.filter(|common| common.iter().any(Option::is_some)) else {
            return false;
        };
        let inner = defined_in(body);
        for seen in &mut common {
            *seen = seen
                .filter(|value| value.reg().is_none_or(|reg| inner.binary_search(&reg).is_err()));
        }
        results
            .iter()
            .zip(&common)
            .for_each(|(&reg, seen)| seen.iter().for_each(|&v| self.renames.set(reg, v)));
        keep_unknown(results, &common);
        body.regions_mut(&mut |region| match &mut region.end {
            End::Jump(to, values) if *to == label => keep_unknown(values, &common),
            _ => {}
        });
        results.len() < common.len()
    }

    /// Gives the region's new end, if the loop never repeats.
    fn repeat(&mut self, builder: &mut Builder, repeat: &mut Loop) -> Option<End> {
        let label = repeat.label;
        self.is_loop[label.index()] = true;
        match (repeat.body.jumps_to(label), &mut repeat.body.end) {
            (0, _) => {
                repeat.params.iter().for_each(|&(reg, first)| self.renames.set(reg, first));
                self.region(builder, &mut repeat.body);
                builder.nodes.extend(repeat.body.nodes.drain(usize::from(repeat.body.is_cold())..));
                builder.has_changed = true;
                return Some(mem::take(&mut repeat.body.end));
            }
            (1, End::Jump(to, next)) if *to == label => {
                let is_constant = |(&(reg, first), &next): (&(Reg, Value), &Value)| {
                    (next == Value::Reg(reg) || self.renames.get(next) == first).then_some(first)
                };
                let known: Vec<_> = repeat.params.iter().zip(&*next).map(is_constant).collect();
                for (param, known) in repeat.params.iter().zip(&known) {
                    known.iter().for_each(|&value| self.renames.set(param.0, value));
                }
                keep_unknown(&mut repeat.params, &known);
                keep_unknown(next, &known);
                builder.has_changed |= next.len() < known.len();
            }
            _ => {
                let latch = builder.function.new_label();
                repeat.body.regions_mut(&mut |region| match &mut region.end {
                    End::Jump(to, _) if *to == label => *to = latch,
                    _ => {}
                });
                let types: Vec<_> =
                    repeat.params.iter().map(|param| builder.type_of(param.1)).collect();
                let results: Vec<_> =
                    types.into_iter().map(|ty| builder.function.new_reg(ty)).collect();
                let end = End::Jump(label, results.iter().copied().map(Value::Reg).collect());
                let kind = Kind::Block { label: latch, results, body: mem::take(&mut repeat.body) };
                repeat.body = Region { nodes: vec![Node { kind, loc: builder.loc }], end };
                builder.has_changed = true;
            }
        }
        self.region(builder, &mut repeat.body);
        None
    }
}

/// Adds an `If`, in the way of [`Simplifier::block`].
fn branch(
    builder: &mut Builder,
    condition: Value,
    mut body: Region,
    tail: Option<&End>,
) -> Option<End> {
    let lets = body.nodes.iter().take_while(|node| matches!(node.kind, Kind::Let(..))).count();
    match (&body.nodes[lets..], &body.end, tail) {
        ([], End::Unreachable, _) => {}
        ([], End::Return, Some(End::Return)) => {}
        ([], End::Jump(a, x), Some(End::Jump(b, y))) if a == b && x == y => {}
        // A branch to a panic is a check.
        ([Node { kind: Kind::Check(check @ Check { holds: Value::FALSE, .. }), loc }], ..)
            if lets <= 4 =>
        {
            let (check, loc) = (Check { holds: builder.not(condition), ..check.clone() }, *loc);
            builder.nodes.extend(body.nodes.drain(..lets));
            builder.nodes.push(Node { kind: Kind::Check(check), loc });
        }
        (.., Some(tail))
            if !body.is_cold() && (!body.nodes.is_empty() || matches!(body.end, End::Loop(_))) =>
        {
            if !matches!(tail, End::Unreachable) {
                let condition = builder.not(condition);
                builder.push(Kind::If {
                    condition,
                    body: Region { nodes: Vec::new(), end: tail.clone() },
                });
            }
            builder.nodes.append(&mut body.nodes);
            return Some(body.end);
        }
        _ => {
            builder.push(Kind::If { condition, body });
            return None;
        }
    }
    builder.has_changed = true;
    None
}

/// `end`, with `values` in the place of `results`.
fn passed_on(end: &End, results: &[Reg], values: &[Value]) -> End {
    let mut end = end.clone();
    end.inputs_mut(&mut |value| {
        if let Some(index) = results.iter().position(|&reg| Value::Reg(reg) == *value) {
            *value = values[index];
        }
    });
    end
}

fn keep_unknown<T>(items: &mut Vec<T>, known: &[Option<Value>]) {
    let mut known = known.iter();
    items.retain(|_| known.next().is_some_and(Option::is_none));
}

/// They are sorted.
fn defined_in(body: &Region) -> Vec<Reg> {
    let mut regs = Vec::new();
    body.regions(&mut |region| {
        region.nodes.iter().for_each(|node| node.kind.outputs(&mut |&reg| regs.push(reg)));
        if let End::Loop(repeat) = &region.end {
            regs.extend(repeat.params.iter().map(|param| param.0));
        }
    });
    regs.sort_unstable();
    regs
}
