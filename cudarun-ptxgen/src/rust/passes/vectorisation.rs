//! Joins loads, or stores, of neighbouring cells whose alignment is known. The loads move up to their first,
//! and the stores down to their last. Cells that are narrow, or not all alike, move as words.
//!
//! ```text
//! before               after
//! a = load p           a, w = load p, where p is aligned to 8
//! b = load.u8 p + 4    b = w & 0xff
//! c = load.u8 p + 5    c = w >> 8 & 0xff
//! ```

use std::mem;

use super::builder::{Builder, edit, hot_regions};
use crate::rust::analysis::{Defs, Loops, Pointee, PointsTo, Ranges, Space};
use crate::rust::ir::{Binary, Cell, Function, Kind, Node, Op, Storage, Type, Unary, Value};

const VECTOR_BYTES: i64 = 16;
const MAX_GROUPS: usize = 16;
const MAX_MEMBERS: usize = 128;

#[derive(Clone, Copy)]
struct Access {
    base: Value,
    offset: i64,
    cell: Cell,
    guard: Value,
    is_store: bool,
    /// What is stored, or the register that is loaded.
    value: Value,
    pointee: Pointee,
    place: usize,
}

/// Accesses that differ only in their offsets and cells, and that nothing between them keeps apart.
struct Group {
    members: Vec<Access>,
    /// The stores at the same base that have come between its loads, or may move there.
    written: Vec<Access>,
}

/// One access that does the work of several.
struct Vector {
    offset: i64,
    bytes: i64,
    members: Vec<Access>,
}

pub fn run(function: &mut Function) -> bool {
    for object in &mut function.objects {
        let is_roomy = object.storage == Storage::Local && object.size > VECTOR_BYTES as u64;
        if matches!(object.storage, Storage::Argument(_)) {
            continue;
        }
        if is_roomy || object.size.is_multiple_of(VECTOR_BYTES as u64) {
            object.align = object.align.max(VECTOR_BYTES as u64);
        }
    }
    let (defs, points_to) = (Defs::of(function), PointsTo::of(function));
    let ranges = Ranges::of(function, &defs, &Loops::of(function));
    edit(function, defs, |builder, body| {
        hot_regions(body, &mut |region| {
            let mut vectors = Vec::new();
            for group in groups(&region.nodes, &builder.defs, &points_to) {
                if group.members.len() > 1 {
                    cover(builder.function, &ranges, &points_to, group.members, &mut vectors);
                }
            }
            if !vectors.is_empty() {
                vectors.sort_by_key(Vector::destination);
                builder.refill(region, |builder, nodes, _| join(builder, nodes, &vectors));
                builder.has_changed = true;
            }
        });
    })
}

impl Access {
    fn of(kind: &Kind, place: usize, defs: &Defs, points_to: &PointsTo) -> Option<Self> {
        let (at, cell, guard, is_store, value) = match *kind {
            Kind::Load { to, at, cell } => (at, cell, Value::TRUE, false, Value::Reg(to)),
            Kind::LoadMany { ref to, at, cell, guard } if to.len() == 1 => {
                (at, cell, guard, false, Value::Reg(to[0]))
            }
            Kind::Store { at, cell, value } => (at, cell, Value::TRUE, true, value),
            Kind::StoreMany { at, cell, ref values, guard } if values.len() == 1 => {
                (at, cell, guard, true, values[0])
            }
            _ => return None,
        };
        let ((base, offset), pointee) = (defs.displaced(at), points_to.pointee(at));
        Some(Self { base, offset, cell, guard, is_store, value, pointee, place })
    }

    fn end(&self) -> i64 {
        self.offset + self.cell.size() as i64
    }

    fn overlaps(&self, other: &Self) -> bool {
        match self.base == other.base {
            true => self.offset < other.end() && other.offset < self.end(),
            false => self.pointee.overlaps(other.pointee),
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.base, self.is_store, self.guard) == (other.base, other.is_store, other.guard)
    }
}

