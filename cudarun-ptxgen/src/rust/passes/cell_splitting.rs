//! Gives each byte of a local variable one cell, where it is written as one type and read as another. The variable can
//! then live in registers. A store is split as finely as any other store to its bytes.
//!
//! ```text
//! before                   after
//! store.f32 local, x       store.f32 local, x
//! b = load.u8 local + 1    w = load.f32 local
//!                          b = bitcast w >> 8 & 0xff
//! ```

use std::collections::BTreeMap;

use super::builder::{Builder, edit};
use crate::rust::analysis::Defs;
use crate::rust::ir::{Cell, Function, Kind, ObjectId, Op, Storage, Value, bytes};

/// The size of the widest cell. No access crosses a multiple of it.
const WORD: u64 = 8;

/// How an object is accessed.
#[derive(Clone, Default)]
struct Accesses {
    /// The offsets and cells of its stores, by the word that they are in.
    stores: BTreeMap<u64, Vec<(u64, Cell)>>,
    loads: Vec<(u64, Cell)>,
}

/// What some bytes, which are aligned to their number, are kept in.
enum Home {
    /// No store reaches them.
    None,
    /// This cell at this offset, which may have more.
    Cell(u64, Cell),
    /// Each half has its own.
    Halves,
}

pub fn run(function: &mut Function) -> bool {
    if !function.reinterprets {
        return false;
    }
    let mut objects = accesses(function);
    objects.iter_mut().for_each(|object| drop(object.take_if(|it| it.is_regular())));
    if objects.iter().all(Option::is_none) {
        return false;
    }
    edit(function, Defs::of(function), |builder, body| {
        body.regions_mut(&mut |region| {
            builder.refill(region, |builder, nodes, _| {
                for node in nodes {
                    builder.loc = node.loc;
                    let place = match node.kind.address() {
                        Some(&Value::Address(id, offset)) => {
                            objects[id.index()].as_ref().map(|it| (it, (id, offset as u64)))
                        }
                        _ => None,
                    };
                    match (place, &node.kind) {
                        (Some((object, at)), &Kind::Load { to, cell, .. }) => {
                            let value = object.load(builder, at, cell);
                            builder.define(to, Op::copy(value));
                        }
                        (Some((object, at)), &Kind::Store { cell, value, .. }) => {
                            object.store(builder, at, cell, value);
                        }
                        _ => builder.nodes.push(node),
                    }
                }
            });
        });
        builder.has_changed = true;
    })
}

/// Those of each local object that is only loaded from and stored to, at constant and aligned addresses.
fn accesses(function: &Function) -> Vec<Option<Accesses>> {
    let each = function.objects.iter();
    let mut objects: Vec<_> =
        each.map(|it| (it.storage == Storage::Local).then(Accesses::default)).collect();
    let mut escaped = Vec::new();
    function.body.regions(&mut |region| {
        for node in &region.nodes {
            let (Kind::Load { cell, at, .. } | Kind::Store { cell, at, .. }) = node.kind else {
                node.kind.inputs(&mut |&value| escaped.push(value));
                continue;
            };
            if let Kind::Store { value, .. } = node.kind {
                escaped.push(value);
            }
            let Value::Address(id, offset) = at else { continue };
            let Some(object) = &mut objects[id.index()] else { continue };
            let access = (offset as u64, cell);
            match node.kind {
                _ if offset < 0 || offset % cell.size() as i64 != 0 => escaped.push(at),
                Kind::Load { .. } => object.loads.push(access),
                _ => {
                    let known = object.stores.entry(access.0 / WORD).or_default();
                    known.extend((!known.contains(&access)).then_some(access));
                }
            }
        }
        region.end.inputs(&mut |&value| escaped.push(value));
    });
    for value in escaped {
        if let Value::Address(id, _) = value {
            objects[id.index()] = None;
        }
    }
    objects
}

impl Accesses {
    /// Whether each access is to just its home. One that has none may overlap another.
    fn is_regular(&self) -> bool {
        let mut all = self.stores.values().flatten().chain(&self.loads);
        all.all(|&(offset, cell)| {
            matches!(self.home(offset, cell.size()), Home::Cell(at, own) if (at, own) == (offset, cell))
        })
    }

    fn home(&self, offset: u64, size: u64) -> Home {
        let Some(stores) = self.stores.get(&(offset / WORD)) else { return Home::None };
        let mut room = WORD;
        loop {
            let start = offset - offset % room;
            let mut overlapping =
                stores.iter().filter(|(at, cell)| *at < start + room && start < at + cell.size());
            if overlapping.clone().all(|(_, cell)| cell.size() >= room) {
                let Some(&(_, first)) = overlapping.next() else { return Home::None };
                let is_only = first.size() == room && overlapping.next().is_none();
                return Home::Cell(start, if is_only { first } else { Cell::unsigned(room) });
            }
            if room == size {
                return Home::Halves;
            }
            room /= 2;
        }
    }

    fn load(&self, builder: &mut Builder, (id, offset): (ObjectId, u64), cell: Cell) -> Value {
        let size = cell.size();
        let bits = match self.home(offset, size) {
            Home::None => return Value::Const(cell.ty(), 0),
            Home::Cell(start, own) => {
                let to = builder.function.new_reg(own.ty());
                builder.push(Kind::Load { to, cell: own, at: Value::Address(id, start as i64) });
                if own == cell {
                    return Value::Reg(to);
                }
                let emit = &mut |op| builder.op(op);
                let whole = own.encode(Value::Reg(to), emit);
                bytes::extract(whole, own.size(), offset - start, size, emit)
            }
            Home::Halves => {
                let half = Cell::unsigned(size / 2);
                let halves =
                    [offset, offset + size / 2].map(|at| self.load(builder, (id, at), half));
                bytes::join(halves, size / 2, &mut |op| builder.op(op))
            }
        };
        cell.decode(bits, &mut |op| builder.op(op))
    }

    fn store(
        &self,
        builder: &mut Builder,
        (id, offset): (ObjectId, u64),
        cell: Cell,
        value: Value,
    ) {
        let (size, at) = (cell.size(), Value::Address(id, offset as i64));
        let home = self.home(offset, size);
        if matches!(home, Home::Cell(_, own) if own == cell) {
            return builder.push(Kind::Store { cell, at, value });
        }
        let bits = cell.encode(value, &mut |op| builder.op(op));
        if let Home::Cell(_, cell) = home {
            return builder.push(Kind::Store { cell, at, value: bits });
        }
        for start in [0, size / 2] {
            let half = bytes::extract(bits, size, start, size / 2, &mut |op| builder.op(op));
            self.store(builder, (id, offset + start), Cell::unsigned(size / 2), half);
        }
    }
}
