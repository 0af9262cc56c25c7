//! Finds the parameter that each copy by TMA reads, and lists the maps that the host must make of them.
//!
//! A window of `x.at(i)` is one of `x`, with `i` as one more coordinate.

use std::collections::HashMap;

use cudarun_ptx::tiles::{MAX_EXTENT, MAX_RANK, TensorMap};

use super::builder::{Builder, edit};
use crate::rust::analysis::{Defs, KnownBits};
use crate::rust::ir::{
    Binary, End, Function, Intrinsic, Kind, Op, Param, Reg, Region, Type, Value,
};

/// More would not fit among the parameters that every driver takes.
const MAX_MAPS: usize = 16;
/// Where a copy's coordinates start among its operands.
const COORDINATES: usize = 3;

/// A map's number, and the coordinates that its window leaves out, each with its position.
type Found = (usize, Vec<(usize, Value)>);

/// Whether each copy has a map. If not, the function is of no use.
pub fn run(function: &mut Function) -> bool {
    let defs = Defs::of(function);
    let (bits, mut has_all) = (KnownBits::of(function, &defs), false);
    edit(function, defs, |builder, body| {
        has_all = rewrite(builder, body, &bits, &mut HashMap::new())
    });
    has_all && function.maps.len() <= MAX_MAPS
}

fn rewrite(
    builder: &mut Builder,
    region: &mut Region,
    bits: &KnownBits,
    found: &mut HashMap<Reg, Found>,
) -> bool {
    let mut has_all = true;
    builder.refill(region, |builder, nodes, end| {
        for mut node in nodes {
            builder.loc = node.loc;
            match &mut node.kind {
                Kind::Call(call) if call.intrinsic == Intrinsic::TensorMap => {
                    found.extend(
                        describe(builder, bits, &call.operands).map(|it| (call.results[0], it)),
                    );
                    continue;
                }
                Kind::Call(call) if call.intrinsic == Intrinsic::CopyTensor => {
                    match call.operands[2].reg().and_then(|map| found.get(&map)) {
                        Some((number, outer)) => {
                            call.operands[2] = Value::i32(*number as u32);
                            outer
                                .iter()
                                .for_each(|&(axis, at)| call.operands[COORDINATES + axis] = at);
                        }
                        None => has_all = false,
                    }
                }
                kind => {
                    has_all &=
                        kind.body_mut().is_none_or(|body| rewrite(builder, body, bits, found))
                }
            }
            builder.nodes.push(node);
        }
        if let End::Loop(repeat) = end {
            has_all &= rewrite(builder, &mut repeat.body, bits, found);
        }
    });
    has_all
}

fn describe(builder: &mut Builder, bits: &KnownBits, operands: &[Value]) -> Option<Found> {
    let &[mut start, own_rank, height, width, stride, column, rows, bytes] = operands else {
        return None;
    };
    let mut offsets = Vec::new();
    while let Some(Op::Offset(base, offset)) = builder.defs.get(start) {
        offsets.push(offset);
        start = base;
    }
    // What the kernel itself writes would need a fence of its own.
    let params = &builder.function.params;
    let (param, size) = params.iter().enumerate().find_map(|(index, param)| match *param {
        Param::Pointer { reg, size, is_mutable: false, .. } if Value::Reg(reg) == start => {
            Some((index, size))
        }
        _ => None,
    })?;
    let axes = params[param + 1..].iter().map_while(|param| match *param {
        Param::Length { reg } => Some(Value::Reg(reg)),
        _ => None,
    });
    let axes: Vec<_> = axes.collect();
    let (sizes, strides) = axes.split_at(axes.len().div_ceil(2));
    // An array that the kernel has shaped by itself is not the one that the host would map.
    let is_same = sizes.ends_with(&[height, width]) && strides.ends_with(&[stride]);
    let is_aligned = bits.get(column).ones.wrapping_mul(size).is_multiple_of(16);
    let (rank, cut) = (sizes.len(), sizes.len().checked_sub(own_rank.bits()? as usize)?);
    if !is_same || !is_aligned || rank > MAX_RANK {
        return None;
    }
    let mut steps = vec![Value::i64(0); cut];
    for offset in offsets {
        add_steps(builder, offset, Value::i64(1), &strides[..cut], &mut steps)?;
    }
    let outer = steps.into_iter().enumerate().map(|(axis, bytes)| {
        let index = builder.binary(Binary::UnsignedShr, bytes, Value::i32(size.ilog2()));
        let index = builder.binary(Binary::UnsignedMin, index, Value::i64(MAX_EXTENT));
        (rank - 1 - axis, builder.resize(index, Type::I32))
    });
    let outer = outer.collect();
    let (param, rank, element_bytes) = (param as u16, rank as u8, size as u8);
    let map = TensorMap {
        param,
        rank,
        element_bytes,
        rows: rows.bits()? as u16,
        row_bytes: bytes.bits()? as u8,
    };
    let maps = &mut builder.function.maps;
    let known = maps.iter().position(|known| *known == map);
    maps.extend(known.is_none().then_some(map));
    Some((known.unwrap_or(maps.len() - 1), outer))
}

/// Adds to each stride's factor what `scale` times `offset` has of it. It fails on a term with no stride.
fn add_steps(
    builder: &mut Builder,
    offset: Value,
    scale: Value,
    strides: &[Value],
    steps: &mut [Value],
) -> Option<()> {
    if let Some(axis) = strides.iter().position(|&stride| stride == offset) {
        steps[axis] = builder.binary(Binary::Add, steps[axis], scale);
        return Some(());
    }
    let Op::Binary(op, a, b) = builder.defs.get(offset)? else { return None };
    let (inner, factor) = match op {
        Binary::Add => {
            add_steps(builder, a, scale, strides, steps)?;
            return add_steps(builder, b, scale, strides, steps);
        }
        Binary::Mul if !has_stride(&builder.defs, a, strides, 4) => (b, a),
        Binary::Mul | Binary::Shl => (a, b),
        _ => return None,
    };
    let scale = builder.binary(op, scale, factor);
    add_steps(builder, inner, scale, strides, steps)
}

fn has_stride(defs: &Defs, value: Value, strides: &[Value], depth: u32) -> bool {
    strides.contains(&value)
        || matches!(defs.get(value), Some(Op::Binary(_, a, b))
            if depth > 0 && [a, b].into_iter().any(|part| has_stride(defs, part, strides, depth - 1)))
}