impl Group {
    /// Whether it can take no more members after `access`.
    fn is_ended_by(&self, access: &Access) -> bool {
        let first = &self.members[0];
        self.members.len() + self.written.len() >= MAX_MEMBERS
            || match (first.is_store, access.is_store) {
                (true, _) => self.members.iter().any(|member| member.overlaps(access)),
                (false, true) => {
                    first.base != access.base && first.pointee.overlaps(access.pointee)
                }
                (false, false) => {
                    first.is_like(access) && self.written.iter().any(|store| store.overlaps(access))
                }
            }
    }
}

fn groups(nodes: &[Node], defs: &Defs, points_to: &PointsTo) -> Vec<Group> {
    let (mut open, mut ended): (Vec<Group>, _) = (Vec::new(), Vec::new());
    for (place, node) in
        nodes.iter().enumerate().filter(|(_, node)| !matches!(node.kind, Kind::Let(..)))
    {
        let Some(access) = Access::of(&node.kind, place, defs, points_to) else {
            // A load may rest on a check or a way out before it. Anything else keeps it only from memory
            // that may change.
            let is_passed = |group: &mut Group| {
                let first = &group.members[0];
                points_to.space(first.base) == Space::ReadOnly && node.kind.is_transparent()
            };
            ended.extend(open.extract_if(.., |group| !is_passed(group)));
            continue;
        };
        ended.extend(open.extract_if(.., |group| group.is_ended_by(&access)));
        for group in &mut open {
            if access.is_store && !group.members[0].is_store && access.base == group.members[0].base
            {
                group.written.push(access);
            }
        }
        match open.iter_mut().find(|group| group.members[0].is_like(&access)) {
            Some(group) => group.members.push(access),
            None => {
                // A store from before these loads may yet move down among them.
                let earlier = open.iter().flat_map(|group| &group.members);
                let is_due =
                    |it: &&Access| it.is_store && !access.is_store && it.base == access.base;
                let written = earlier.filter(is_due).copied().collect();
                open.push(Group { members: vec![access], written });
            }
        }
        ended.extend(open.drain(..open.len().saturating_sub(MAX_GROUPS)));
    }
    ended.append(&mut open);
    ended
}

/// Adds the widest vectors that the members of a group make.
fn cover(
    function: &Function,
    ranges: &Ranges,
    points_to: &PointsTo,
    mut members: Vec<Access>,
    vectors: &mut Vec<Vector>,
) {
    let base = members[0].base;
    let zeros = match base {
        Value::Address(object, start) => {
            (function.objects[object.index()].align.max(1) | start as u64).trailing_zeros()
        }
        _ => ranges.range(base).zeros,
    };
    // Bytes that nothing writes may be read in vain, if they are in the same element.
    let spare =
        points_to.granule(function, base).filter(|_| points_to.space(base) == Space::ReadOnly);
    members.retain(|member| !matches!(member.cell, Cell::Bool | Cell::Ptr));
    members.sort_by_key(|member| member.offset);
    let mut rest = &members[..];
    while let Some(first) = rest.first() {
        let mut bytes = VECTOR_BYTES.min(1 << zeros.min(8));
        let mut taken = 1;
        while bytes > first.cell.size() as i64 {
            let offset = first.offset - first.offset.rem_euclid(bytes);
            let count = rest.iter().take_while(|member| member.end() <= offset + bytes).count();
            let mask =
                |member: &Access| ((1 << member.cell.size()) - 1) << (member.offset - offset);
            let used = rest[..count].iter().fold(0u32, |used, member| used | mask(member));
            let is_worth = used.count_ones() as i64 * 2 >= bytes
                && used >> (bytes / 2) != 0
                && used.trailing_zeros() < bytes as u32 / 2;
            if used.count_ones() as i64 == bytes
                || is_worth && spare.is_some_and(|spare| bytes as u64 <= spare)
            {
                vectors.push(Vector { offset, bytes, members: rest[..count].to_vec() });
                taken = count;
                break;
            }
            bytes /= 2;
        }
        rest = &rest[taken..];
    }
}

impl Vector {
    fn destination(&self) -> Option<usize> {
        let places = self.members.iter().map(|member| member.place);
        if self.members[0].is_store { places.max() } else { places.min() }
    }

    /// What it is made of.
    fn cell(&self) -> Cell {
        match self.members[0].cell {
            cell if cell.size() >= 4 && self.members.iter().all(|member| member.cell == cell) => {
                cell
            }
            _ if self.bytes == 2 => Cell::U16,
            _ => Cell::I32,
        }
    }
}

