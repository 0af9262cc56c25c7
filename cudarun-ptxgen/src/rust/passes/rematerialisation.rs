//! Keeps seldom run regions from holding registers on the usual path. A kernel has the registers of its most
//! crowded point, however seldom that runs.
//!
//! An operation that such a region needs moves down to its first use on the usual path, or goes if it has
//! none. The region computes for itself whatever is then not at hand, each value as late as it can.
//!
//! ```text
//! before                       after
//! j = i + 1                    if cold { check i + 1 < len }
//! if cold { check j < len }    work
//! work                         j = i + 1
//! use j                        use j
//! ```

use super::builder::{Builder, edit, hot_regions};
use super::rename::Renames;
use crate::rust::analysis::Defs;
use crate::rust::ir::{End, Function, Kind, Node, Region, Value};

/// The longest chain of operations that a region may have to repeat.
const MAX_CHAIN: u32 = 16;

struct Rematerialiser {
    may_move: Vec<bool>,
    /// For each register, the place of the first node that needs it in the region at hand.
    firsts: Vec<usize>,
    /// Whether its definition has been passed on the way to the present node.
    is_defined: Vec<bool>,
    copies: Renames,
}

pub fn run(function: &mut Function) -> bool {
    set_reports_apart(function);
    let (defs, count) = (Defs::of(function), function.regs.len());
    let mut pass = Rematerialiser {
        may_move: movable(function, &defs),
        firsts: vec![usize::MAX; count],
        is_defined: vec![false; count],
        copies: Renames::default(),
    };
    if !pass.may_move.contains(&true) {
        return false;
    }
    hot_regions(&mut function.body, &mut |region| pass.delay(region));
    edit(function, defs, |builder, body| pass.supply(builder, body));
    true
}

/// Gives a seldom run region to each check that reports a value which nothing else needs.
fn set_reports_apart(function: &mut Function) {
    if !function.body.has(|kind| matches!(kind, Kind::Check(_))) {
        return;
    }
    let mut is_used = vec![false; function.regs.len()];
    let mut note =
        |value: &Value| value.reg().into_iter().for_each(|reg| is_used[reg.index()] = true);
    hot_regions(&mut function.body, &mut |region| {
        region
            .nodes
            .iter()
            .filter(|node| !matches!(node.kind, Kind::Check(_)))
            .for_each(|node| node.kind.inputs(&mut note));
        region.end.inputs(&mut note);
    });
    edit(function, Defs::of(function), |builder, body| {
        hot_regions(body, &mut |region| {
            builder.refill(region, |builder, nodes, _| {
                for mut node in nodes {
                    let is_apart = |value: &Value| {
                        builder.defs.get(*value).is_some()
                            && value.reg().is_some_and(|reg| !is_used[reg.index()])
                    };
                    match &mut node.kind {
                        Kind::Check(check) if check.values.iter().any(is_apart) => {
                            let holds = std::mem::replace(&mut check.holds, Value::FALSE);
                            builder.loc = node.loc;
                            builder.fail_unless(holds, vec![node]);
                        }
                        _ => builder.nodes.push(node),
                    }
                }
            });
        });
    });
}

fn cold_body(kind: &Kind) -> Option<&Region> {
    kind.body().filter(|body| body.is_cold())
}

/// The `Let`s of the usual path that a seldom run region depends on.
fn movable(function: &mut Function, defs: &Defs) -> Vec<bool> {
    let (mut is_usual, mut work) = (vec![false; function.regs.len()], Vec::new());
    hot_regions(&mut function.body, &mut |region| {
        for node in &region.nodes {
            node.kind.outputs(&mut |reg| is_usual[reg.index()] = true);
            cold_body(&node.kind)
                .iter()
                .for_each(|body| body.inputs(&mut |&value| work.push(value)));
        }
    });
    let mut may_move = vec![false; function.regs.len()];
    while let Some(value) = work.pop() {
        if let (Value::Reg(reg), Some(op)) = (value, defs.get(value))
            && std::mem::take(&mut is_usual[reg.index()])
        {
            may_move[reg.index()] = true;
            op.inputs(&mut |&operand| work.push(operand));
        }
    }
    let mut chains = vec![0; function.regs.len()];
    function.body.walk(&mut |node| {
        if let Kind::Let(to, op) = node.kind {
            let mut chain = 1;
            op.inputs(&mut |value| {
                chain = chain.max(1 + value.reg().map_or(0, |reg| chains[reg.index()]))
            });
            may_move[to.index()] &= chain <= MAX_CHAIN;
            chains[to.index()] = if may_move[to.index()] { chain } else { 0 };
        }
    });
    may_move
}

