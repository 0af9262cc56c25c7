//! Keeps local memory in registers, one for each scalar, when all of its addresses are constants.
//!
//! ```text
//! before                  after
//! store local, 0          loop (n = 0) {
//! loop {                    next n + 1
//!   n = load local        }
//!   store local, n + 1
//! }
//! ```

use std::collections::BTreeMap;
use std::mem;

use super::rename::Renames;
use crate::rust::ir::{Cell, End, Function, Kind, Label, Reg, Region, Storage, Value};

/// A scalar of a local object. Positions count loads, stores and regions, in the order of the text.
struct Slot {
    object: usize,
    cell: Cell,
    first: usize,
    last: usize,
    /// If its first access is a store, the region that holds it.
    home: Option<usize>,
}

/// Where each slot is used.
#[derive(Default)]
struct Uses {
    is_promoted: Vec<bool>,
    numbers: Vec<BTreeMap<i64, usize>>,
    slots: Vec<Slot>,
    /// The position and the slot of each store.
    stores: Vec<(usize, usize)>,
    /// The position at which each region ends, by that at which it starts.
    ends: Vec<usize>,
    /// Where the body of each label starts.
    bodies: Vec<usize>,
}

pub fn run(function: &mut Function) -> bool {
    let mut uses = Uses {
        is_promoted: function.objects.iter().map(|o| o.storage == Storage::Local).collect(),
        numbers: vec![BTreeMap::new(); function.objects.len()],
        bodies: vec![0; function.labels as usize],
        ..Uses::default()
    };
    uses.region(&function.body);
    if function.reinterprets {
        uses.keep_overlapping();
    }
    if !uses.slots.iter().any(|slot| uses.is_promoted[slot.object]) {
        return false;
    }
    let mut body = mem::take(&mut function.body);
    let mut rewrite = Rewrite {
        values: uses.slots.iter().map(|slot| Value::Const(slot.cell.ty(), 0)).collect(),
        passed: vec![Vec::new(); function.labels as usize],
        uses,
        function,
        renames: Renames::default(),
        undo: Vec::new(),
    };
    rewrite.region(&mut body);
    function.body = body;
    true
}

impl Uses {
    fn step(&mut self) -> usize {
        self.ends.push(0);
        self.ends.len() - 1
    }

    /// Leaves in memory the objects that have two slots with a byte in common.
    fn keep_overlapping(&mut self) {
        for (numbers, is_promoted) in self.numbers.iter().zip(&mut self.is_promoted) {
            let ends = numbers.iter().map(|(at, &slot)| at + self.slots[slot].cell.size() as i64);
            *is_promoted &= ends.zip(numbers.keys().skip(1)).all(|(end, &next)| end <= next);
        }
    }

    fn escape(&mut self, value: Value) {
        if let Value::Address(object, _) = value {
            self.is_promoted[object.index()] = false;
        }
    }

    fn region(&mut self, region: &Region) {
        let start = self.step();
        for node in &region.nodes {
            match node.kind {
                Kind::Load { cell, at, .. } => self.access(cell, at, None),
                Kind::Store { cell, at, value } => {
                    self.access(cell, at, Some(start));
                    self.escape(value);
                }
                Kind::Block { label, ref body, .. } => self.labelled(label, body),
                Kind::If { ref body, .. } => self.region(body),
                ref kind => kind.inputs(&mut |&value| self.escape(value)),
            }
        }
        region.end.inputs(&mut |&value| self.escape(value));
        if let End::Loop(repeat) = &region.end {
            self.labelled(repeat.label, &repeat.body);
        }
        self.ends[start] = self.ends.len();
    }

    fn labelled(&mut self, label: Label, body: &Region) {
        self.bodies[label.index()] = self.ends.len();
        self.region(body);
    }

