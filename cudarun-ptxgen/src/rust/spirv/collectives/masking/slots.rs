//! The variables that hold a register's value from one masked piece of code to another.

use std::collections::HashMap;

use crate::rust::ir::{End, Function, Node, Reg, Region, Type, Value};
use crate::rust::spirv::collectives::code::{Code, Variable};

/// From where to where in the text a register is live.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
}

#[derive(Default)]
pub struct Slots {
    spans: Vec<Span>,
    uses: Vec<u32>,
    position: u32,
    /// The start of each open loop, and the registers that live to its end.
    loops: Vec<(u32, Vec<Reg>)>,
    slots: HashMap<Reg, Variable>,
    /// Whether registers share slots, and where each such slot's last one dies.
    pub shares: bool,
    shared: Vec<(Variable, u32)>,
}

impl Slots {
    pub fn of(function: &Function) -> Self {
        let (spans, uses) =
            (vec![Span::default(); function.regs.len()], vec![0; function.regs.len()]);
        let mut slots = Self { spans, uses, ..Self::default() };
        slots.region(&function.body);
        slots
    }

    fn region(&mut self, region: &Region) {
        for Node { kind, .. } in &region.nodes {
            self.position += 1;
            let start = self.position;
            kind.inputs(&mut |&value| self.note_use(value));
            kind.body().into_iter().for_each(|body| self.region(body));
            let span = Span { start, end: self.position };
            kind.outputs(&mut |reg| self.spans[reg.index()] = span);
        }
        self.position += 1;
        region.end.inputs(&mut |&value| self.note_use(value));
        let End::Loop(repeat) = &region.end else { return };
        let params: Vec<_> = repeat.params.iter().map(|param| param.0).collect();
        params.iter().for_each(|reg| self.spans[reg.index()].start = self.position);
        self.loops.push((self.position, params));
        self.region(&repeat.body);
        for reg in self.loops.pop().into_iter().flat_map(|open| open.1) {
            self.spans[reg.index()].end = self.position;
        }
    }

    fn note_use(&mut self, value: Value) {
        let Some(reg) = value.reg() else { return };
        let span = &mut self.spans[reg.index()];
        span.end = self.position;
        self.uses[reg.index()] += 1;
        if let Some(outermost) = self.loops.iter_mut().find(|open| open.0 > span.start) {
            outermost.1.push(reg);
        }
    }

    /// How many operands it is.
    pub fn uses(&self, reg: Reg) -> u32 {
        self.uses[reg.index()]
    }

    pub fn get(&self, reg: Reg) -> Option<Variable> {
        self.slots.get(&reg).copied()
    }

    pub fn assign(&mut self, code: &mut Code, reg: Reg) -> Variable {
        let (ty, span) = (code.type_of(Value::Reg(reg)), self.spans[reg.index()]);
        let free = self.shared.iter().position(|&(slot, end)| slot.ty == ty && end < span.start);
        let slot = free.map_or_else(|| code.variable(ty), |index| self.shared.swap_remove(index).0);
        // Pointers that shared one would no longer be known to lead into different memories.
        if self.shares && ty != Type::Ptr {
            self.shared.push((slot, span.end));
        }
        self.slots.insert(reg, slot);
        slot
    }
}
