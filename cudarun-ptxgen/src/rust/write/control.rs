//! Regions, as labels and branches.

use std::mem;

use super::Writer;
use super::coalescing::shared_registers;
use super::operand::Operand;
use crate::rust::ir::{
    End, Intrinsic, Kind, Label, Loop, Node, Op, Reg, Region, Unary, Unroll, Value,
};

impl Writer<'_> {
    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.text += &format!("${label}:\n");
    }

    /// Writes code that starts at `label`, and that must end in a branch.
    pub fn out_of_line(&mut self, label: Label, write: impl FnOnce(&mut Self)) {
        let (text, loc) = (mem::take(&mut self.text), self.loc.take());
        self.place(label);
        loc.into_iter().for_each(|loc| self.locate(loc));
        let was_cold = mem::replace(&mut self.is_cold, true);
        if !was_cold {
            self.panic_exits.1 = 0;
        }
        write(self);
        self.is_cold = was_cold;
        self.cold += &mem::replace(&mut self.text, text);
        self.loc = loc;
    }

    /// The prefix of an instruction that runs if `condition` is `when`.
    pub fn predicate(&mut self, condition: Value, when: bool) -> String {
        let (condition, when) = match self.defs.get(condition) {
            Some(Op::Unary(Unary::Not, opposite)) => (opposite, !when),
            _ => (condition, when),
        };
        format!("@{}{}", if when { "" } else { "!" }, self.in_register(condition))
    }

    /// `next` is the label that follows the region's text.
    pub fn region(&mut self, region: &Region, next: Option<Label>) {
        self.nodes(&region.nodes);
        self.end(&region.end, next);
    }

    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            self.locate(node.loc);
            let phase = self.phase;
            if node.kind.is_collective() {
                let mark = cudarun_ptx::marks::call(node.loc.0, self.new_label().0);
                self.text += &format!("{mark}:\n");
            }
            match &node.kind {
                Kind::If { condition, body } => self.branch(*condition, body),
                Kind::Block { label, results, body } => {
                    self.targets[label.index()] = results.clone();
                    self.region(body, Some(*label));
                    self.place(*label);
                }
                kind => self.statement(kind),
            }
            if let Some(body) = node.kind.body() {
                self.phase = phase.map(|phase| phase.beside(body));
            }
        }
    }

    fn end(&mut self, end: &End, next: Option<Label>) {
        match end {
            End::Jump(label, values) => {
                self.pass(*label, values);
                self.space_jump(*label);
                if next != Some(*label) {
                    put!(self, "bra ${label}");
                }
            }
            End::Loop(repeat) => {
                let (regs, firsts): (Vec<_>, Vec<_>) = repeat.params.iter().copied().unzip();
                self.targets[repeat.label.index()] = regs;
                self.pass(repeat.label, &firsts);
                for (result, param) in shared_registers(repeat, &self.function.regs) {
                    self.registers[result.index()] = Some(self.register(param));
                }
                self.place(repeat.label);
                self.phase = self.phase.map(|phase| phase.beside(&repeat.body));
                if repeat.body.is_cold() || matches!(repeat.unroll, Unroll::By(_)) {
                    self.put(".pragma \"nounroll\"");
                }
                self.loops += u32::from(!self.is_cold);
                self.round(repeat);
                self.loops -= u32::from(!self.is_cold);
            }
            End::Return | End::Unreachable => {
                self.leave_grid();
                self.put("ret");
            }
        }
    }

    fn round(&mut self, Loop { label, body, .. }: &Loop) {
        let has_loop = |node: &Node| node.kind.body().is_some_and(Region::has_loop);
        let (nest, rest) =
            body.nodes.split_at(body.nodes.iter().rposition(has_loop).map_or(0, |last| last + 1));
        self.open_loop(*label);
        self.nodes(nest);
        if self.is_exposed(*label) {
            self.space_rest(rest);
        }
        self.nodes(rest);
        self.end(&body.end, None);
        self.open_loops.pop();
    }

    fn statement(&mut self, kind: &Kind) {
        match *kind {
            Kind::Let(to, op) => self.op(to, op),
            Kind::Load { to, cell, at } => self.load(&[to], cell, at, Value::TRUE),
            Kind::LoadMany { ref to, cell, at, guard } => self.load(to, cell, at, guard),
            Kind::Store { cell, at, value } => self.store(cell, at, &[value], Value::TRUE),
            Kind::StoreMany { cell, at, ref values, guard } => self.store(cell, at, values, guard),
            Kind::Call(ref call) if call.intrinsic == Intrinsic::WarpgroupProduct => {
                self.group_product(call)
            }
            Kind::Call(ref call) => self.intrinsic(call.intrinsic, &call.results, &call.operands),
            Kind::Check(ref check) => self.check(check),
            Kind::Print { site, ref values } => self.print(site, values),
            Kind::Asm(ref asm) => self.asm(asm),
            Kind::Cold | Kind::If { .. } | Kind::Block { .. } => {}
        }
    }

    fn branch(&mut self, condition: Value, body: &Region) {
        let other = self.new_label();
        match (&body.nodes[..], &body.end) {
            ([], End::Return) if !self.syncs_grid => {
                put!(self, "{} ret", self.predicate(condition, true))
            }
            ([], End::Jump(label, values)) if values.is_empty() && !self.is_exposed(*label) => {
                put!(self, "{} bra ${label}", self.predicate(condition, true));
            }
            _ if body.is_cold() => {
                put!(self, "{} bra ${other}", self.predicate(condition, true));
                self.out_of_line(other, |writer| writer.region(body, None));
            }
            _ => {
                put!(self, "{} bra ${other}", self.predicate(condition, false));
                self.region(body, None);
                self.place(other);
            }
        }
    }

    fn pass(&mut self, label: Label, values: &[Value]) {
        self.assign(&self.targets[label.index()].clone(), values);
    }

    /// Sets registers all at once: a loop may pass them to each other.
    pub fn assign(&mut self, targets: &[Reg], values: &[Value]) {
        let written: Vec<_> = targets.iter().map(|&to| self.register(to)).collect();
        let mut copies = Vec::new();
        for (&to, &value) in targets.iter().zip(values) {
            let own = value.reg().and_then(|reg| self.registers[reg.index()]);
            if own == Some(self.register(to)) {
                continue;
            }
            let (mut from, to) = (self.operand_for(to, value), self.register(to));
            if own.is_some_and(|own| written.contains(&own)) {
                let saved = self.temporary(to.0);
                self.copy(saved, from);
                from = Operand::Register(saved);
            }
            copies.push((to, from));
        }
        copies.into_iter().for_each(|(to, from)| self.copy(to, from));
    }
}
