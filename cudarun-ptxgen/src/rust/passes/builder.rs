//! Makes new nodes, and simplifies each operation as it comes.

use std::mem;

use crate::rust::analysis::{Defs, Loops};
use crate::rust::ir::{
    Binary, Check, End, Function, Kind, Label, Loc, Loop, Node, Op, Reg, Region, Type, Unary, Value,
};

pub struct Builder<'a> {
    /// Its body is taken out meanwhile.
    pub function: &'a mut Function,
    pub defs: Defs,
    /// The nodes so far of the region that is being made.
    pub nodes: Vec<Node>,
    pub loc: Loc,
    pub has_changed: bool,
}

/// Has `rewrite` make the function's new body from its old one, and says whether it changed anything.
pub fn edit(
    function: &mut Function,
    defs: Defs,
    rewrite: impl FnOnce(&mut Builder, &mut Region),
) -> bool {
    let mut body = mem::take(&mut function.body);
    let mut builder =
        Builder { function, defs, nodes: Vec::new(), loc: Loc(0), has_changed: false };
    rewrite(&mut builder, &mut body);
    builder.function.body = body;
    builder.has_changed
}

/// Offers `treat` each region that ends in a loop, innermost first, and says whether it changed any. A loop is
/// passed over once one inside it has changed, and so is code that is seldom run.
pub fn treat_loops(region: &mut Region, treat: &mut dyn FnMut(&mut Region) -> bool) -> bool {
    let mut has_changed = false;
    for body in region.nodes.iter_mut().filter_map(|node| node.kind.body_mut()) {
        has_changed |= !body.is_cold() && treat_loops(body, treat);
    }
    let End::Loop(repeat) = &mut region.end else { return has_changed };
    treat_loops(&mut repeat.body, treat) || treat(region) || has_changed
}

impl Builder<'_> {
    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    pub fn push(&mut self, kind: Kind) {
        self.nodes.push(Node { kind, loc: self.loc });
    }

    /// Defines a register that exists already.
    pub fn define(&mut self, to: Reg, op: Op) {
        self.defs.set(to, op);
        self.push(Kind::Let(to, op));
    }

    pub fn op(&mut self, op: Op) -> Value {
        self.simplify(op).unwrap_or_else(|| {
            let to = self.function.new_reg(op.ty(|value| self.type_of(value)));
            self.define(to, op);
            Value::Reg(to)
        })
    }

    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.op(Op::Unary(op, a))
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.op(Op::Binary(op, a, b))
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.unary(Unary::Not, a)
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::And, a, b)
    }

    /// An integer, cut down or extended with zeros.
    pub fn resize(&mut self, a: Value, ty: Type) -> Value {
        match ty {
            _ if self.type_of(a) == ty => a,
            Type::I32 => self.unary(Unary::Truncate, a),
            _ => self.unary(Unary::ZeroExtend, a),
        }
    }

    /// Makes a region of the nodes that `fill` adds and the end that it gives.
    pub fn region(&mut self, fill: impl FnOnce(&mut Self) -> End) -> Region {
        let outer = mem::take(&mut self.nodes);
        let end = fill(self);
        Region { nodes: mem::replace(&mut self.nodes, outer), end }
    }

    /// Makes a region anew. `fill` gets its old nodes, and its end to change.
    pub fn refill(
        &mut self,
        region: &mut Region,
        fill: impl FnOnce(&mut Self, Vec<Node>, &mut End),
    ) {
        let outer = mem::replace(&mut self.nodes, Vec::with_capacity(region.nodes.len()));
        fill(self, mem::take(&mut region.nodes), &mut region.end);
        region.nodes = mem::replace(&mut self.nodes, outer);
    }

    /// Adds a `Let` as it is, or a load, a store or a check that counts only under `condition`.
    pub fn add_under(&mut self, condition: Value, node: Node) {
        self.loc = node.loc;
        let kind = match node.kind {
            Kind::Load { to, cell, at } => {
                Kind::LoadMany { to: vec![to], cell, at, guard: condition }
            }
            Kind::LoadMany { to, cell, at, guard } => {
                Kind::LoadMany { to, cell, at, guard: self.and(guard, condition) }
            }
            Kind::Store { cell, at, value } => {
                Kind::StoreMany { cell, at, values: vec![value], guard: condition }
            }
            Kind::StoreMany { cell, at, values, guard } => {
                Kind::StoreMany { cell, at, values, guard: self.and(guard, condition) }
            }
            Kind::Check(check) => {
                let is_skipped = self.not(condition);
                Kind::Check(Check {
                    holds: self.binary(Binary::Or, is_skipped, check.holds),
                    ..check
                })
            }
            kind => kind,
        };
        self.push(kind);
    }

    /// Adds checks, one of which is sure to fail unless `all_hold`, and none otherwise.
    pub fn fail_unless(&mut self, all_hold: Value, mut checks: Vec<Node>) {
        checks.insert(0, Node { kind: Kind::Cold, loc: self.loc });
        let condition = self.not(all_hold);
        self.push(Kind::If { condition, body: Region { nodes: checks, end: End::Unreachable } });
    }

    /// Adds a seldom taken detour, which runs `body` unless `holds` and rejoins at `label`.
    pub fn unless(&mut self, holds: Value, label: Label, mut body: Region) {
        body.nodes.insert(0, Node { kind: Kind::Cold, loc: self.loc });
        let condition = self.not(holds);
        let body = self.region(|builder| {
            builder.push(Kind::If { condition, body });
            End::Jump(label, Vec::new())
        });
        self.push(Kind::Block { label, results: Vec::new(), body });
    }
}

/// The condition under which a node that [`Builder::unless`] made takes its detour.
pub fn detour_condition(kind: &Kind) -> Option<Value> {
    let Kind::Block { label, results, body } = kind else { return None };
    match (&body.nodes[..], &body.end) {
        ([Node { kind: Kind::If { condition, body }, .. }], End::Jump(to, _))
            if to == label && results.is_empty() && body.is_cold() && body.nodes.len() > 1 =>
        {
            let only_checks = !body.has(|kind| {
                !matches!(kind, Kind::Let(..) | Kind::Load { .. } | Kind::Check(_) | Kind::Cold)
                    && kind.body().is_none()
            });
            (only_checks && !kind.may_leave()).then_some(*condition)
        }
        _ => None,
    }
}

/// Has `rewrite` change each loop that often runs, innermost first. The nodes that it adds go before the loop.
pub fn edit_loops(
    function: &mut Function,
    rewrite: &mut dyn FnMut(&mut Builder, &Loops, &mut Loop),
) -> bool {
    if !function.body.has_loop() {
        return false;
    }
    let loops = Loops::of(function);
    edit(function, Defs::of(function), |builder, body| {
        hot_regions(body, &mut |region| {
            if let End::Loop(repeat) = &mut region.end {
                rewrite(builder, &loops, repeat);
                region.nodes.append(&mut builder.nodes);
            }
        });
    })
}

/// Visits the regions that often run, each after those inside it.
pub fn hot_regions(region: &mut Region, f: &mut impl FnMut(&mut Region)) {
    for node in &mut region.nodes {
        if let Some(body) = node.kind.body_mut().filter(|body| !body.is_cold()) {
            hot_regions(body, f);
        }
    }
    if let End::Loop(repeat) = &mut region.end {
        hot_regions(&mut repeat.body, f);
    }
    f(region);
}
