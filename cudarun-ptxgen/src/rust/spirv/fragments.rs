//! Replaces what feeds `mma.sync` with ordinary loads and stores, since a shader has only the product itself.
//!
//! ```text
//! before                  after
//! copy_async to, from     words = load from
//! ..                      ..
//! wait_for_copies         store to, words
//! a = load_matrices row   a[n] = load (shuffle row, 8 * n + lane / 4) + 4 * (lane % 4)
//! ```

use std::collections::HashMap;

use crate::rust::analysis::Defs;
use crate::rust::ir::{
    Binary, Call, Cell, Function, Intrinsic, Kind, Node, ObjectId, Op, Storage, Type, Unary, Value,
};
use crate::rust::passes::builder::{Builder, edit};

pub fn run(function: &mut Function) {
    let tiles = function.objects.iter().position(|it| it.storage == Storage::DynamicShared);
    let Some(tiles) = tiles.map(|index| Value::Address(ObjectId(index as u32), 0)) else { return };
    edit(function, Defs::of(function), |builder, body| {
        body.regions_mut(&mut |region| {
            builder.refill(region, |builder, nodes, _| rewrite(builder, nodes, tiles));
        });
    });
    function.body.regions_mut(&mut |region| region.nodes.retain(|node| !is_wait(&node.kind)));
}

fn is_wait(kind: &Kind) -> bool {
    kind.call_of(Intrinsic::WaitForCopies).is_some()
}

fn rewrite(builder: &mut Builder, nodes: Vec<Node>, tiles: Value) {
    // A copy's words stay in registers for as long as they may, so that the products run while they are on their way.
    let (mut stores, mut sources) = (Vec::new(), HashMap::new());
    for node in nodes {
        if !stores.is_empty() && (node.kind.has(is_wait) || node.kind.may_leave()) {
            builder.nodes.append(&mut stores);
        }
        builder.loc = node.loc;
        let Kind::Call(call) = &node.kind else {
            builder.nodes.push(node);
            continue;
        };
        match (call.intrinsic, &call.operands[..]) {
            (Intrinsic::CommitCopies, _) => {}
            (Intrinsic::CopyAsync, &[to, from, is_zero, guard]) => {
                stores.extend(copy(builder, [to, from], is_zero, guard));
            }
            (Intrinsic::LoadMatrices | Intrinsic::LoadTransposedMatrices, &[row]) => {
                let is_transposed = call.intrinsic == Intrinsic::LoadTransposedMatrices;
                let (base, bytes) = builder.defs.displaced(row);
                let words: &Vec<_> = (sources.entry((base, is_transposed)))
                    .or_insert_with(|| find_words(builder, tiles, base, is_transposed));
                load_matrices(builder, call, words, bytes);
            }
            _ => builder.nodes.push(node),
        }
    }
    builder.nodes.append(&mut stores);
}

/// Adds a copy's load, and gives the nodes that finish it.
fn copy(builder: &mut Builder, [to, from]: [Value; 2], is_zero: Value, guard: Value) -> Vec<Node> {
    let words = [(); 4].map(|()| builder.function.new_reg(Type::I32));
    let is_inside = builder.not(is_zero);
    let reads = builder.and(guard, is_inside);
    builder.push(Kind::LoadMany { to: words.to_vec(), cell: Cell::I32, at: from, guard: reads });
    let loaded = builder.nodes.len();
    let values = words.map(|word| builder.op(Op::Select(is_zero, Value::i32(0), Value::Reg(word))));
    builder.push(Kind::StoreMany { cell: Cell::I32, at: to, values: values.to_vec(), guard });
    builder.nodes.split_off(loaded)
}

/// The bits of this lane's number from `first` on, under a mask, times `scale`.
fn lane_part(builder: &mut Builder, first: u32, mask: u32, scale: u32) -> Value {
    let lane = builder.op(Op::intrinsic(Intrinsic::Lane, &[]));
    let shifted = builder.binary(Binary::UnsignedShr, lane, Value::i32(first));
    let part = builder.and(shifted, Value::i32(mask));
    builder.binary(Binary::Mul, part, Value::i32(scale))
}

/// The words that this lane needs of the four matrices, where each lane has one `row` of those. It needs one word of
/// each, or if they are transposed a half of a word from each of two rows.
fn find_words(builder: &mut Builder, tiles: Value, row: Value, is_transposed: bool) -> Vec<Value> {
    let own = builder.op(Op::intrinsic(Intrinsic::Distance, &[row, tiles]));
    let own = builder.unary(Unary::Truncate, own);
    let (first_row, byte, rows) = match is_transposed {
        true => (lane_part(builder, 0, 3, 2), lane_part(builder, 3, 3, 4), 2),
        false => (lane_part(builder, 2, 7, 1), lane_part(builder, 0, 3, 4), 1),
    };
    let word = |nth: u32| {
        let holder =
            builder.binary(Binary::Add, first_row, Value::i32(nth / rows * 8 + nth % rows));
        let start = builder.function.new_reg(Type::I32);
        builder.push(Kind::Call(Call {
            intrinsic: Intrinsic::ShuffleLane,
            results: vec![start],
            operands: vec![own, holder, Value::i32(31), Value::i32(u32::MAX)],
        }));
        let distance = builder.binary(Binary::Add, Value::Reg(start), byte);
        let distance = builder.unary(Unary::ZeroExtend, distance);
        builder.op(Op::Offset(tiles, distance))
    };
    (0..4 * rows).map(word).collect()
}

/// Defines the call's results from the words that are so many `bytes` after those.
fn load_matrices(builder: &mut Builder, call: &Call, words: &[Value], bytes: i64) {
    let load = |builder: &mut Builder, word: Value| {
        let at = builder.op(Op::Offset(word, Value::i64(bytes as u64)));
        let to = builder.function.new_reg(Type::I32);
        builder.push(Kind::Load { to, cell: Cell::I32, at });
        Value::Reg(to)
    };
    for (&result, words) in call.results.iter().zip(words.chunks(words.len() / 4)) {
        let first = load(builder, words[0]);
        let Some(&second) = words.get(1) else {
            builder.define(result, Op::copy(first));
            continue;
        };
        let (second, shift) = (load(builder, second), lane_part(builder, 2, 1, 16));
        let [low, high] = [first, second].map(|it| builder.binary(Binary::UnsignedShr, it, shift));
        let low = builder.and(low, Value::i32(0xffff));
        let high = builder.binary(Binary::Shl, high, Value::i32(16));
        builder.define(result, Op::Binary(Binary::Or, low, high));
    }
}
