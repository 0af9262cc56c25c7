//! Tells the integers that count things from those that are data, such as hashes and seeds, which may be large.

use crate::rust::analysis::Defs;
use crate::rust::ir::intrinsic::Bounds;
use crate::rust::ir::{Binary, End, Function, Intrinsic, Kind, Op, Param, Reg, Type, Unary, Value};

/// A larger constant shows that its operation is on data.
const MAX_CONSTANT: u64 = 1 << 24;

pub struct Indices {
    /// Whether each register goes into an address or counts a loop's rounds, or is compared with one that does.
    is_index: Vec<bool>,
    /// Whether it follows from the arguments and the launch's shape alone.
    is_launch: Vec<bool>,
    /// Whether it follows from a thread's position that the kernel tests, as one does that expects spare threads.
    is_guarded: Vec<bool>,
}

impl Indices {
    pub fn of(function: &Function, defs: &Defs) -> Self {
        let mut this = Self {
            is_index: vec![false; function.regs.len()],
            is_launch: vec![false; function.regs.len()],
            is_guarded: guarded(function, defs),
        };
        function.param_regs().iter().for_each(|reg| this.is_launch[reg.index()] = true);
        let is_length = |value| {
            function
                .params
                .iter()
                .any(|it| matches!(*it, Param::Length { reg } if Value::Reg(reg) == value))
        };
        // Each register that makes another an index by being one.
        let (mut links, mut work) = (Vec::new(), Vec::new());
        function.body.walk(&mut |node| {
            if let Kind::Check(check) = &node.kind
                && let Some(Op::Binary(
                    Binary::UnsignedLt | Binary::UnsignedLe,
                    Value::Const(..),
                    len,
                )) = defs.get(check.holds)
                && defs.get(len).is_none()
                && !this.is_launch(len)
            {
                work.push(len);
            }
            let Kind::Let(to, op) = node.kind else { return };
            let mut is_launch = match op {
                Op::Intrinsic(it, _) => {
                    matches!(
                        it.row().bounds,
                        Bounds::Grid(_) | Bounds::Block(_) | Bounds::SharedBytes
                    )
                }
                _ => true,
            };
            op.inputs(&mut |&value| is_launch &= this.is_launch(value));
            this.is_launch[to.index()] = is_launch;
            match op {
                Op::Offset(_, bytes) => work.push(bytes),
                Op::Intrinsic(Intrinsic::IsProved, [condition, ..]) => {
                    let mut parts = vec![condition];
                    while let Some(part) = parts.pop() {
                        match defs.get(part).filter(|_| function.type_of(part) == Type::Bool) {
                            Some(op) => op.inputs(&mut |&value| parts.push(value)),
                            None => work.push(part),
                        }
                    }
                }
                Op::Binary(op, a, b) if op.is_comparison() => {
                    let is_order = !matches!(op, Binary::Eq | Binary::Ne);
                    for (a, b) in [(a, b), (b, a)] {
                        links.extend(a.reg().filter(|_| is_order).map(|a| (a, b)));
                    }
                    // A thread's position is an index even if it only goes into a hash, and so is a slice's length.
                    let counts = |&it: &Value| is_position(defs, it, 4) || is_length(it);
                    work.extend([a, b].into_iter().filter(|it| is_order && counts(it)));
                }
                _ => this.operands(op, &mut |operand| links.push((to, operand))),
            }
        });
        function.copies(&mut |from, to| links.push((to, from)));
        function.body.regions(&mut |region| {
            let End::Loop(repeat) = &region.end else { return };
            let End::Jump(_, next) = &repeat.body.end else { return };
            let exits = repeat.body.nodes.iter().filter_map(|node| match node.kind {
                Kind::If { condition, .. } => defs.get(condition),
                _ => None,
            });
            let counts = |value: Value| {
                repeat.params.iter().zip(next).any(|(param, &next)| {
                    let steps = matches!(defs.get(next), Some(Op::Binary(Binary::Add | Binary::UnsignedAddSat, a, _)) if a == Value::Reg(param.0));
                    steps && (value == next || value == Value::Reg(param.0))
                })
            };
            for exit in exits {
                exit.inputs(&mut |&value| work.extend(counts(value).then_some(value)));
            }
        });
        links.sort_unstable();
        while let Some(value) = work.pop() {
            if let Value::Reg(reg) = value
                && function.regs[reg.index()].is_integer()
                && !std::mem::replace(&mut this.is_index[reg.index()], true)
            {
                let first = links.partition_point(|link| link.0 < reg);
                work.extend(
                    links[first..].iter().take_while(|link| link.0 == reg).map(|link| link.1),
                );
            }
        }
        this
    }

