//! Gives one word to two neighbouring halves that a loop carries, or that a block gives.

use super::formats;
use crate::rust::analysis::Defs;
use crate::rust::ir::Binary::{And, Or, UnsignedShr, Xor};
use crate::rust::ir::{
    Architecture, Cell, End, Function, Kind, Label, Node, Op, Param, Reg, Type, Value,
};
use crate::rust::passes::builder::{Builder, edit};

/// Each takes a home through one more loop or block, at least.
const MAX_ROUNDS: usize = 16;

/// The word that a half was first taken from, and whether it was the high half.
type Home = Option<(Value, bool)>;

pub fn is_narrow(regs: &[bool], value: Value) -> bool {
    match value {
        Value::Reg(reg) => regs[reg.index()],
        _ => matches!(value, Value::Const(Type::I32, ..=0xffff)),
    }
}

/// Whether each register is an `I32` that is sure to fit in 16 bits.
pub fn narrow_regs(function: &Function) -> Vec<bool> {
    let (mut regs, mut flows) = (vec![false; function.regs.len()], Vec::new());
    let mut loaded = |to: Reg, cell| regs[to.index()] = matches!(cell, Cell::U16 | Cell::U8);
    for param in &function.params {
        match param {
            Param::Scalar { reg, cell } => loaded(*reg, *cell),
            Param::Bytes { fields, .. } => fields.iter().for_each(|it| loaded(it.0, it.2)),
            Param::Pointer { .. } | Param::Length { .. } => {}
        }
    }
    function.body.walk(&mut |node| match node.kind {
        Kind::Load { cell, .. } | Kind::LoadMany { cell, .. } => {
            node.kind.outputs(&mut |&to| loaded(to, cell));
        }
        Kind::Let(to, op) if function.regs[to.index()] == Type::I32 => match op {
            Op::Binary(And, _, Value::Const(_, ..=0xffff))
            | Op::Binary(UnsignedShr, _, Value::Const(_, 16..32)) => loaded(to, Cell::U16),
            Op::Intrinsic(row, _) if formats::gives_narrow(row) => loaded(to, Cell::U16),
            Op::Binary(And | Or | Xor, a, b) => flows.extend([(a, to), (b, to)]),
            _ => {}
        },
        _ => {}
    });
    function.copies(&mut |from, to| flows.push((from, to)));
    flows.iter().for_each(|flow| regs[flow.1.index()] = true);
    flows.sort_unstable();
    let mut wide: Vec<_> =
        flows.iter().filter(|it| !is_narrow(&regs, it.0)).map(|it| it.1).collect();
    while let Some(reg) = wide.pop() {
        if std::mem::take(&mut regs[reg.index()]) {
            let onward = &flows[flows.partition_point(|flow| flow.0 < Value::Reg(reg))..];
            wide.extend(onward.iter().take_while(|it| it.0 == Value::Reg(reg)).map(|it| it.1));
        }
    }
    regs
}

fn homes(function: &Function, architecture: &Architecture, is_narrow: &[bool]) -> Vec<Home> {
    let defs = Defs::of(function);
    let (mut homes, mut flows) = (vec![None; function.regs.len()], Vec::new());
    function.body.walk(&mut |node| match node.kind {
        Kind::Let(to, Op::Binary(And, word, Value::Const(_, 0xffff))) => {
            homes[to.index()] = Some((word, false));
        }
        Kind::Let(to, Op::Binary(UnsignedShr, word, Value::Const(_, 16))) => {
            homes[to.index()] = Some((word, true));
        }
        Kind::Let(to, Op::Binary(And | Or | Xor, a, b)) => flows.extend([(a, to), (b, to)]),
        Kind::Let(to, op) => {
            if let Some(native) = formats::native(op, &defs, function.may_fuse, architecture) {
                native.inputs(&mut |&from| flows.push((from, to)));
            }
        }
        _ => {}
    });
    function.copies(&mut |from, to| flows.push((from, to)));
    // Neighbours have like flows, so both take their homes from the same word in the same round.
    for _ in 0..MAX_ROUNDS {
        let mut has_changed = false;
        for &(from, to) in &flows {
            if let Some(home) = from.reg().and_then(|from| homes[from.index()])
                && homes[to.index()].is_none()
                && is_narrow[to.index()]
            {
                (homes[to.index()], has_changed) = (Some(home), true);
            }
        }
        if !has_changed {
            break;
        }
    }
    homes
}