/// `vectors` are in the order of their destinations.
fn join(builder: &mut Builder, mut nodes: Vec<Node>, vectors: &[Vector]) {
    let mut is_joined = vec![false; nodes.len()];
    vectors.iter().flat_map(|it| &it.members).for_each(|member| is_joined[member.place] = true);
    let mut vectors = vectors.iter().peekable();
    for (place, node) in nodes.iter_mut().enumerate() {
        builder.loc = node.loc;
        if !is_joined[place] {
            builder.push(mem::replace(&mut node.kind, Kind::Cold));
        } else if let Some(vector) = vectors.next_if(|it| it.destination() == Some(place)) {
            add(builder, vector);
        }
    }
}

fn add(builder: &mut Builder, vector: &Vector) {
    let (Access { base, guard, is_store, .. }, cell) = (vector.members[0], vector.cell());
    let size = cell.size() as i64;
    let at = builder.op(Op::Offset(base, Value::i64(vector.offset as u64)));
    // The part that a member starts in, and its first bit there.
    let position = |member: &Access| {
        let bytes = member.offset - vector.offset;
        ((bytes / size) as usize, (bytes % size * 8) as u32)
    };
    if is_store {
        let mut values = vec![Value::Const(cell.ty(), 0); (vector.bytes / size) as usize];
        for member in &vector.members {
            match position(member) {
                (part, _) if member.cell == cell && size >= 4 => values[part] = member.value,
                (part, shift) => insert(builder, member, &mut values[part..], shift),
            }
        }
        return builder.push(Kind::StoreMany { cell, at, values, guard });
    }
    let to: Vec<_> =
        (0..vector.bytes / size).map(|_| builder.function.new_reg(cell.ty())).collect();
    let parts: Vec<_> = to.iter().copied().map(Value::Reg).collect();
    builder.push(Kind::LoadMany { to, cell, at, guard });
    for member in &vector.members {
        let value = match position(member) {
            (part, _) if member.cell == cell => parts[part],
            (part, shift) => extract(builder, member.cell, &parts[part..], shift),
        };
        member.value.reg().into_iter().for_each(|to| builder.define(to, Op::copy(value)));
    }
}

/// The cell that starts `shift` bits into `words`.
fn extract(builder: &mut Builder, cell: Cell, words: &[Value], shift: u32) -> Value {
    let low = builder.binary(Binary::UnsignedShr, words[0], Value::i32(shift));
    let bits = match cell {
        Cell::S8 => builder.unary(Unary::SignExtend8, low),
        Cell::S16 => builder.unary(Unary::SignExtend16, low),
        Cell::U8 if shift < 24 => builder.and(low, Value::i32(0xff)),
        Cell::U16 if shift < 16 => builder.and(low, Value::i32(0xffff)),
        Cell::I64 | Cell::F64 => {
            let [low, high] = [low, words[1]].map(|word| builder.resize(word, Type::I64));
            let high = builder.binary(Binary::Shl, high, Value::i32(32));
            builder.binary(Binary::Or, low, high)
        }
        _ => low,
    };
    if cell.ty().is_float() { builder.unary(Unary::Bitcast(cell.ty()), bits) } else { bits }
}

/// Adds a stored value to `words`, whose bits for it are still zeros.
fn insert(builder: &mut Builder, member: &Access, words: &mut [Value], shift: u32) {
    let mut bits = match member.cell {
        Cell::F32 => builder.unary(Unary::Bitcast(Type::I32), member.value),
        Cell::F64 => builder.unary(Unary::Bitcast(Type::I64), member.value),
        Cell::S8 => builder.and(member.value, Value::i32(0xff)),
        Cell::S16 => builder.and(member.value, Value::i32(0xffff)),
        _ => member.value,
    };
    if member.cell.size() == 8 {
        let high = builder.binary(Binary::UnsignedShr, bits, Value::i32(32));
        (bits, words[1]) = (builder.resize(bits, Type::I32), builder.resize(high, Type::I32));
    }
    let bits = builder.binary(Binary::Shl, bits, Value::i32(shift));
    words[0] = builder.binary(Binary::Or, words[0], bits);
}
