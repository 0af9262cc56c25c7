//! Computes each value once: common subexpressions, loads of memory that has not changed since it was
//! read or written, and counters that run in step.
//!
//! ```text
//! before        after
//! a = x * y     a = x * y
//! store p, a    store p, a
//! b = y * x     use a, a
//! c = load p
//! use b, c
//! ```

use std::hash::{Hash, Hasher};

use super::rename::Renames;
use crate::rust::analysis::{Defs, Loops, Pointee, PointsTo, UNKNOWN};
use crate::rust::ir::{Cell, End, Function, Kind, Loop, Op, Region, Value};

/// Writes through older pointees than these count as writes to anywhere.
const MAX_POINTEES: usize = 32;

#[derive(Clone, Copy, PartialEq, Hash)]
enum Key {
    Op(Op),
    /// With its guard, and the time of the latest write that may overlap it.
    Memory(Cell, Value, Value, u32),
}

/// A hash table whose latest entries can be taken out again. The standard one is several times slower in
/// an unoptimised macro.
struct Table {
    /// Each bucket's latest entry, counting from 1.
    heads: Vec<usize>,
    entries: Vec<Entry>,
}

struct Entry {
    key: Key,
    value: Value,
    bucket: usize,
    next: usize,
}

struct Mixer(u64);

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ self.0 >> 32 ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn finish(&self) -> u64 {
        self.0 >> 32
    }
}

impl Table {
    /// Gives the key's value, or else makes it `value`.
    fn find_or_add(&mut self, key: Key, value: Value) -> Option<Value> {
        let mut mixer = Mixer(0);
        key.hash(&mut mixer);
        let bucket = mixer.finish() as usize % self.heads.len();
        let mut link = self.heads[bucket];
        while link != 0 {
            let entry = &self.entries[link - 1];
            if entry.key == key {
                return Some(entry.value);
            }
            link = entry.next;
        }
        self.entries.push(Entry { key, value, bucket, next: self.heads[bucket] });
        self.heads[bucket] = self.entries.len();
        None
    }

    fn truncate(&mut self, len: usize) {
        self.entries.drain(len..).rev().for_each(|entry| self.heads[entry.bucket] = entry.next);
    }
}

struct Numbering {
    defs: Defs,
    loops: Loops,
    points_to: PointsTo,
    table: Table,
    renames: Renames,
    /// The time of the latest write through each pointee. It never goes back, so it covers every path.
    writes: Vec<(Pointee, u32)>,
    time: u32,
    has_changed: bool,
}

pub fn run(function: &mut Function) -> bool {
    let mut numbering = Numbering {
        defs: Defs::of(function),
        loops: Loops::of(function),
        points_to: PointsTo::of(function),
        table: Table { heads: vec![0; function.regs.len() + 1], entries: Vec::new() },
        renames: Renames::default(),
        writes: Vec::new(),
        time: 0,
        has_changed: false,
    };
    numbering.region(&mut function.body);
    numbering.has_changed
}

impl Numbering {
    fn region(&mut self, region: &mut Region) {
        let outer = self.table.entries.len();
        region.nodes.retain_mut(|node| self.keeps(&mut node.kind));
        self.renames.end(&mut region.end);
        if let End::Loop(repeat) = &mut region.end {
            self.counters(repeat);
            repeat.body.walk(&mut |node| self.note_write(&node.kind));
            self.region(&mut repeat.body);
        }
        self.table.truncate(outer);
    }

    fn keeps(&mut self, kind: &mut Kind) -> bool {
        self.renames.node(kind);
        let (to, key) = match *kind {
            Kind::Let(to, Op::Binary(op, a, b)) if op.commutes() && b < a => {
                (to, Key::Op(Op::Binary(op, b, a)))
            }
            Kind::Let(to, op) => (to, Key::Op(op)),
            Kind::Load { to, cell, at } => (to, self.memory(cell, at, Value::TRUE)),
            Kind::LoadMany { ref to, cell, at, guard: guard @ Value::Reg(_) } if to.len() == 1 => {
                (to[0], self.memory(cell, at, guard))
            }
            Kind::If { ref mut body, .. } | Kind::Block { ref mut body, .. } => {
                self.region(body);
                return true;
            }
            _ => {
                self.note_write(kind);
                if let Kind::Store { cell, at, value } = *kind {
                    self.table.find_or_add(self.memory(cell, at, Value::TRUE), value);
                }
                return true;
            }
        };
        let Some(value) = self.table.find_or_add(key, Value::Reg(to)) else { return true };
        self.renames.set(to, value);
        self.has_changed = true;
        false
    }

    fn memory(&self, cell: Cell, at: Value, guard: Value) -> Key {
        let pointee = self.points_to.pointee(at);
        let latest = self.writes.iter().rev().find(|write| write.0.overlaps(pointee));
        Key::Memory(cell, at, guard, latest.map_or(0, |write| write.1))
    }

    fn note_write(&mut self, kind: &Kind) {
        if let Some(pointee) = self.points_to.changed_by(kind) {
            self.time += 1;
            self.writes.retain(|write| write.0 != pointee);
            self.writes.push((pointee, self.time));
            if self.writes.len() > MAX_POINTEES {
                self.writes.remove(0);
                self.writes[0].0 = UNKNOWN;
            }
        }
    }

    /// Parameters that start equal and take the same steps stay equal.
    fn counters(&mut self, repeat: &Loop) {
        let mut seen = Vec::new();
        for (index, &(reg, first)) in repeat.params.iter().enumerate() {
            let Some(step) = self.loops.step(repeat, index, &self.defs) else { continue };
            match seen.iter().find(|&&(motion, _)| motion == (first, step)) {
                Some(&(_, twin)) => self.renames.set(reg, Value::Reg(twin)),
                None => seen.push(((first, step), reg)),
            }
        }
    }
}