pub fn join(function: &mut Function, architecture: &Architecture) {
    let is_narrow = narrow_regs(function);
    let homes = homes(function, architecture, &is_narrow);
    let home = |reg: Reg| homes[reg.index()].filter(|_| is_narrow[reg.index()]);
    // For each label, the positions of the low and the high half of each new word.
    let mut pairs = vec![Vec::new(); function.labels as usize];
    let mut find = |label: Label, regs: &[Reg]| {
        let pairs: &mut Vec<[usize; 2]> = &mut pairs[label.index()];
        for (low, &reg) in regs.iter().enumerate() {
            let Some((word, false)) = home(reg) else { continue };
            let is_free = |&high: &usize| pairs.iter().all(|pair| pair[1] != high);
            let mut highs = (0..regs.len()).filter(|&high| home(regs[high]) == Some((word, true)));
            pairs.extend(highs.find(is_free).map(|high| [low, high]));
        }
    };
    function.body.regions(&mut |region| {
        for node in &region.nodes {
            if let Kind::Block { label, results, .. } = &node.kind {
                find(*label, results);
            }
        }
        if let End::Loop(repeat) = &region.end {
            find(repeat.label, &repeat.params.iter().map(|param| param.0).collect::<Vec<_>>());
        }
    });
    if pairs.iter().all(Vec::is_empty) {
        return;
    }
    edit(function, Defs::default(), |builder, body| {
        body.regions_mut(&mut |region| {
            builder.refill(region, |builder, nodes, end| {
                for mut node in nodes {
                    builder.loc = node.loc;
                    let halves = match &mut node.kind {
                        Kind::Block { label, results, .. } => {
                            unpack(builder, results, &pairs[label.index()])
                        }
                        _ => Vec::new(),
                    };
                    builder.nodes.push(node);
                    builder.nodes.extend(halves);
                }
                match end {
                    End::Jump(label, values) => pack(builder, values, &pairs[label.index()]),
                    End::Loop(repeat) => {
                        let pairs = &pairs[repeat.label.index()];
                        let (mut regs, mut firsts) = repeat.params.drain(..).unzip();
                        pack(builder, &mut firsts, pairs);
                        let start = usize::from(repeat.body.is_cold());
                        repeat.body.nodes.splice(start..start, unpack(builder, &mut regs, pairs));
                        repeat.params.extend(regs.into_iter().zip(firsts));
                    }
                    End::Return | End::Unreachable => {}
                }
            });
        });
    });
}

/// Puts each pair's word in the place of its low half.
fn pack(builder: &mut Builder, values: &mut Vec<Value>, pairs: &[[usize; 2]]) {
    for &[low, high] in pairs {
        values[low] = super::pack_plainly(builder, values[low], values[high]);
    }
    remove_highs(values, pairs);
}

/// The same for the registers that get them. It gives the nodes that define the old ones.
fn unpack(builder: &mut Builder, regs: &mut Vec<Reg>, pairs: &[[usize; 2]]) -> Vec<Node> {
    let mut nodes = Vec::new();
    for &[low, high] in pairs {
        let word = builder.function.new_reg(Type::I32);
        for (to, op, constant) in [(regs[low], And, 0xffff), (regs[high], UnsignedShr, 16)] {
            let kind = Kind::Let(to, Op::Binary(op, Value::Reg(word), Value::i32(constant)));
            nodes.push(Node { kind, loc: builder.loc });
        }
        regs[low] = word;
    }
    remove_highs(regs, pairs);
    nodes
}

fn remove_highs<T>(list: &mut Vec<T>, pairs: &[[usize; 2]]) {
    let mut positions = 0..;
    list.retain(|_| positions.next().is_some_and(|at| pairs.iter().all(|pair| pair[1] != at)));
}