    /// `home` is the region of a store.
    fn access(&mut self, cell: Cell, at: Value, home: Option<usize>) {
        let Value::Address(object, offset) = at else { return };
        let object = object.index();
        if !self.is_promoted[object] {
            return;
        }
        let position = self.step();
        let number = *self.numbers[object].entry(offset).or_insert(self.slots.len());
        if number == self.slots.len() {
            self.slots.push(Slot { object, cell, first: position, last: position, home });
        }
        self.slots[number].last = position;
        self.is_promoted[object] &= self.slots[number].cell == cell;
        self.stores.extend(home.map(|_| (position, number)));
    }

    fn slot(&self, at: Value) -> Option<usize> {
        match at {
            Value::Address(object, offset) if self.is_promoted[object.index()] => {
                self.numbers[object.index()].get(&offset).copied()
            }
            _ => None,
        }
    }

    /// The slots whose values the jumps to a label must pass.
    fn carried(&self, label: Label) -> Vec<usize> {
        let start = self.bodies[label.index()];
        let [from, to] =
            [start, self.ends[start]].map(|at| self.stores.partition_point(|s| s.0 < at));
        let mut slots: Vec<_> = self.stores[from..to].iter().map(|store| store.1).collect();
        slots.retain(|&slot| {
            let slot = &self.slots[slot];
            // All its accesses come after one store inside the body, so no jump has a value to save.
            let is_inner =
                slot.first > start && slot.home.is_some_and(|home| slot.last < self.ends[home]);
            self.is_promoted[slot.object] && !is_inner
        });
        slots.sort_unstable();
        slots.dedup();
        slots
    }
}

struct Rewrite<'a> {
    function: &'a mut Function,
    uses: Uses,
    renames: Renames,
    /// What each slot holds now.
    values: Vec<Value>,
    undo: Vec<(usize, Value)>,
    /// The slots that jumps to each label pass.
    passed: Vec<Vec<usize>>,
}

impl Rewrite<'_> {
    fn set(&mut self, slot: usize, value: Value) {
        self.undo.push((slot, mem::replace(&mut self.values[slot], value)));
    }

    /// Gives a slot a new register.
    fn renew(&mut self, slot: usize) -> Reg {
        let reg = self.function.new_reg(self.uses.slots[slot].cell.ty());
        self.set(slot, Value::Reg(reg));
        reg
    }

    fn region(&mut self, region: &mut Region) {
        let outer = self.undo.len();
        region.nodes.retain_mut(|node| self.keeps(&mut node.kind));
        self.renames.end(&mut region.end);
        match &mut region.end {
            End::Jump(label, values) => {
                values.extend(self.passed[label.index()].iter().map(|&slot| self.values[slot]));
            }
            End::Loop(repeat) => {
                let slots = self.uses.carried(repeat.label);
                for &slot in &slots {
                    let first = self.values[slot];
                    repeat.params.push((self.renew(slot), first));
                }
                self.passed[repeat.label.index()] = slots;
                self.region(&mut repeat.body);
            }
            End::Return | End::Unreachable => {}
        }
        for (slot, value) in self.undo.drain(outer..).rev() {
            self.values[slot] = value;
        }
    }

    fn keeps(&mut self, kind: &mut Kind) -> bool {
        // An address that renaming reveals is one that was stored, so its object is not promoted.
        let slot = kind.address().and_then(|&at| self.uses.slot(at));
        self.renames.node(kind);
        match (kind, slot) {
            (Kind::Load { to, .. }, Some(slot)) => self.renames.set(*to, self.values[slot]),
            (Kind::Store { value, .. }, Some(slot)) => self.set(slot, *value),
            (Kind::If { body, .. }, _) => self.region(body),
            (Kind::Block { label, results, body }, _) => {
                self.passed[label.index()] = self.uses.carried(*label);
                self.region(body);
                for slot in mem::take(&mut self.passed[label.index()]) {
                    results.push(self.renew(slot));
                }
            }
            _ => {}
        }
        slot.is_none()
    }
}
