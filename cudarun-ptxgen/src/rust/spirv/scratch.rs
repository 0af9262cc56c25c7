//! Moves a kernel's shared memory to global memory, for a device that has too little. Each block gets a
//! [slot](cudarun_ptx::spirv::scratch) there, which two more parameters tell of.
//!
//! ```text
//! before                 after
//! p = tiles + i          slot = scratch + (block's number & mask) * stride
//! x = load p + 16        p = slot + sign_extend(1024 + truncate i)
//!                        x = load p + 16
//! ```

use std::collections::HashMap;

use crate::rust::analysis::{Defs, PointsTo, Space};
use crate::rust::ir::{
    Binary, Cell, Function, Intrinsic, Kind, Node, Op, Param, Reg, Storage, Type, Unary, Value,
};
use crate::rust::limits;
use crate::rust::passes::builder::{Builder, edit};

/// Only the low 32 bits of an offset count in shared memory. No sum of constants below this makes up for a wrap.
const SMALL: u64 = 1 << 20;

/// Moves the shared objects among the first `own`, and gives the bytes that come before the dynamic one.
pub fn run(function: &mut Function, own: usize) -> u32 {
    let (starts, static_bytes) = place(function, own);
    let points_to = PointsTo::of(function);
    // For each pointer that is computed in those objects, a register for how far into the slot it leads.
    let (mut computed, mut named) = (Vec::new(), Vec::new());
    function.body.walk(&mut |node| match node.kind {
        Kind::Let(to, Op::Offset(from, _)) if points_to.space(from) == Space::Shared => {
            computed.extend(points_to.object(from).is_none_or(|it| it < own).then_some(to))
        }
        _ => {}
    });
    function.body.inputs(&mut |&value| {
        if let Value::Address(object, offset) = value {
            named.extend(starts.get(&object.index()).map(|start| (value, *start as i64 + offset)));
        }
    });
    named.sort_unstable();
    named.dedup();
    let mut distances: HashMap<_, _> = (computed.into_iter())
        .map(|reg| (Value::Reg(reg), Value::Reg(function.new_reg(Type::I32))))
        .collect();
    edit(function, Defs::default(), |builder, body| {
        let (slot, grid) = find_slot(builder);
        let mut moved = HashMap::new();
        for (address, distance) in named {
            moved.insert(address, builder.op(Op::Offset(slot, Value::i64(distance as i32 as u64))));
            distances.insert(address, Value::i32(distance as u32));
        }
        let opening = std::mem::take(&mut builder.nodes);
        let mut replace = |value: &mut Value| *value = moved.get(value).copied().unwrap_or(*value);
        body.regions_mut(&mut |region| {
            builder.refill(region, |builder, nodes, end| {
                for node in nodes {
                    rewrite(builder, node, slot, grid, &distances);
                }
                builder.nodes.iter_mut().for_each(|node| node.kind.inputs_mut(&mut replace));
                end.inputs_mut(&mut replace);
            });
        });
        body.nodes.splice(..0, opening);
    });
    static_bytes
}

/// Where each object starts in a slot, and where the dynamic one does.
fn place(function: &Function, own: usize) -> (HashMap<usize, u64>, u32) {
    let (mut starts, mut end) = (HashMap::new(), 0u64);
    for storage in [Storage::Shared, Storage::DynamicShared] {
        let objects = limits::declared(function).into_iter();
        for (index, object) in objects.filter(|it| it.0 < own && it.1.storage == storage) {
            let start = end.next_multiple_of(object.align.max(16));
            starts.insert(index, start);
            end = start + object.size;
        }
    }
    (starts, end.next_multiple_of(16) as u32)
}

/// Adds the parameters, and gives the start of this block's slot, with the grid's sizes along y and z.
fn find_slot(builder: &mut Builder) -> (Value, [Value; 2]) {
    let memory = builder.function.new_reg(Type::Ptr);
    let words: [Reg; 4] = [(); 4].map(|()| builder.function.new_reg(Type::I32));
    let fields = words.iter().zip(0..).map(|(&reg, nth)| (reg, 4 * nth, Cell::I32)).collect();
    let params = [
        Param::Pointer { reg: memory, size: 16, align: 16, is_mutable: true },
        Param::Bytes { size: 16, align: 4, fields },
    ];
    builder.function.params.extend(params);
    let [stride, mask, height, depth] = words.map(Value::Reg);
    let [x, y, z, width] =
        [Intrinsic::BlockIdxX, Intrinsic::BlockIdxY, Intrinsic::BlockIdxZ, Intrinsic::GridDimX]
            .map(|row| builder.op(Op::intrinsic(row, &[])));
    let mut number = z;
    for (size, index) in [(height, y), (width, x)] {
        let before = builder.binary(Binary::Mul, number, size);
        number = builder.binary(Binary::Add, before, index);
    }
    let slot = builder.and(number, mask);
    let [slot, stride] = [slot, stride].map(|it| builder.unary(Unary::ZeroExtend, it));
    let start = builder.binary(Binary::Mul, slot, stride);
    (builder.op(Op::Offset(Value::Reg(memory), start)), [height, depth])
}

fn rewrite(
    builder: &mut Builder,
    node: Node,
    slot: Value,
    [height, depth]: [Value; 2],
    distances: &HashMap<Value, Value>,
) {
    builder.loc = node.loc;
    match node.kind {
        // A dispatch knows only its own part of the grid.
        Kind::Let(to, Op::Intrinsic(Intrinsic::GridDimY, _)) => {
            builder.define(to, Op::copy(height))
        }
        Kind::Let(to, Op::Intrinsic(Intrinsic::GridDimZ, _)) => builder.define(to, Op::copy(depth)),
        Kind::Let(to, Op::Offset(from, by)) if distances.contains_key(&Value::Reg(to)) => {
            let known = distances.get(&from).copied();
            let before = known.unwrap_or_else(|| {
                let whole = builder.op(Op::intrinsic(Intrinsic::Distance, &[from, slot]));
                builder.unary(Unary::Truncate, whole)
            });
            let (distance, step) = (distances[&Value::Reg(to)], builder.resize(by, Type::I32));
            let sum = Op::Binary(Binary::Add, before, step);
            builder.push(Kind::Let(distance.reg().expect("it was made as one"), sum));
            let op = match step.bits().map(|bits| i64::from(bits as i32)) {
                Some(bytes) if known.is_some() && bytes.unsigned_abs() < SMALL => {
                    Op::Offset(from, Value::i64(bytes as u64))
                }
                _ => Op::Offset(slot, builder.unary(Unary::SignExtend, distance)),
            };
            builder.push(Kind::Let(to, op));
        }
        _ => builder.nodes.push(node),
    }
}
