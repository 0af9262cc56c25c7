//! The code between two parts of the spine. It keeps its structure, and only the running threads enter it.

use std::collections::BTreeMap;
use std::mem;

use super::{END, Masker, RUNNING};
use crate::rust::ir::{
    Binary, Call, Check, End, Intrinsic, Kind, Label, Node, ObjectId, Op, Reg, Region, SiteId,
    Type, Value,
};
use crate::rust::passes::rename::Renames;
use crate::rust::spirv::collectives::analysis::Reach;
use crate::rust::spirv::collectives::code::Code;

/// A thread fails its check for real only once its group is done.
pub struct Panics {
    /// The site and the values' types, for each place after [`END`].
    checks: Vec<(SiteId, Vec<Type>)>,
    /// A word that tells the block of such a panic, if the kernel asks about them.
    flag: Option<ObjectId>,
}

impl Panics {
    pub fn new(code: &mut Code, body: &Region) -> Self {
        let asks = body.has(|kind| kind.call_of(Intrinsic::HasPanicked).is_some());
        Self { checks: Vec::new(), flag: asks.then(|| code.zeroed_shared(1)) }
    }
}

impl Masker<'_, '_, '_> {
    /// `end` is a loop that follows the nodes.
    pub(super) fn piece(&mut self, nodes: &[Node], end: Option<&End>) {
        let mut body = Region { nodes: Vec::new(), end: end.cloned().unwrap_or(End::Unreachable) };
        for node in nodes {
            match node.kind {
                Kind::Cold => {}
                Kind::Let(to, _) if self.plan.following.reach(Value::Reg(to)) < Reach::Running => {
                    self.code.nodes.push(node.clone());
                }
                _ => body.nodes.push(node.clone()),
            }
        }
        let (mut uses, mut renames) = (BTreeMap::<Reg, u32>::new(), Renames::default());
        body.inputs(&mut |value| {
            value.reg().into_iter().for_each(|reg| *uses.entry(reg).or_default() += 1)
        });
        uses.keys().for_each(|&reg| renames.set(reg, self.value(Value::Reg(reg))));
        renames.region(&mut body);
        // What the others compute from stale operands is never used.
        let is_pure = body.nodes.iter().all(|node| matches!(node.kind, Kind::Let(..)));
        if end.is_none() && is_pure && (!self.plan.form.repeats || body.nodes.is_empty()) {
            return self.code.nodes.append(&mut body.nodes);
        }

        let mut outputs = Vec::new();
        body.nodes.iter().for_each(|node| node.kind.outputs(&mut |&reg| outputs.push(reg)));
        outputs.retain(|reg| self.plan.slots.uses(*reg) > uses.get(reg).copied().unwrap_or(0));
        let slots: Vec<_> = outputs.iter().map(|&reg| self.new_slot(reg)).collect();
        let is_running = self.is_at(RUNNING);
        let (outer, label) = self.code.begin_when(is_running);
        body.regions_mut(&mut |region| self.confine(region, label));
        self.code.nodes.append(&mut body.nodes);
        slots.into_iter().zip(outputs).for_each(|(slot, reg)| self.code.set(slot, Value::Reg(reg)));
        let end = if end.is_some() { body.end } else { End::Jump(label, Vec::new()) };
        let body = self.code.close(outer, end);
        self.code.push(Kind::Block { label, results: Vec::new(), body });
    }

    /// Has the threads that would leave the piece note where to, and jump to its `end`.
    fn confine(&mut self, region: &mut Region, end: Label) {
        let outer = self.code.open();
        for node in mem::take(&mut region.nodes) {
            self.code.loc = node.loc;
            match (node.kind, self.panics.flag) {
                (Kind::Check(check), _) => self.put_off(&check, end),
                (Kind::Call(call @ Call { intrinsic: Intrinsic::HasPanicked, .. }), Some(flag)) => {
                    self.ask_block_too(call, flag);
                }
                (kind, _) => self.code.push(kind),
            }
        }
        let exit = match &region.end {
            End::Jump(label, values) => self.depth(*label).map(|depth| (depth, &values[..])),
            End::Return => Some((0, &[][..])),
            End::Loop(_) | End::Unreachable => None,
        };
        if let Some((depth, values)) = exit {
            let target = &self.open[depth];
            target.slots.iter().zip(values).for_each(|(&slot, &value)| self.code.set(slot, value));
            let place = target.place.expect("a label is awaited if a piece jumps to it");
            self.code.set(self.place, Value::i32(place));
            region.end = End::Jump(end, Vec::new());
        }
        *region = self.code.close(outer, mem::take(&mut region.end));
    }

    fn put_off(&mut self, check: &Check, end: Label) {
        let types: Vec<_> = check.values.iter().map(|&value| self.code.type_of(value)).collect();
        let (condition, outer) = (self.code.not(check.holds), self.code.open());
        self.code.push(Kind::Cold);
        for (position, (&value, &ty)) in check.values.iter().zip(&types).enumerate() {
            let kept = self.common("reported", position, ty);
            self.code.set(kept, value);
        }
        if let Some(flag) = self.panics.flag {
            self.code.ask(Intrinsic::AtomicSwap, &[Value::Address(flag, 0), Value::i32(1)]);
        }
        let (checks, own) = (&mut self.panics.checks, (check.site, types));
        let index = checks.iter().position(|known| *known == own).unwrap_or_else(|| {
            checks.push(own);
            checks.len() - 1
        });
        self.code.set(self.place, Value::i32(END + 1 + index as u32));
        let body = self.code.close(outer, End::Jump(end, Vec::new()));
        self.code.push(Kind::If { condition, body });
    }

    fn ask_block_too(&mut self, mut call: Call, flag: ObjectId) {
        let is_recorded = self.code.function.new_reg(Type::Bool);
        let to = mem::replace(&mut call.results[0], is_recorded);
        self.code.push(Kind::Call(call));
        let seen = self.code.ask(Intrinsic::RelaxedLoad, &[Value::Address(flag, 0)]);
        let is_put_off = self.code.with(Binary::Ne, seen, 0);
        self.code.define(to, Op::Binary(Binary::Or, Value::Reg(is_recorded), is_put_off));
    }

    /// The kernel's last step.
    pub(super) fn fail_checks(&mut self) {
        if self.panics.checks.is_empty() {
            return;
        }
        let place = self.code.get(self.place);
        let (all_hold, outer) = (self.code.with(Binary::UnsignedLe, place, END), self.code.open());
        for (index, (site, types)) in mem::take(&mut self.panics.checks).into_iter().enumerate() {
            let reported = |(position, ty)| {
                let kept = self.common("reported", position, ty);
                self.code.get(kept)
            };
            let values = types.into_iter().enumerate().map(reported).collect();
            let holds = self.code.with(Binary::Ne, place, END + 1 + index as u32);
            self.code.push(Kind::Check(Check { holds, site, values }));
        }
        let checks = self.code.close(outer, End::Unreachable).nodes;
        self.code.fail_unless(all_hold, checks);
    }
}