impl Rematerialiser {
    fn need(&mut self, value: Value, place: usize, needed: &mut Vec<usize>) {
        if let Value::Reg(reg) = value {
            self.firsts[reg.index()] = self.firsts[reg.index()].min(place);
            needed.push(reg.index());
        }
    }

    /// Notes the operands of a region and of the usual path inside it.
    fn need_all(&mut self, region: &mut Region, place: usize, needed: &mut Vec<usize>) {
        hot_regions(region, &mut |inner| {
            inner
                .nodes
                .iter()
                .for_each(|node| node.kind.inputs(&mut |&v| self.need(v, place, needed)));
            inner.end.inputs(&mut |&value| self.need(value, place, needed));
        });
    }

    fn delay(&mut self, region: &mut Region) {
        let (nodes, mut ranked, mut needed) =
            (std::mem::take(&mut region.nodes), Vec::new(), Vec::new());
        self.need_all(region, nodes.len(), &mut needed);
        for (mut place, mut node) in nodes.into_iter().enumerate().rev() {
            match &mut node.kind {
                Kind::Let(to, _) if self.may_move[to.index()] => place = self.firsts[to.index()],
                Kind::If { body, .. } | Kind::Block { body, .. } if !body.is_cold() => {
                    self.need_all(body, place, &mut needed);
                }
                _ => {}
            }
            if place != usize::MAX {
                node.kind.inputs(&mut |&value| self.need(value, place, &mut needed));
                ranked.push((place, node));
            }
        }
        needed.into_iter().for_each(|index| self.firsts[index] = usize::MAX);
        ranked.reverse();
        ranked.sort_by_key(|ranked| ranked.0);
        region.nodes = ranked.into_iter().map(|ranked| ranked.1).collect();
    }

    fn supply(&mut self, builder: &mut Builder, region: &mut Region) {
        for node in &mut region.nodes {
            match &mut node.kind {
                Kind::Let(to, _) => self.is_defined[to.index()] = true,
                Kind::If { body, .. } | Kind::Block { body, .. } if body.is_cold() => {
                    self.copies.clear();
                    builder.refill(body, |builder, nodes, end| self.complete(builder, nodes, end));
                    self.copies.region(body);
                }
                Kind::If { body, .. } | Kind::Block { body, .. } => self.supply(builder, body),
                _ => {}
            }
        }
        if let End::Loop(repeat) = &mut region.end {
            self.supply(builder, &mut repeat.body);
        }
    }

    fn complete(&mut self, builder: &mut Builder, nodes: Vec<Node>, end: &End) {
        for node in nodes {
            builder.loc = node.loc;
            node.kind.inputs(&mut |&value| self.repeat(builder, value));
            node.kind
                .body()
                .iter()
                .for_each(|body| body.inputs(&mut |&value| self.repeat(builder, value)));
            builder.nodes.push(node);
        }
        end.inputs(&mut |&value| self.repeat(builder, value));
        if let End::Loop(repeat) = end {
            repeat.body.inputs(&mut |&value| self.repeat(builder, value));
        }
    }

    /// Computes a value again, if it has moved on and there is no copy yet.
    fn repeat(&mut self, builder: &mut Builder, value: Value) {
        if let (Value::Reg(reg), Some(op)) = (value, builder.defs.get(value))
            && self.may_move[reg.index()]
            && !self.is_defined[reg.index()]
            && self.copies.get(value) == value
        {
            op.inputs(&mut |&operand| self.repeat(builder, operand));
            let copy = builder.function.new_reg(builder.type_of(value));
            builder.define(copy, op.map(|operand| self.copies.get(operand)));
            self.copies.set(reg, Value::Reg(copy));
        }
    }
}
