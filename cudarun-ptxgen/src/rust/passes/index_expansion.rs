//! Turns an access at one of a few local addresses into an access at each, and a selection. A short array that is
//! indexed at run time can then live in registers, and so can variables that a reference chooses between.
//!
//! ```text
//! before                  after
//! p = point + 4 * axis    p = 4 * axis
//! v = load p              x = load point; y = load point + 4
//!                         v = select p == 0, x, y
//! ```

use std::collections::BTreeMap;

use super::builder::{Builder, edit};
use crate::rust::analysis::{Defs, LocalPointers, PointsTo, Space};
use crate::rust::ir::{Binary, Cell, End, Function, Kind, ObjectId, Op, Reg, Type, Value};

/// The most addresses that a load, and a store, may choose between. With more, local memory is faster.
const MAX_LOADED: usize = 8;
const MAX_STORED: usize = 4;
/// A larger object would not fit the registers.
const MAX_BYTES: u64 = 512;

pub fn run(function: &mut Function) -> bool {
    let Some(pointers) = LocalPointers::of(function) else { return false };
    let is_expanded = choose(function, &pointers);
    let is_chosen =
        |at: Value| pointers.extents(at).iter().any(|it| is_expanded[it.object.index()]);
    let numbers: Vec<_> =
        (0..function.regs.len() as u32).map(|index| is_chosen(Value::Reg(Reg(index)))).collect();
    if !numbers.contains(&true) {
        return false;
    }
    let is_number =
        |value: Value| value.reg().is_some_and(|reg| numbers.get(reg.index()) == Some(&true));
    function
        .regs
        .iter_mut()
        .zip(&numbers)
        .filter(|pair| *pair.1)
        .for_each(|pair| *pair.0 = Type::I32);
    let mut labels = vec![Vec::new(); function.labels as usize];
    function.body.regions(&mut |region| {
        for node in &region.nodes {
            if let Kind::Block { label, results, .. } = &node.kind {
                labels[label.index()] = results.clone();
            }
        }
        if let End::Loop(repeat) = &region.end {
            labels[repeat.label.index()] = repeat.params.iter().map(|param| param.0).collect();
        }
    });
    edit(function, Defs::default(), |builder, body| {
        body.regions_mut(&mut |region| {
            builder.refill(region, |builder, nodes, end| {
                for node in nodes {
                    builder.loc = node.loc;
                    match node.kind {
                        Kind::Let(to, Op::Offset(at, bytes)) if is_number(Value::Reg(to)) => {
                            let bytes = builder.resize(bytes, Type::I32);
                            builder.push(Kind::Let(to, Op::Binary(Binary::Add, number(at), bytes)));
                        }
                        Kind::Let(to, op) if is_number(Value::Reg(to)) => {
                            builder.push(Kind::Let(to, op.map(number)));
                        }
                        ref kind @ (Kind::Load { cell, at, .. } | Kind::Store { cell, at, .. })
                            if is_number(at) =>
                        {
                            let places = places(builder.function, &pointers, at, cell);
                            expand(builder, kind, &places);
                        }
                        _ => builder.nodes.push(node),
                    }
                }
                let mut targets =
                    end.label().map_or(&[][..], |label| &labels[label.index()]).iter();
                end.inputs_mut(&mut |value| {
                    if targets.next().is_some_and(|&reg| is_number(Value::Reg(reg))) {
                        *value = number(*value);
                    }
                });
            });
        });
        builder.has_changed = true;
    })
}

/// The `I32` that stands for a pointer. Any other value stays.
fn number(value: Value) -> Value {
    match value {
        Value::Address(object, offset) => {
            Value::i32(object.0.wrapping_mul(MAX_BYTES as u32).wrapping_add(offset as u32))
        }
        Value::Const(Type::Ptr, _) => Value::i32(0),
        _ => value,
    }
}

/// The addresses that an access may be at, or more than any may have.
fn places(
    function: &Function,
    pointers: &LocalPointers,
    at: Value,
    cell: Cell,
) -> Vec<(ObjectId, i64)> {
    let mut places = Vec::new();
    for extent in pointers.extents(at) {
        let offsets = extent.offsets(cell.size(), function.objects[extent.object.index()].size);
        let aligned = offsets.filter(|offset| offset % cell.size() as i64 == 0);
        places.extend(aligned.take(MAX_LOADED + 1).map(|offset| (extent.object, offset)));
    }
    places
}

/// Whether each object can do without memory this way.
fn choose(function: &Function, pointers: &LocalPointers) -> Vec<bool> {
    let each = function.objects.iter().zip(&pointers.escapes);
    let mut is_expanded: Vec<_> =
        each.map(|(it, escapes)| it.size <= MAX_BYTES && !escapes).collect();
    let mut cells = BTreeMap::new();
    function.body.walk(&mut |node| {
        let (cell, at, most) = match node.kind {
            Kind::Load { cell, at, .. } => (cell, at, MAX_LOADED),
            Kind::Store { cell, at, .. } => (cell, at, MAX_STORED),
            _ => return,
        };
        let places = places(function, pointers, at, cell);
        // `cell_splitting` can settle a difference of cells.
        let mut is_alike = |&place: &_| *cells.entry(place).or_insert(cell) == cell;
        let fits =
            places.len() <= most && (function.reinterprets || places.iter().all(&mut is_alike));
        pointers.extents(at).iter().for_each(|it| is_expanded[it.object.index()] &= fits);
    });
    // The objects that one pointer may lead into all go the same way.
    let points_to = PointsTo::of(function);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for at in (0..function.regs.len() as u32).map(|index| Value::Reg(Reg(index))) {
            let extents = pointers.extents(at);
            if points_to.space(at) != Space::Local
                || extents.iter().any(|it| !is_expanded[it.object.index()])
            {
                for extent in extents {
                    has_changed |= std::mem::take(&mut is_expanded[extent.object.index()]);
                }
            }
        }
    }
    is_expanded
}

fn expand(builder: &mut Builder, access: &Kind, places: &[(ObjectId, i64)]) {
    let (Kind::Load { cell, at, .. } | Kind::Store { cell, at, .. }) = *access else { return };
    let mut chosen = None;
    for &(object, offset) in places.iter().rev() {
        let place = Value::Address(object, offset);
        let is_here = if places.len() == 1 {
            Value::TRUE
        } else {
            builder.binary(Binary::Eq, at, number(place))
        };
        let to = builder.function.new_reg(cell.ty());
        builder.push(Kind::Load { to, cell, at: place });
        let here = Value::Reg(to);
        if let Kind::Store { value, .. } = *access {
            let value = builder.op(Op::Select(is_here, value, here));
            builder.push(Kind::Store { cell, at: place, value });
        } else {
            chosen =
                Some(chosen.map_or(here, |other| builder.op(Op::Select(is_here, here, other))));
        }
    }
    if let Kind::Load { to, .. } = *access {
        builder.push(Kind::Let(to, Op::copy(chosen.unwrap_or(Value::Const(cell.ty(), 0)))));
    }
}