    /// Those that are indices if the result is.
    fn operands(&self, op: Op, f: &mut dyn FnMut(Value)) {
        use Binary::*;
        let is_large = |value| matches!(value, Value::Const(ty, bits) if bits >= MAX_CONSTANT && bits < Type::mask(ty) - MAX_CONSTANT);
        match op {
            Op::Binary(_, a, b) if is_large(a) || is_large(b) => {}
            Op::Binary(Rem | UnsignedRem, a, b) if !self.is_launch(a) => f(b),
            Op::Binary(And, a, b) => {
                [a, b].into_iter().filter(|&it| self.is_launch(it)).for_each(f)
            }
            Op::Binary(Xor | UnsignedMulHigh, ..)
            | Op::Binary(Shr | UnsignedShr, _, Value::Const(_, 16..)) => {}
            Op::Binary(_, a, b) => [a, b].into_iter().for_each(f),
            Op::Unary(
                Unary::ZeroExtend | Unary::SignExtend | Unary::Truncate | Unary::Neg | Unary::Not,
                a,
            ) => f(a),
            _ => {}
        }
    }

    pub fn has(&self, reg: Reg) -> bool {
        self.is_index[reg.index()]
    }

    pub fn is_guarded(&self, value: Value) -> bool {
        value.reg().is_some_and(|reg| self.is_guarded[reg.index()])
    }

    pub fn is_launch(&self, value: Value) -> bool {
        value.reg().is_none_or(|reg| self.is_launch[reg.index()])
    }
}

fn guarded(function: &Function, defs: &Defs) -> Vec<bool> {
    let (mut is_guarded, mut tested) = (vec![false; function.regs.len()], Vec::new());
    function.body.walk(&mut |node| match &node.kind {
        // The test before a return may be far from the position, as that of `chunks(n).nth(i)` is.
        Kind::If { condition, body } if matches!(body.end, End::Return) => {
            tested.push((*condition, 8));
        }
        Kind::If { condition, .. } | Kind::Let(_, Op::Select(condition, ..)) => {
            tested.push((*condition, 1));
        }
        _ => {}
    });
    let mut is_seen = vec![false; function.regs.len()];
    while let Some((value, depth)) = tested.pop() {
        let (Value::Reg(reg), Some(op)) = (value, defs.get(value)) else { continue };
        match op {
            _ if is_position(defs, value, 4) => is_guarded[reg.index()] = true,
            Op::Binary(op, a, Value::Const(..)) | Op::Binary(op, Value::Const(..), a)
                if op.is_comparison() && is_position(defs, a, 4) => {}
            _ if depth == 0 || std::mem::replace(&mut is_seen[reg.index()], true) => {}
            Op::Binary(Binary::And | Binary::Or, a, b) if function.type_of(a) == Type::Bool => {
                tested.extend([(a, depth), (b, depth)]);
            }
            op => op.inputs(&mut |&input| tested.push((input, depth - 1))),
        }
    }
    function.body.walk(&mut |node| {
        if let Kind::Let(to, op) = node.kind {
            op.inputs(&mut |value| {
                is_guarded[to.index()] |= value.reg().is_some_and(|reg| is_guarded[reg.index()]);
            });
        }
    });
    is_guarded
}

fn is_position(defs: &Defs, value: Value, depth: u32) -> bool {
    match defs.get(value).filter(|_| depth > 0) {
        Some(Op::Intrinsic(it, _)) => {
            matches!(it.row().bounds, Bounds::BelowBlock(_) | Bounds::BelowGrid(_))
        }
        Some(Op::Unary(Unary::ZeroExtend | Unary::Truncate, a)) => is_position(defs, a, depth - 1),
        Some(Op::Binary(Binary::Add, a, b)) => {
            is_position(defs, a, depth - 1) || is_position(defs, b, depth - 1)
        }
        _ => false,
    }
}
